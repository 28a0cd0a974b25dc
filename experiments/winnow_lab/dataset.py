"""A study's results, arranged for comparison."""
import functools
from collections import Counter, defaultdict
from collections.abc import Iterable

from .plan import Plan
from .results import HEADLINE_METRICS, Point, Result


class Dataset:
    def __init__(self, plan: Plan, results: Iterable[Result]) -> None:
        self.plan = plan
        self.configs = list(plan.study.configs)
        self.results = list(results)
        self._cells: defaultdict[tuple[Point, str], list[Result]] = defaultdict(list)
        for result in self.results:
            self._cells[result.run.point, result.run.config].append(result)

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
