"""A study's results, arranged for comparison."""
import functools
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from .plan import Plan
from .progress import say
from .results import COMPARED_METRICS, HEADLINE_METRICS, Point, Result
from .study import Ratio


class Dataset:
    def __init__(self, plan: Plan, results: Iterable[Result]) -> None:
        self.plan = plan
        self.configs = list(plan.study.configs)
        self.results = list(results)
        self._cells: defaultdict[tuple[Point, str], list[Result]] = defaultdict(list)
        for result in self.results:
            self._cells[result.run.point, result.run.config].append(result)

    def whole_invocations(self) -> "Dataset":
        """A study that was stopped, as the shorter study that it completed. One with gaps stays as it is."""
        done = len(self.results)
        invocations, rest = divmod(done, len(self.plan.points) * len(self.configs))
        if not 0 < invocations < self.plan.study.invocations or self.results[-1].run.number >= done:
            return self
        say(f"The study was stopped after {done} of {len(self.plan.runs)} runs. "
            f"Using the {done - rest} that make up whole invocations: {invocations} of {self.plan.study.invocations}.")
        return Dataset(replace(self.plan, study=replace(self.plan.study, invocations=invocations)),
                       self.results[:done - rest])

    @functools.cached_property
    def headline_metrics(self) -> tuple[str, ...]:
        """Stalls join them when any run's pauses alone would flatter it."""
        stalled = any(result.metrics.get("stall_total_ms", 0) > result.metrics.get("pause_total_ms", 0) / 10
                      for result in self.results)
        return HEADLINE_METRICS + (("stall_total_ms",) if stalled else ())

    def points_of(self, workload: str) -> list[Point]:
        return [point for point in self.plan.points if point.workload == workload]

    @functools.cached_property
    def groups(self) -> dict[str, list[Point]]:
        """The points over which each mean is taken."""
        study = self.plan.study
        return {name: [point for point in self.plan.points if point.workload in members]
                for name, members in (study.groups or {"all": list(study.workloads)}).items()}

    @functools.cached_property
    def leaf_groups(self) -> dict[str, list[Point]]:
        """Without the groups that only join others."""
        def is_union(points: set[Point]) -> bool:
            return points == {point for part in self.groups.values() if set(part) < points for point in part}

        distinct = {frozenset(points): name for name, points in self.groups.items() if not is_union(set(points))}
        return {name: self.groups[name] for name in distinct.values()}

    @functools.cached_property
    def outer_groups(self) -> dict[str, list[Point]]:
        """Without the groups that are part of another."""
        return {name: points for name, points in self.groups.items()
                if not any(set(points) < set(other) for other in self.groups.values())}

    @functools.cached_property
    def heap_factors(self) -> list[float]:
        return sorted({point.heap_factor for point in self.plan.points if point.heap_factor})

    def by_heap_factor(self, points: list[Point]) -> dict[float, list[Point]]:
        return {factor: [point for point in points if point.heap_factor == factor] for factor in self.heap_factors}

    @functools.cached_property
    def ratios(self) -> list[Ratio]:
        """The study's own, or else each configuration's time against the first's."""
        return self.plan.study.ratios or [Ratio(name, self.configs[:1], "measured_ms", None)
                                          for name in self.configs[1:]]

    @functools.cached_property
    def standings(self) -> list[Ratio]:
        return [Ratio(name, self.configs[:1], metric, None) for name in self.configs[1:] for metric in COMPARED_METRICS]

    @functools.cached_property
    def focus(self) -> list[Point]:
        """For views of a single point per workload: the tightest heap at which the most configurations passed."""
        def merit(point: Point) -> tuple[int, ...]:
            passed = sum(bool(self.passed(point, config)) for config in self.configs)
            return passed, -(point.heap_mb or 0), point.gc_threads or 0, point.threads or 0

        return [max(self.points_of(workload), key=merit) for workload in self.plan.study.workloads]

    def label(self, point: Point, heap: bool = True) -> str:
        """Without the thread counts that are not swept."""
        study = self.plan.study
        return point._replace(gc_threads=point.gc_threads if len(study.gc_threads) > 1 else None,
                              threads=point.threads if len(study.workloads[point.workload].threads) > 1 else None
                              ).label(heap)

    def short_label(self, point: Point) -> str:
        heap = f" at {point.heap_factor:g}x" if point.heap_factor else f" at {point.heap_mb} MB" * bool(point.heap_mb)
        return self.label(point, heap=False) + heap

    def machine(self, key: str) -> list[Any]:
        """The different values that the runs recorded."""
        return list(dict.fromkeys(result.machine[key] for result in self.results))

    def passed(self, point: Point, config: str) -> list[Result]:
        """The invocations of a configuration at a point, or none if any failed: the survivors would flatter it."""
        results = self._cells[point, config]
        return results if all(result.ok for result in results) else []

    def values(self, point: Point, config: str, metric: str) -> list[float]:
        return [result.metrics[metric] for result in self.passed(point, config) if metric in result.metrics]

    def failures(self, point: Point, config: str) -> str:
        """Such as "oom in 2 of 5", or nothing."""
        results = self._cells[point, config]
        counts = Counter(result.outcome for result in results if not result.ok)
        return ", ".join(f"{outcome} in {count} of {len(results)}" for outcome, count in counts.items())
