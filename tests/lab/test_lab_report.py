"""The report, made from results whose true values are known."""
import html
import re

import numpy as np
import pytest

from winnow_lab.dataset import Dataset
from winnow_lab.folder import ResultFolder
from winnow_lab.formatting import slug
from winnow_lab.planning import prepare
from winnow_lab.report.analysis import Analysis
from winnow_lab.report.intervals import Bootstrap
from winnow_lab.report.projection import project
from winnow_lab.report.quotable import quotable
from winnow_lab.report.tables import all_tables
from winnow_lab.results import Pause, Result
from winnow_lab.study_file import parse_study

AWKWARD = r"_<script>$x^2$ & 50% \é"
TIMES = {"base": 1000, "same": 1000, AWKWARD: 2000}


def invent_results(lab):
    """AWKWARD takes twice as long, on a slower mutator, and runs out of memory in the tighter heap."""
    study = parse_study({
        "heap_factors": [1, 2], "gc_threads": [1, 2], "workloads": {"cache": {"min_heap_mb": 50}},
        "configs": {"base": {}, "same": {}, AWKWARD: {"flags": ["-Xint"]}},
    }, "invented", lab.root, lab.installation)
    folder = ResultFolder(lab.out)
    with folder.locked():
        plan = prepare(study, folder, print)
    machine = dict.fromkeys(("host", "cpu", "cpus", "memory_mb", "kernel", "governor", "load"), 1)
    for run in plan.runs:
        time = TIMES[run.config] * (1 + (run.invocation - 3) / 100)
        pauses = [Pause(100 * n, 20 / run.point.gc_threads, "Pause Young", 40, 10) for n in range(1, 6)]
        paused = sum(pause.duration_ms for pause in pauses)
        result = Result(run, "ok", {"wall_ms": time, "measured_ms": time, "pause_total_ms": paused, "pause_max_ms": 20},
                        pauses, {"copy": paused}, machine=machine,
                        latency_ms={kind: dict(zip("p50 p90 p99 p99.9 p99.99 max".split(), np.geomspace(0.1, 20, 6)))
                                    for kind in ("simple", "metered-100ms")})
        result.metrics |= {"measured_cpu_ms": 2 * time, "gc_cpu_ms": 400, "pause_cpu_ms": 100, "concurrent_cpu_ms": 300,
                           "assist_total_ms": 10, "compiler_cpu_ms": 50, "stall_total_ms": 30}
        result.concurrent_phases_ms = {"mark": 300}
        result.work_ms = {"copy": [96, 1], "release": [4, 4]}
        result.large_pauses = {"count": 2, "work_ms": 80, "serial_ms": 2, "critical_path_ms": 3}
        if run.config == AWKWARD and run.point.heap_factor == 1 and run.invocation == 2:
            result = Result(run, "oom", output="<b>OutOfMemoryError</b>", machine=machine)
        folder.publish([result])
    folder.write_csv(list(folder.results().values()))
    return Dataset(plan, folder.results().values())


@pytest.fixture
def tables(lab):
    return {table.name: [(labels, [cell.text for cell in cells]) for labels, cells in table.rows]
            for table in all_tables(Analysis(invent_results(lab)))}


def test_a_difference_within_noise_is_called_so(tables):
    assert [cells for _, cells in tables["ratios"]] == [["1.00\N{DAGGER}", "4 of 4"], ["2.00", "2 of 4"]]


def test_a_ratio_is_also_given_in_each_heap_size(lab):
    analysis = Analysis(invent_results(lab))
    [table] = [table for table in all_tables(analysis) if table.name == "ratios-by-heap"]
    assert table.sections == {0: "1x", 2: "2x"}
    assert [[cell.text for cell in cells] for _, cells in table.rows[1::2]] == [
        ["\N{EN DASH}", "0 of 2"], ["2.00", "2 of 2"]]
    assert quotable(analysis)[f"all/{slug(AWKWARD)}/peers/measured_ms/by-heap"] == "\N{EN DASH} and 2.00"


def test_the_survivors_of_a_failing_configuration_are_not_averaged(tables):
    assert tables["summary"][2] == (["", AWKWARD], ["oom in 1 of 5"])


def test_each_mutator_has_its_own_overhead_baseline_and_a_failure_empties_the_cell(tables):
    overheads = {labels[0]: cells for labels, cells in tables["overhead"]}
    assert overheads["1x, GC threads 1"] == ["1.11", "1.11", "\N{EN DASH}"]  # 1000 / (1000 - 100)
    assert overheads["2x, GC threads 1"][2] == "1.05"  # 2000 / (2000 - 100)


def test_overhead_in_cpu_time_takes_out_all_the_work_of_the_collector(tables):
    assert tables["cpu-overhead"][0][1][:2] == ["1.25", "1.25"]  # 2000 / (2000 - 400)


def test_the_projection_follows_the_critical_path_and_names_its_longest_phase(tables):
    # 100 / (5 + 95 / 8) and 100 / (5 + 95 / 64)
    assert tables["projection"][0][1] == ["5", "5.93", "15.4", "release", "80", "2.50"]
    assert tables["limits"][0][1] == ["15.4", "release", "1 of 1", "2.5", "2.5 (cache)"]


def test_a_run_without_pauses_has_no_projection():
    assert project([Result(None, "ok", work_ms={"other": [0, 0]})], Bootstrap()) is None


def test_stalls_stand_beside_pauses_when_they_matter(tables):
    assert tables["summary"][0][1][-1] == "30"


def test_the_report_is_offline_complete_and_keeps_names_as_text(lab):
    invent_results(lab)
    assert lab("report", lab.out).status == 0
    page = (lab.out / "report.html").read_text(encoding="utf-8")
    assert "<script>" not in page and "<b>" not in page and html.escape(AWKWARD) in page
    assert "oom in 1 of 5" in page
    assert all(source.startswith("data:") for source in re.findall(r'src="([^"]*)"', page))
    assert all((lab.out / link).exists() for link in re.findall(r'href="([^#"]+)"', page))
    assert {path.stem for path in (lab.out / "figures").iterdir() if path.read_bytes().startswith(b"%PDF")} == {
        "ratios", "time", "total-pause", "overhead", "pause-percentiles", "latency-simple", "latency-metered-100ms",
        "mmu", "occupancy", "phases", "scaling", "total-stall", "cpu-overhead", "concurrent-phases", "cpu",
        "projection"}
    latex = (lab.out / "tables" / "summary.tex").read_text(encoding="utf-8")
    assert r"\_\textless{}script\textgreater{}\$x\textasciicircum{}2\$ \& 50\% \textbackslash{}é" in latex


def test_a_report_on_a_single_failed_run_says_so(lab):
    lab.run("invocations = 1\n[configs.a]\nflags = ['-Doutcome=crash']\n[workloads.trees]")
    assert lab("report", lab.out).status == 0
    assert "crash in 1 of 1" in (lab.out / "report.html").read_text(encoding="utf-8")
