"""Reads what a JVM and a benchmark harness print."""
import re
from pathlib import Path

from .supervisor import Exit

_KEPT_BYTES = 1 << 20
_OUT_OF_MEMORY = re.compile(r"OutOfMemoryError|Too small (maximum|initial) heap|GC triggered before VM initialization")
_UNCAUGHT_OUT_OF_MEMORY = re.compile(r"^Exception.* in thread .*OutOfMemoryError|OutOfMemoryError thrown from the Unc",
                                     re.MULTILINE)
_ITERATION = re.compile(r"PASSED in (\d+) msec|iteration \d+ completed \(([\d.]+) ms\)")  # DaCapo, Renaissance
_MMTK_BLOCK = re.compile(r"= MMTk Statistics Totals =+\n(.*)\n(.*)\n")
# How a shell used as a wrapper reports death by SIGILL, SIGABRT, SIGBUS, SIGFPE and SIGSEGV.
_CRASH_STATUSES = (132, 134, 135, 136, 139)


def read_output(path: Path) -> str:
    """Only the two ends of a long output, which are where the harnesses and the JVMs report."""
    with path.open("rb") as file:
        head = file.read(_KEPT_BYTES)
        file.seek(max(len(head), path.stat().st_size - _KEPT_BYTES))
        return (head + file.read()).decode(errors="replace")


def classify(end: Exit, output: str, must_pass: bool) -> str:
    if end.timed_out:
        return "timeout"
    if end.status < 0 or end.status in _CRASH_STATUSES:
        return "crash"
    # A program may catch the error and carry on, but one that lost a thread to it has not done all its work.
    if (_OUT_OF_MEMORY if end.status else _UNCAUGHT_OUT_OF_MEMORY).search(output):
        return "oom"
    if "Validation FAILED" in output:
        return "wrong"
    if end.status or (must_pass and iteration_ms(output) is None):
        return "failed"
    return "ok"


def iteration_ms(output: str) -> float | None:
    times = _ITERATION.findall(output)
    return float("".join(times[-1])) if times else None


def measured_period_ns(output: str) -> tuple[int, int] | None:
    marks = re.search(r"^measured from (\d+) to (\d+) nsec$", output, re.MULTILINE)
    return (int(marks[1]), int(marks[2])) if marks else None


def latency_ms(output: str) -> dict[str, dict[str, float]]:
    return {kind: {name: int(nanoseconds) / 1e6 for name, nanoseconds in re.findall(r"(\S+)=(\d+)", percentiles)}
            for kind, percentiles in re.findall(r"^latency (\S+) \(nsec\):(.*)$", output, re.MULTILINE)}


def mmtk_statistics(output: str) -> dict[str, float]:
    block = _MMTK_BLOCK.search(output)
    if block is None:
        return {}
    pairs = zip(block[1].split(), block[2].split())
    return {name: float(value) for name, value in pairs if re.fullmatch(r"\d+(\.\d+)?", value)}
