"""Faults of collectors that a comparison with HotSpot under stress would not show.

The tests count events and compare their order or CPU times, none of which depends on the machine's load.
"""

import bisect
import json
import re
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pytest
import test_conformance as conformance
from java_support import TIERS, collector_programs, collectors, launcher, run
from test_workloads import JAR
from trees import BUILD, HOTSPOT_HOME

CONCURRENT = ("cms", "region")
CYCLES_ON_REQUEST = "-XX:+ExplicitGCInvokesConcurrent"


@dataclass(frozen=True)
class Finished:
    stdout: str
    stderr: str
    figures: dict[str, Any]

    def pauses(self, name: str) -> int:
        return sum(name in pause["name"] for pause in self.figures["pauses"])


def winnow(collector: str, *arguments: str | Path, status: int = 0) -> Finished:
    with tempfile.NamedTemporaryFile() as file:
        result = run(launcher(BUILD), f"-XX:GC={collector}", f"-XX:StatsFile={file.name}", *arguments)
        assert result.returncode == status, f"{' '.join(map(str, result.args))}\n{result.stderr[-8000:]}"
        return Finished(result.stdout, result.stderr, json.loads(Path(file.name).read_text()))


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if "collector" in metafunc.fixturenames:
        metafunc.parametrize("collector", collectors())


@pytest.mark.parametrize("tier", ["int", "comp"])
def test_no_side_path_hides_an_object(collector: str, tier: str, pytestconfig: pytest.Config) -> None:
    concurrent = collector in (*CONCURRENT, "concurrent-copy")
    cycles = (25 if concurrent else 5) * (10 if pytestconfig.getoption("full") else 1)
    flags = ["-Xint"] if tier == "int" else ["-XX:CompileThreshold=100", "-XX:-BackgroundCompilation"]
    finished = winnow(collector, *flags, "-Xms64m", "-Xmx64m", "-XX:+VerifyHeap", CYCLES_ON_REQUEST,
                      *collector_programs(), "Hiding", str(cycles))
    assert finished.stdout == "nothing was lost\n"
    assert finished.figures["gc"]["concurrent_cycles" if concurrent else "count"] >= cycles * 0.8


@pytest.mark.parametrize("flags", [[], [CYCLES_ON_REQUEST]], ids=["full", "concurrent"])
def test_an_array_that_jni_has_pinned_stays_in_place(collector: str, flags: list[str]) -> None:
    if collector == "scramble" or (flags and collector not in (*CONCURRENT, "concurrent-copy")):
        pytest.skip("scramble makes pauses wait for the critical section, and only some collectors have cycles")
    finished = winnow(collector, "-Xmx16m", "-XX:+VerifyHeap", *flags, *collector_programs(), "Pinning")
    assert finished.stdout == "nothing moved\n"
    if flags and collector in CONCURRENT:
        assert finished.pauses("Full") == 0
        assert (finished.pauses("Mixed") > 0) == (collector == "region")


@pytest.mark.parametrize("name", CONCURRENT)
@pytest.mark.parametrize("program, tier", [("References", "int"), ("References", "mixed"), ("Unloading", "int"),
                                           ("Unloading", "mixed")])
def test_what_is_held_weakly_dies_without_a_full_collection(name: str, program: str, tier: str) -> None:
    (source,) = (source for source in conformance.PROGRAMS if source.stem == program)
    finished = winnow(name, TIERS[tier], "-Xms64m", "-Xmx64m", "-XX:+VerifyHeap", CYCLES_ON_REQUEST,
                      *conformance.command_line(source, False))
    assert finished.stdout == conformance.on_hotspot(source, False).stdout
    assert finished.pauses("Full") == 0 < finished.pauses("Remark")
    assert finished.figures["classes"]["unloaded"] > 0 or program == "References"


@pytest.mark.parametrize("workload, tier", [("list", "int"), ("cache", "mixed")])
def test_a_heap_that_is_too_small_is_soon_out_of_memory(collector: str, workload: str, tier: str) -> None:
    finished = winnow(collector, TIERS[tier], "-Xmx12m", "-jar", JAR, workload, status=1)
    assert "java.lang.OutOfMemoryError" in finished.stderr
    assert 0 < finished.figures["gc"]["count"] < 300


def test_exit_on_out_of_memory_is_as_on_hotspot() -> None:
    ours, theirs = (run(java, "-XX:+ExitOnOutOfMemoryError", "-Xmx12m", "-jar", JAR, "list")
                    for java in (launcher(BUILD), HOTSPOT_HOME / "bin/java"))
    assert (ours.returncode, ours.stdout) == (theirs.returncode, theirs.stdout)
    assert "OutOfMemoryError" in ours.stdout


def test_one_huge_array_is_shared_among_workers(collector: str) -> None:
    figures = winnow(collector, "-Xms128m", "-Xmx128m", "-XX:ParallelGCThreads=2", *collector_programs(),
                     "HugeArray").figures
    phases = figures["measured"]["gc"]["phases"]
    traces = {name: phases[name] for name in ("evacuate", "mark") if name in phases}
    assert traces, phases
    for name, phase in traces.items():
        assert phase["critical_path_ms"] < 0.5 * phase["work_ms"], name


def test_the_sweep_is_parallel_with_one_mutator() -> None:
    figures = winnow("cms", "-Xms128m", "-Xmx128m", "-XX:ParallelGCThreads=2", "-XX:ConcGCThreads=2", CYCLES_ON_REQUEST,
                     *collector_programs(), "HugeArray").figures
    sweep = figures["gc"]["concurrent_phases"]["concurrent_sweep"]
    assert sweep["serial_ms"] < 0.5 * sweep["work_ms"]


def test_stress_prints_its_seed() -> None:
    assert "-XX:GCStressSeed=1\n" in winnow("cms", "-XX:GCStress=64k", "-version").stderr


@pytest.mark.parametrize("name", CONCURRENT)
def test_mutators_run_during_marking(name: str, tmp_path: Path, pytestconfig: pytest.Config) -> None:
    # Under --full, 300 MB are live.
    heap, arguments = ("1000m", ["--scale", "7"]) if pytestconfig.getoption("full") else ("120m", ["-n", "2"])
    trace = tmp_path / "trace.json"
    finished = winnow(name, f"-Xms{heap}", f"-Xmx{heap}", f"-XX:TraceFile={trace}", *collector_programs(JAR),
                      "Progress", *arguments, "cache")
    assert "Winnow cache PASSED" in finished.stdout
    origin = finished.figures["uptime_origin_ns"]
    samples = [((int(time) - origin) / 1000, int(used))
               for time, used in re.findall(r"^sample (\d+) (\d+)", finished.stdout, re.MULTILINE)]
    # A pause ends a slice of marking. A sample lies between its own time and the next one's.
    slices = [event for event in json.loads(trace.read_text())["traceEvents"]
              if event["name"] == "concurrent_mark" and event["cat"] == "concurrent"]
    allocated = 0
    for event in slices:
        first, end = (bisect.bisect(samples, (time, 0)) for time in (event["ts"], event["ts"] + event["dur"]))
        allocated += samples[end - 2][1] - samples[first][1] if end - first > 2 else 0
    print(f"{name}: {allocated >> 20} MB allocated in {len(slices)} slices of marking, of"
          f" {finished.figures['gc']['concurrent_cycles']} cycles; {finished.figures['gc']['peak_live_bytes']} live")
    assert allocated > 0
