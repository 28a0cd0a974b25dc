"""Every workload and conformance program passes on the concurrent collectors, in a tight heap and in a roomy one.

Heaps are multiples of the collector's own minimum for the program. The search for that minimum is a test too: below
it, a run must fail for lack of memory, and neither crash nor hang.
"""

import functools
import itertools
import math
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import pytest
import test_conformance as conformance
from java_support import ENVIRONMENT, TIERS, TIMEOUT_S, launcher
from test_workloads import GROUPS, JAR
from trees import BUILD

COLLECTORS = ("cms", "region")
CELLS = list(itertools.product((1.25, 3), (1, 2, 8), ("int", "mixed")))  # heap factor, GC threads, tier
SLICE = ("cache", "arrays", "weak", "h2", "References", "ConcurrentUnloading")
SOURCES = {source.stem: source for source in conformance.PROGRAMS}
SMALLEST_HEAP_MB = 2
OUT_OF_MEMORY = "OutOfMemoryError"


@dataclass(frozen=True)
class Run:
    passed: bool
    out_of_memory: bool
    collections: int
    report: str


def start(command: list[str | Path], folder: Path) -> tuple[int | None, str, str]:
    """The status and the output. A program that has lost a thread to a full heap may wait for it for ever, so that
    ends the run, with no status."""
    stdout, stderr = folder / "stdout", folder / "stderr"
    (folder / "cwd").mkdir()
    with stdout.open("wb") as out, stderr.open("wb") as err:
        process = subprocess.Popen(command, cwd=folder / "cwd", env=ENVIRONMENT, stdin=subprocess.DEVNULL, stdout=out,
                                   stderr=err)
    deadline = time.monotonic() + TIMEOUT_S
    try:
        while process.poll() is None and OUT_OF_MEMORY.encode() not in stderr.read_bytes():
            assert time.monotonic() < deadline, f"it hangs: {' '.join(map(str, command))}"
            time.sleep(0.02)
        status = process.poll()
    finally:
        process.kill()
        process.wait()
    return status, stdout.read_text("utf-8", "backslashreplace"), stderr.read_text("utf-8", "backslashreplace")


def attempt(name: str, collector: str, heap_mb: int, *flags: str) -> Run:
    source = SOURCES.get(name)
    arguments: list[str | Path] = ["-XX:+ExitOnOutOfMemoryError", "-jar", JAR, "-s", "small", name]
    if source is not None:
        arguments = [*conformance.setting(source, "winnow-flags"), *conformance.command_line(source, False)]
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "gc.log")
        command: list[str | Path] = [launcher(BUILD), f"-XX:GC={collector}", f"-Xmx{heap_mb}m", f"-Xlog:gc:file={log}"]
        command += [*flags, *(argument for argument in arguments if not str(argument).startswith("-Xmx"))]
        status, stdout, stderr = start(command, Path(folder))
        pauses = log.read_text()
    if source is None:
        passed = status == 0 and f"Winnow {name} PASSED" in stdout
        surprises = stdout.splitlines()
    else:
        expected = conformance.on_hotspot(source, False)
        passed = (status, stdout) == (expected.returncode, expected.stdout)
        surprises = sorted(set(stdout.splitlines()) - set(expected.stdout.splitlines()))
    text = "\n".join([*surprises[:20], stderr[-8000:]])
    # A workload must name the error, as the lab needs. A program may catch it, and then fail in a way of its own.
    is_named = OUT_OF_MEMORY in "".join(surprises) + stderr
    out_of_memory = (status or 0) >= 0 and (is_named or (source is not None and " Pause Full" in pauses))
    report = f"{' '.join(map(str, command))}\nexit status {status}\n{text}"
    return Run(passed, out_of_memory, pauses.count(" Pause "), report)


@functools.cache
def minimum_heap_mb(name: str, collector: str) -> int:
    def fits(heap_mb: int) -> bool:
        run = attempt(name, collector, heap_mb, "-XX:ParallelGCThreads=2")
        assert run.passed or (run.out_of_memory and heap_mb < 1024), run.report
        return run.passed

    too_small, enough = SMALLEST_HEAP_MB - 1, SMALLEST_HEAP_MB
    while not fits(enough):
        too_small, enough = enough, 2 * enough
    while enough - too_small > max(1, enough // 32):
        middle = (too_small + enough) // 2
        too_small, enough = (too_small, middle) if fits(middle) else (middle, enough)
    return enough


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if metafunc.config.getoption("full"):
        # Each pass has every program and every cell, so a run that is stopped early is still a fair sample.
        cases = [(name, collector, *CELLS[(number + 7 * turn) % len(CELLS)]) for turn in range(len(CELLS))
                 for number, name in enumerate([*GROUPS, *SOURCES]) for collector in COLLECTORS]
    else:
        cases = [(name, COLLECTORS[number % 2], *cell)
                 for number, name in enumerate(SLICE) for cell in (CELLS[number], CELLS[-1 - number])]
    metafunc.parametrize("name, collector, factor, threads, tier", cases)


def test_heap_size(name: str, collector: str, factor: float, threads: int, tier: str) -> None:
    heap_mb = math.ceil(factor * minimum_heap_mb(name, collector))
    flags = [TIERS[tier], f"-XX:ParallelGCThreads={threads}"]
    run = attempt(name, collector, heap_mb, *flags)
    if run.passed and run.collections == 0:  # it allocates too little to fill even this heap
        run = attempt(name, collector, heap_mb, *flags, "-XX:GCStress=256k")
    assert run.passed and run.collections > 0, run.report
