"""A study bound to the JVMs, inputs and heap sizes that it will use."""
import functools
import itertools
import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from .jvm import Jvm
from .measure import measure
from .provenance import InputGuard
from .results import Point, Result, Run
from .study import Study, Workload
from .supervisor import Supervisor

# Runs that are compared with one another: every configuration once, at one point, back to back on one machine.
Block = list[Run]


@dataclass
class Plan:
    study: Study
    jvms: dict[str, Jvm]  # by configuration
    input_hashes: dict[str, str]  # by path
    min_heap_mb: dict[str, int]  # by workload
    identifier: str

    @staticmethod
    def from_json(fields: dict[str, Any]) -> "Plan":
        nested: dict[str, Any] = {"study": Study.from_json(fields["study"]),
                                  "jvms": {name: Jvm(**jvm) for name, jvm in fields["jvms"].items()}}
        plan = Plan(**fields | nested)
        if not plan.runs:
            raise ValueError("it plans no run")
        return plan

    @functools.cached_property
    def points(self) -> list[Point]:
        return [point for workload in self.study.workloads.values() for point in self._points_of(workload)]

    def _points_of(self, workload: Workload) -> Iterator[Point]:
        heaps: list[tuple[int | None, float | None]] = [(mb, None) for mb in workload.heap_mb]
        heaps += [(_even(factor * self.min_heap_mb[workload.name]), factor) for factor in workload.heap_factors]
        for heap, gc_threads, threads in itertools.product(
                heaps or [(None, None)], _or_default(self.study.gc_threads), _or_default(workload.threads)):
            yield Point(workload.name, *heap, gc_threads, threads)

    @functools.cached_property
    def blocks(self) -> list[Block]:
        """Each invocation passes over all points, and starts with another configuration, so that drift is shared."""
        configs = list(self.study.configs)
        numbers = itertools.count()
        blocks = []
        for invocation in range(self.study.invocations):
            first = invocation % len(configs)
            for point in self.points:
                blocks.append([Run(next(numbers), point, config, invocation + 1)
                               for config in configs[first:] + configs[:first]])
        return blocks

    @functools.cached_property
    def runs(self) -> list[Run]:
        return [run for block in self.blocks for run in block]

    def execute(self, runs: Iterable[Run], on_result: Callable[[Result], None]) -> None:
        guard = InputGuard(self.input_hashes)
        with Supervisor() as supervisor:
            for run in runs:
                guard.check()
                on_result(measure(supervisor, run, self.study.workloads[run.point.workload],
                                  self.study.configs[run.config], self.jvms[run.config]))


def _or_default(sweep: list[int]) -> list[int | None]:
    return [*sweep] or [None]


def _even(megabytes: float) -> int:
    """HotSpot rounds a heap up to a multiple of 2 MB, so an odd size would give it more than its rival."""
    return 2 * math.ceil(megabytes / 2)
