"""Running, resuming and comparing, on one machine."""
import re
import subprocess
import sys
from pathlib import Path

import pytest

from lab_support import BUILD, REPOSITORY, wait_until
from winnow_lab.errors import LabError
from winnow_lab.jvm import describe_checkout
from winnow_lab.provenance import InputGuard, hash_input

TWO_CONFIGS = """
invocations = 2
flags = ["-Djournal=journal"]
[configs.a]
flags = ["-Dpauses=1,2.5,0.5"]
[configs.b]
flags = ["-Dpauses=8"]
[workloads.trees]
"""


def test_results_hold_the_pauses_and_where_they_came_from(lab, monkeypatch):
    monkeypatch.setenv("SECRET_TOKEN", "swordfish")
    assert lab.run(TWO_CONFIGS).status == 0
    row = lab.rows()[0]
    assert [row[key] for key in ("workload", "config", "invocation", "outcome")] == ["trees", "a", "1", "ok"]
    assert [float(row[key]) for key in ("gc_count", "pause_total_ms", "pause_max_ms", "stall_total_ms",
                                        "iteration_ms")] == [3, 4, 2.5, 0.5, 7]
    assert float(row["wall_ms"]) > 0 and float(row["cpu_ms"]) > 0
    assert lab.results()[0].machine["kernel"]
    assert hash_input(str(lab.java)) in (lab.out / "plan.json").read_text()
    assert not any("swordfish" in file.read_text() for file in lab.out.rglob("*") if file.is_file())


def test_only_large_pauses_count_towards_the_serial_share(lab):
    lab.run(TWO_CONFIGS.replace("=8", "=4.9,5,8"))
    assert [result.large_pauses for result in lab.results()[:2]] == [
        {}, {"count": 2, "work_ms": 26, "serial_ms": 2, "critical_path_ms": 4}]


def test_a_compute_node_needs_only_the_standard_library():
    done = subprocess.run([sys.executable, "-S", "-c", "import winnow_lab.slurm_task"], cwd=REPOSITORY / "experiments")
    assert done.returncode == 0


def test_a_checkout_on_a_machine_without_git_has_no_commit(tmp_path, monkeypatch):
    (tmp_path / ".git").mkdir()
    monkeypatch.setenv("PATH", str(tmp_path))
    assert describe_checkout(tmp_path) is None


def test_peak_memory_leaves_out_the_memory_of_the_lab(lab):
    ballast = b"x" * (200 << 20)
    lab.run(TWO_CONFIGS)
    assert float(lab.rows()[0]["peak_rss_mb"]) < 30 < len(ballast) >> 20


def test_configurations_are_interleaved_and_take_turns_to_go_first(lab):
    lab.run(TWO_CONFIGS + "[workloads.list]")
    assert "".join(row["config"] for row in lab.rows()) == "ababbaba"
    assert [run["arguments"][-1] for run in lab.journal()] == ["trees", "trees", "list", "list"] * 2


def test_sweeps_wrappers_and_environment_reach_the_jvm(lab):
    lab.run("""
        invocations = 1
        heap_factors = [1.5, 3]
        gc_threads = [1, 4]
        threads = [2, 8]
        [configs.a]
        flags = ["-Djournal=journal"]
        wrapper = ["sh", "-c", 'MARK="$MARK, wrapped" exec "$@"', "sh"]
        env = { MARK = "set" }
        [workloads.trees]
        min_heap_mb = 10
        """)
    commands = [" ".join(run["arguments"]) for run in lab.journal()]
    assert [re.search(r"-Xms(\d+)m -Xmx\1m -XX:ParallelGCThreads=(\d).* -t (\d)", line).groups()
            for line in commands] == [(heap, gc, own) for heap in ("16", "30") for gc in "14" for own in "28"]
    assert lab.journal()[0]["mark"] == "set, wrapped"


@pytest.mark.parametrize("behaviour, outcome", [
    ("oom", "oom"), ("timeout", "timeout"), ("crash", "crash"), ("wrong", "wrong"), ("failed", "failed"),
    ("silent", "failed")])
def test_each_failure_is_told_apart_and_fails_the_study(lab, behaviour, outcome):
    answer = lab.run(f"invocations = 1\ntimeout_s = {0.3 if behaviour == 'timeout' else 60}\nheap_mb = [8]\n"
                     f"[configs.a]\nflags = ['-Doutcome={behaviour}']\n[workloads.trees]")
    assert answer.status == 1
    assert [row["outcome"] for row in lab.rows()] == [outcome]
    assert f"{outcome} in 1 of 1" in answer.out


def test_out_of_memory_is_a_result_in_a_sweep_by_factors(lab):
    answer = lab.run("""
        invocations = 1
        heap_factors = [1, 2]
        reference = "lean"
        [configs.lean]
        flags = ["-Dneeds_mb=20"]
        [configs.hungry]
        flags = ["-Dneeds_mb=30"]
        [workloads.trees]
        """)
    assert answer.status == 0
    assert [(row["heap_mb"], row["outcome"]) for row in lab.rows()] == [
        ("20", "ok"), ("20", "oom"), ("40", "ok"), ("40", "ok")]


def test_killing_the_runner_ends_the_run_in_flight_and_loses_only_that(lab):
    study = TWO_CONFIGS.replace('"-Dpauses=8"', '"-Dgate=gate"')
    runner = lab.start(study)
    wait_until(lambda: len(lab.journal()) == 2)
    assert "another winnow-lab is running" in lab.run(study).err
    assert "1 of 4 runs are done" in lab("status", lab.out).out
    runner.kill()
    runner.wait()
    state = Path(f"/proc/{lab.journal()[1]['pid']}/cmdline")
    wait_until(lambda: not state.exists() or not state.read_bytes())

    (lab.root / "gate").touch()
    assert lab.run(study).status == 0
    assert [(row["config"], row["invocation"]) for row in lab.rows()] == [
        ("a", "1"), ("b", "1"), ("b", "2"), ("a", "2")]
    assert len(lab.journal()) == 5


def test_a_changed_study_or_vm_is_not_mixed_into_old_results(lab):
    lab.run(TWO_CONFIGS)
    assert "What changed: configs.b.flags" in lab.run(TWO_CONFIGS.replace("=8", "=9")).err
    assert lab.run("title = 'Only the title is new'" + TWO_CONFIGS).status == 0
    lab.java.write_text(lab.java.read_text() + "# rebuilt\n")
    assert f"What changed: {lab.java}" in lab.run(TWO_CONFIGS).err
    assert len(lab.journal()) == 4


def test_invocations_can_be_added_but_not_taken_away(lab):
    lab.run(TWO_CONFIGS)
    assert lab.run(TWO_CONFIGS, "--invocations", 3).status == 0
    assert [row["invocation"] for row in lab.rows()] == list("112233") and len(lab.journal()) == 6
    assert "What changed: invocations" in lab.run(TWO_CONFIGS).err


def test_an_input_rebuilt_in_mid_study_is_noticed(tmp_path):
    jar = tmp_path / "app.jar"
    jar.write_text("old")
    guard = InputGuard({str(jar): hash_input(str(jar))})
    guard.check()
    checked = jar.stat().st_ctime_ns
    wait_until(lambda: jar.write_text("new") and jar.stat().st_ctime_ns != checked)
    with pytest.raises(LabError, match="app.jar has changed"):
        guard.check()


def test_damaged_and_newer_files_are_refused_by_name(lab):
    lab.run(TWO_CONFIGS)
    file = lab.out / "runs" / "000001.json"
    file.write_text('{"format": 99, "content": []}')
    assert "000001.json is in format 99" in lab("status", lab.out).err
    file.write_text('{"form')
    assert "000001.json is damaged" in lab("status", lab.out).err
    plan = lab.out / "plan.json"
    plan.write_text(plan.read_text().replace('"invocations": 2', '"invocations": "two"'))
    assert "plan.json is damaged" in lab("status", lab.out).err
    assert "holds no study" in lab("report", lab.root).err


def test_ratios_use_the_better_baseline_and_judge_the_goal(lab):
    answer = lab.run("""
        ratios = [{ config = "a", baselines = ["b", "c"], metric = "pause_total_ms", goal = 0.6 },
                  { config = "b", baselines = ["a"], metric = "pause_total_ms", goal = 1 }]
        """ + TWO_CONFIGS + "[configs.c]\nflags = ['-Dpauses=100']")
    assert re.search(r"Geometric mean +0\.50 +2\.00", answer.out)
    assert re.search(r"0\.6: met +1: missed", answer.out)


def test_a_comparison_is_summed_up_for_each_group_that_is_left(lab):
    study = "comparisons = [{ config = 'a', peers = ['b'], goals = { pause_max_ms = 0.5 } }]" + TWO_CONFIGS + """
        [workloads.list]
        [workloads.weak]
        [groups]
        both = ["first", "list"]
        first = ["trees"]
        unused = ["weak"]
        """
    answer = lab.run(study, "--workloads", "trees,list")
    assert re.findall(r"Geometric mean of (\w+) +0\.50 +0\.31 +0\.31", answer.out) == ["both", "first"]
    assert answer.out.count("0.5: met") == 2


def test_options_cut_a_study_down(lab):
    lab.run(TWO_CONFIGS + "[workloads.list]", "--workloads", "list", "--invocations", "1", "--size", "small")
    assert [run["arguments"][-3:] for run in lab.journal()] == [["-s", "small", "list"]] * 2


def test_the_time_out_can_be_given_on_the_command_line(lab):
    study = "invocations = 1\n[configs.a]\nflags = ['-Doutcome=timeout']\n[workloads.trees]\ntimeout_s = 100"
    assert lab.run(study, "--timeout", 1).status == 1
    assert [row["outcome"] for row in lab.rows()] == ["timeout"]


def test_figures_come_from_the_statistics_block_of_mmtk(lab):
    block = ("=" * 28 + " MMTk Statistics Totals " + "=" * 28 + r"\nGC\ttime.other\ttime.stw\n12\t900.50\t99.50\n")
    lab.run(f'invocations = 1\n[configs.a]\nflags = ["-Dvm=Other VM", "-Dprint={block}"]\n'
            "[workloads.mine]\njava_args = ['Main']")
    [row] = lab.rows()
    assert [row[key] for key in ("gc_count", "pause_total_ms", "measured_ms", "pause_max_ms")] == [
        "12.0", "99.5", "1000.0", ""]


def test_compare_runs_any_program_under_the_collectors_that_collect(lab):
    answer = lab("compare", "--invocations", "1", "--heap", "32", "--out", lab.out, "--", "-ea", "Main", "--heap")
    assert answer.status == 0
    assert [row["config"] for row in lab.rows()] == ["scavenge", "semispace"]
    assert lab.results()[0].command[1:] == ["-Xms32m", "-Xmx32m", "-XX:GC=scavenge", "-ea", "Main", "--heap"]
    assert "give either --workloads" in lab("compare").err


def test_compare_warns_when_nothing_collected(lab):
    assert "No run collected" in lab("compare", "--invocations", "1", "--", "Main").out


def test_minheap_bisects_and_remembers(lab):
    arguments = ["minheap", "--gc", "scavenge", "--", "-Dneeds_mb=23", "-Djournal=journal", "Main"]
    assert lab(*arguments).out == "program on scavenge: 23 MB (with less: oom)\n"
    trials = len(lab.journal())
    assert "23 MB" in lab(*arguments).out
    assert len(lab.journal()) == trials


def test_minheap_does_not_take_a_broken_program_for_a_hungry_one(lab):
    answer = lab("minheap", "--gc", "scavenge", "--", "-Doutcome=failed", "Main")
    assert answer.status == 2
    assert "broken" in answer.err


def test_warm_up_stays_out_of_the_figures_on_hotspot(lab):
    assert lab.run("""
        invocations = 1
        heap_mb = [16]
        size = "small"
        [configs.serial]
        vm = "hotspot"
        flags = ["-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"]
        [workloads.cold]
        bundled = "trees"
        [workloads.warm]
        bundled = "trees"
        iterations = 6
        """).status == 0
    cold, warm = (result.metrics for result in lab.results())
    assert cold["gc_count"] >= 5 and cold["measured_ms"] == cold["wall_ms"]
    assert 0 < warm["gc_count"] < 2 * cold["gc_count"]
    assert warm["measured_ms"] == pytest.approx(warm["iteration_ms"], abs=1)


def test_warm_up_stays_out_of_the_figures_on_winnow(lab):
    assert lab.run(f"""
        invocations = 1
        heap_mb = [16]
        gc_threads = [2]
        size = "small"
        [configs.scavenge]
        java_home = '{BUILD / "jdk"}'
        [workloads.trees]
        iterations = 4
        """).status == 0
    [result] = lab.results()
    metrics, whole_run = result.metrics, result.statistics
    assert 0 < metrics["gc_count"] < whole_run["gc"]["count"] / 2
    assert sum(result.phases_ms.values()) == pytest.approx(metrics["pause_total_ms"], abs=0.01)
    assert 0 < metrics["gc_cpu_ms"] < metrics["measured_cpu_ms"] < metrics["cpu_ms"]
    assert 0 < metrics["stall_total_ms"] < whole_run["gc"]["stall_total_ms"]
    assert all(0 < pause.end_ms <= metrics["measured_ms"] for pause in result.pauses)
    work, critical_path = result.work_ms["evacuate"]
    assert 0 < critical_path <= work


def test_an_application_that_hides_a_full_heap_is_out_of_memory(lab):
    lab.run(f"""
        invocations = 1
        heap_mb = [4]
        size = "small"
        [configs.region]
        java_home = '{BUILD / "jdk"}'
        flags = ["-XX:GC=region"]
        [workloads.clojure]
        """)
    assert [result.outcome for result in lab.results()] == ["oom"]


def test_the_built_launcher_compares_collectors_of_hotspot():
    done = subprocess.run([BUILD / "bin/winnow-lab", "compare", "--hotspot", "parallel,z", "--heap", "24",
                           "--invocations", "1", "--workloads", "list", "--size", "small"],
                          capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    for name in ("parallel", "z"):
        assert int(re.search(rf"hotspot-{name} +\S+ +\S+ +(\d+) ", done.stdout)[1]) > 0
