"""The statistics file, the trace and the counters agree with what can be seen from outside.

The tests compare counts, CPU times and the order of events, none of which depends on the machine's load.
"""

import functools
import gzip
import json
import re
import resource
import statistics
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import Any

import pytest
from java_support import collectors, launcher, run
from trees import BUILD, HOTSPOT_HOME, ROOT

MB = 1 << 20
ACTIVITIES = ("mutator", "pause", "concurrent", "compiler")
Json = dict[str, Any]


@functools.cache
def classes() -> Path:
    folder = BUILD / "tests/telemetry-classes"
    result = run(HOTSPOT_HOME / "bin/javac", "-J-XX:TieredStopAtLevel=1", "-d", folder,
                 ROOT / "experiments/workloads/src/winnow/Measurement.java",
                 Path(__file__).parent / "telemetry/programs/Measured.java")
    assert result.returncode == 0, result.stderr
    return folder


@functools.cache
def measure(program: str, *flags: str) -> tuple[Json, str]:
    """The statistics and the output."""
    with tempfile.NamedTemporaryFile() as file:
        result = run(launcher(BUILD), "-Xms48m", "-Xmx48m", "-XX:ParallelGCThreads=2", f"-XX:StatsFile={file.name}",
                     *flags, "-cp", classes(), "Measured", program)
        assert result.returncode == 0, result.stderr
        figures = json.loads(Path(file.name).read_text())
    assert figures["gc"]["count"] > 0
    return figures, result.stdout


def measured_pauses(figures: Json) -> list[Json]:
    return figures["pauses"][figures["measured"]["first_pause"]:][:figures["measured"]["gc"]["count"]]


def gaps(figures: Json, output: str, who: str) -> list[tuple[float, float]]:
    """In milliseconds of uptime."""
    origin = figures["uptime_origin_ns"]
    return [((int(start) - origin) / 1e6, (int(end) - origin) / 1e6)
            for start, end in re.findall(rf"{who} (\d+) (\d+)", output)]


@functools.cache
def counts_events() -> bool:
    """A container or perf_event_paranoid may forbid every counter."""
    refusal = run(launcher(BUILD), "-XX:PerfEvents=task-clock", "-version").stderr
    return "perf_event_paranoid" not in refusal and "not implemented" not in refusal


@pytest.mark.parametrize("collector", collectors())
def test_no_java_thread_reads_the_clock_during_a_reported_pause(collector: str) -> None:
    figures, output = measure("gaps", f"-XX:GC={collector}")
    seen = gaps(figures, output, "watcher")
    pauses = [pause for pause in measured_pauses(figures)
              if pause["duration_ms"] - pause["time_to_safepoint_ms"] > 0.02]
    assert pauses
    for pause in pauses:
        stopped, released = (pause["start_ms"] + pause[name] for name in ("time_to_safepoint_ms", "duration_ms"))
        assert any(start <= stopped and released <= end for start, end in seen), pause


def test_a_reported_pause_fills_the_gap_that_its_thread_sees() -> None:
    figures, output = measure("gaps", "-XX:GC=scavenge")
    shares = []
    for start, end in gaps(figures, output, "caller"):
        [pause] = [pause for pause in figures["pauses"] if start <= pause["start_ms"] <= end]
        shares.append(pause["duration_ms"] / (end - start))
    # The scheduler may lengthen any one gap.
    assert 0.9 < statistics.median(shares) <= max(shares) <= 1


@pytest.mark.parametrize("collector", [name for name in collectors() if name != "scramble"])  # it takes too long
def test_the_parts_of_a_run_add_up(collector: str) -> None:
    flags = ["-XX:PerfEvents=task-clock,page-faults"] if counts_events() else []
    classes()
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    figures, _ = measure("threads", f"-XX:GC={collector}", *flags)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    gc, cpu, pauses = figures["gc"], figures["cpu"], figures["pauses"]

    assert cpu["process_ms"] <= 1000 * (after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)
    assert sum(cpu[f"{activity}_ms"] for activity in ACTIVITIES) == pytest.approx(cpu["process_ms"], rel=0.05)
    assert min(cpu["mutator_ms"], cpu["pause_ms"], cpu["compiler_ms"]) > 0
    assert (cpu["concurrent_ms"] > 0) == bool(gc["concurrent_phases"])
    if flags:
        clock, faults = figures["perf_events"]["task-clock"], figures["perf_events"]["page-faults"]
        assert sum(clock[activity] for activity in ACTIVITIES) / 1e6 == pytest.approx(cpu["process_ms"], rel=0.05)
        assert clock["pause"] > 0 and faults["mutator"] > 0

    assert [pause["number"] for pause in pauses] == list(range(gc["count"]))
    for pause in pauses:
        assert sum(pause["phases_ms"].values()) == pytest.approx(pause["duration_ms"])
        assert min(pause["phases_ms"].values()) >= 0
        assert 0 < pause["serial_ms"] <= pause["critical_path_ms"] <= pause["work_ms"]
    assert sum(pause["duration_ms"] for pause in pauses) == pytest.approx(gc["pause_total_ms"])
    assert sum(phase["total_ms"] for phase in gc["phases"].values()) == pytest.approx(gc["pause_total_ms"])
    assert sum(worker["work_ms"] for worker in gc["workers"]) == pytest.approx(gc["work_ms"])
    assert gc["work_ms"] <= cpu["pause_ms"]
    assert gc["stall_max_ms"] <= gc["stall_total_ms"] and (gc["stall_total_ms"] > 0) == (gc["stall_count"] > 0)


@pytest.mark.parametrize("tier", ["-Xint", "-Xcomp"])
def test_the_measured_period_counts_known_amounts(tier: str) -> None:
    figures, _ = measure("known", "-XX:GC=scavenge", tier)
    gc = figures["measured"]["gc"]
    assert gc["allocated_bytes"] == pytest.approx(64 * MB + 800_000, rel=0.01)
    assert figures["gc"]["allocated_bytes"] > 164 * MB
    assert 100_000 <= gc["barriers"]["logged_entries"] - 2 * 32 * 4096 < 101_000  # `sink` is an old slot too
    assert gc["barriers"]["slow_path_calls"] == gc["assist_count"] > 100_000 / 512 and gc["assist_total_ms"] > 0
    assert 8 * MB + 1_200_000 < gc["live_bytes"] < 11 * MB
    assert 0 < gc["stall_count"] <= 2 * gc["count"] < 2 * figures["gc"]["count"]
    assert sum(pause["copied_bytes"] for pause in measured_pauses(figures)) == gc["copied_bytes"]
    assert figures["gc"]["copied_bytes"] >= figures["gc"]["promoted_bytes"]

    memory = figures["memory"]
    assert 0 < memory["gc_tables_bytes"] <= memory["gc_tables_peak_reserved_bytes"] < 8 * MB
    assert 0 < memory["metadata_bytes"] < memory["resident_bytes"] <= memory["peak_resident_bytes"]
    assert 0 < memory["jemalloc"]["allocated_bytes"] <= memory["jemalloc"]["resident_bytes"]


def test_a_hundred_thousand_collections_are_all_counted(tmp_path: Path) -> None:
    log = tmp_path / "gc.log"
    figures, output = measure("many", "-XX:GC=scavenge", "-Xmn256k", f"-Xlog:gc:file={log}")
    count = figures["gc"]["count"]
    assert count == len(figures["pauses"]) == log.read_text().count(" Pause ") >= int(output) >= 100_000


def test_waiting_for_a_concurrent_cycle_is_a_stall() -> None:
    gc = measure("outrun", "-XX:GC=concurrent-copy")[0]["measured"]["gc"]
    # Each pause that a mutator leads may be one stall. The rest are pacing, and waits for memory.
    assert gc["stall_count"] > gc["count"] and gc["stall_total_ms"] > 0


def test_a_list_is_all_critical_path_and_a_tree_is_not() -> None:
    def critical_share(program: str) -> float:
        mark = measure(program, "-XX:GC=scavenge")[0]["measured"]["gc"]["phases"]["mark"]
        return mark["critical_path_ms"] / mark["work_ms"]

    assert critical_share("tree") < 0.3 < 0.7 < critical_share("list")


@pytest.mark.parametrize("name", ["trace.json", "tracé 2.json.gz"])
def test_the_trace_is_valid_and_shows_every_pause_with_its_cause(name: str, tmp_path: Path) -> None:
    path = tmp_path / name
    figures, _ = measure("threads", "-XX:GC=cms", "-XX:+ExplicitGCInvokesConcurrent", f"-XX:TraceFile={path}")
    text = gzip.decompress(path.read_bytes()) if name.endswith(".gz") else path.read_bytes()
    events = json.loads(text.decode("utf-8"))["traceEvents"]

    lanes = defaultdict(list)
    for event in events:
        assert event["ph"] in "MXCi" and event["pid"] and event["name"]
        if event["ph"] == "X":
            start = round(event["ts"] * 1000)
            lanes[event["tid"]].append((start, -(start + round(event["dur"] * 1000))))
    # Perfetto drops slices of one lane that overlap without nesting.
    for slices in lanes.values():
        open_ends: list[int] = []
        for start, negated_end in sorted(slices):
            open_ends = [end for end in open_ends if end > start]
            assert start <= -negated_end <= min(open_ends, default=-negated_end)
            open_ends.append(-negated_end)

    names = {event["tid"]: event["args"]["name"] for event in events if event["name"] == "thread_name"}
    assert names.keys() == lanes.keys()
    assert {"plain", 'quote " \\ \t', "daemon", "GC Concurrent", "Winnow compiler"} <= set(names.values())
    assert {"pause", "phase", "concurrent", "worker", "stall", "compiler"} <= {event.get("cat") for event in events}
    assert [event["args"] for event in events if event.get("cat") == "pause"] == figures["pauses"]
    assert {"Allocation Failure", "System.gc()", "Concurrent Cycle"} <= {pause["cause"] for pause in figures["pauses"]}


def test_the_block_for_mmtks_scripts_covers_the_measured_period() -> None:
    flags = ["-XX:PerfEvents=page-faults"] if counts_events() else []
    figures, output = measure("known", "-XX:+PrintMMTkStatistics", *flags)
    header, names, values, total, footer = output.splitlines()
    assert header == "=" * 28 + " MMTk Statistics Totals " + "=" * 28
    assert footer == "-" * 30 + " End MMTk Statistics " + "-" * 29
    period = figures["measured"]
    assert total == f"Total time: {period['elapsed_ms']:.2f} ms"
    expected = {"GC": period["gc"]["count"], "time.other": period["elapsed_ms"] - period["gc"]["pause_total_ms"],
                "time.stw": period["gc"]["pause_total_ms"]}
    for event, counts in period.get("perf_events", {}).items():
        expected |= {f"{event}.other": sum(map(counts.get, ACTIVITIES)) - counts["pause"],
                     f"{event}.stw": counts["pause"]}
    assert dict(zip(names.split("\t"), map(float, values.split("\t")))) == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize("flag, message", [
    ("-XX:PerfEvents=no-such-event", "cannot count 'no-such-event'"),
    ("-XX:PerfEvents=context-switches:u", "cannot count 'context-switches:u'"),
    ("-XX:PerfEvents=page-faults,page-faults", "named twice"),
    ("-XX:TraceFile=no/such/folder", "No such file"),
    ("-XX:TraceFile=/dev/full", "No space left"),
    ("-XX:StatsFile=/dev/full", "No space left"),
])
def test_what_cannot_be_done_is_refused_by_name(flag: str, message: str) -> None:
    result = run(launcher(BUILD), flag, "-version")
    assert result.returncode == 1 and message in result.stdout + result.stderr


def test_a_hardware_event_is_counted_or_refused_but_never_zero() -> None:
    result = run(launcher(BUILD), "-XX:PerfEvents=instructions", "-version")
    if result.returncode == 0:
        assert int(result.stdout.splitlines()[2].split("\t")[3]) > 1_000_000
    else:
        assert "cannot count 'instructions'" in result.stdout + result.stderr


def test_pauses_that_collect_nothing_are_logged_and_counted() -> None:
    figures, output = measure("services", "-Xlog:gc", "-Xmn24m")
    assert re.findall(r"Pause (.*) \(No Collection\) ", output) == ["Deflate Monitors", "Thread Dump"]
    assert [pause["name"] for pause in figures["pauses"]] == ["Deflate Monitors", "Thread Dump", "Full"]
    assert figures["gc"]["pause_total_ms"] == pytest.approx(sum(pause["duration_ms"] for pause in figures["pauses"]))
    assert sum(cycle["count"] for cycle in figures["gc"]["cycles"].values()) == 1
