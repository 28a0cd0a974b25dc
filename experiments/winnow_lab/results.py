"""What is run, and what is recorded about it."""
import csv
import io
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

# The numbers recorded for a run, each with its heading.
METRICS = {
    "wall_ms": "Wall time (ms)",
    "cpu_ms": "CPU time (ms)",
    "gc_count": "Collections",
    "pause_total_ms": "Total pause (ms)",
    "pause_max_ms": "Longest pause (ms)",
    "peak_rss_mb": "Peak memory (MB)",
    "pause_p99_ms": "p99 pause (ms)",
    "stall_total_ms": "Total stall (ms)",
    "measured_ms": "Measured time (ms)",
    "iteration_ms": "Last iteration (ms)",
    "mutator_ms": "Time outside pauses (ms)",
    "code_kb": "Compiled code (KB)",
    "assist_total_ms": "Total assist (ms)",
    "measured_cpu_ms": "Measured CPU time (ms)",
    "gc_cpu_ms": "GC CPU time (ms)",
    "pause_cpu_ms": "Pause CPU time (ms)",
    "concurrent_cpu_ms": "Concurrent GC CPU time (ms)",
    "compiler_cpu_ms": "Compiler CPU time (ms)",
    "allocated_mb": "Allocated (MB)",
    "handshake_p99_ms": "p99 handshake (ms)",
    "handshake_max_ms": "Longest handshake (ms)",
    "latency_p999_ms": "p99.9 latency at a fixed rate (ms)",
}
# Time and memory stand beside every pause figure: a pause that moved elsewhere has not shrunk.
HEADLINE_METRICS = ("wall_ms", "cpu_ms", "gc_count", "pause_total_ms", "pause_max_ms", "peak_rss_mb")
COMPARED_METRICS = ("pause_total_ms", "pause_p99_ms", "pause_max_ms", "wall_ms", "cpu_ms", "peak_rss_mb")
# The least work, in CPU time, of a pause that counts as large.
LARGE_PAUSE_MS = 10


def metric_name(metric: str, capital: bool = True) -> str:
    """Its heading without the unit."""
    name = METRICS[metric].partition(" (")[0]
    return name if capital or name[1].isupper() else name[0].lower() + name[1:]


class Point(NamedTuple):
    """The conditions under which configurations are compared. None leaves a setting to the JVM or the workload."""
    workload: str
    heap_mb: int | None = None
    heap_factor: float | None = None
    gc_threads: int | None = None
    threads: int | None = None

    def label(self, heap: bool = True) -> str:
        parts = [self.workload]
        if heap and self.heap_mb:
            parts.append(f"{self.heap_mb} MB" + (f" ({self.heap_factor:g}x)" if self.heap_factor else ""))
        if self.gc_threads:
            parts.append(f"GC threads {self.gc_threads}")
        if self.threads:
            parts.append(f"threads {self.threads}")
        return ", ".join(parts)


class Run(NamedTuple):
    """One invocation: a fresh process."""
    number: int
    point: Point
    config: str
    invocation: int

    def __str__(self) -> str:
        return f"{self.point.label()} on {self.config}"


class Pause(NamedTuple):
    end_ms: float
    duration_ms: float
    kind: str
    before_mb: float | None
    after_mb: float | None


@dataclass
class Result:
    run: Run
    outcome: str  # ok, oom, timeout, crash, wrong, failed or lost
    metrics: dict[str, float] = field(default_factory=dict)  # a metric that the JVM does not report is absent
    pauses: list[Pause] = field(default_factory=list)  # timed from the start of the measured period
    phases_ms: dict[str, float] = field(default_factory=dict)
    latency_ms: dict[str, dict[str, float]] = field(default_factory=dict)  # by kind, then percentile
    command: list[str] = field(default_factory=list)
    status: int | None = None  # negative for a signal
    output: str = ""  # kept only if the run failed
    statistics: dict[str, Any] = field(default_factory=dict)  # Winnow's file without its pauses, or MMTk's block
    machine: dict[str, Any] = field(default_factory=dict)
    concurrent_phases_ms: dict[str, float] = field(default_factory=dict)  # CPU time
    work_ms: dict[str, list[float]] = field(default_factory=dict)  # each pause phase's work and critical path
    large_pauses: dict[str, float] = field(default_factory=dict)  # their count, work_ms, serial_ms, critical_path_ms

    @property
    def ok(self) -> bool:
        return self.outcome == "ok"

    @property
    def acceptable(self) -> bool:
        """Running out of memory in a sweep by heap factors is a result."""
        return self.ok or (self.outcome == "oom" and self.run.point.heap_factor is not None)

    @staticmethod
    def from_json(fields: dict[str, Any]) -> "Result":
        number, point, config, invocation = fields["run"]
        nested: dict[str, Any] = {"run": Run(number, Point(*point), config, invocation),
                                  "pauses": [*map(Pause._make, fields["pauses"])]}
        return Result(**fields | nested)


def to_csv(results: Iterable[Result]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(["workload", "config", *Point._fields[1:], "invocation", "outcome", *METRICS, "host"])
    for result in results:
        run = result.run
        writer.writerow([_as_text(run.point.workload), _as_text(run.config), *run.point[1:], run.invocation,
                         result.outcome, *map(result.metrics.get, METRICS), result.machine.get("host")])
    return text.getvalue()


def _as_text(name: str) -> str:
    """Keeps a spreadsheet from taking a name for a formula."""
    return f"'{name}" if name.startswith(("=", "+", "-", "@", "\t", "\r")) else name
