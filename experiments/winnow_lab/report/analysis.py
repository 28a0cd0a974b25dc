"""The estimates that the figures and tables share."""
import functools

import numpy as np

from ..dataset import Dataset
from ..results import Point, Result
from .intervals import Bootstrap, Estimate, Floats
from .overhead import overheads
from .projection import Projection, project
from .utilization import Timeline

PAUSE_PERCENTILES = {"p50": 50, "p90": 90, "p99": 99, "p99.9": 99.9, "max": 100}


class Analysis:
    def __init__(self, data: Dataset) -> None:
        self.data = data
        self.bootstrap = Bootstrap()
        self._draws: dict[tuple[Point, str, str], Floats] = {}

    def _mean_draws(self, point: Point, config: str, metric: str) -> Floats | None:
        key = point, config, metric
        if key not in self._draws and (values := self.data.values(*key)):
            self._draws[key] = self.bootstrap.mean(values)
        return self._draws.get(key)

    def mean(self, point: Point, config: str, metric: str) -> Estimate | None:
        draws = self._mean_draws(point, config, metric)
        return None if draws is None else Estimate.of(draws)

    def quotient(self, metric: str, top: tuple[Point, str], bottom: tuple[Point, str]) -> Floats | None:
        """Draws of a ratio of means. None if a side failed or has a zero, as when it never collected."""
        numerator, denominator = self._mean_draws(*top, metric), self._mean_draws(*bottom, metric)
        if numerator is None or denominator is None:
            return None
        values = self.data.values(*top, metric) + self.data.values(*bottom, metric)
        return numerator / denominator if all(values) else None

    @functools.cached_property
    def overheads(self) -> dict[tuple[Point, str], Floats]:
        return overheads(self.data, self.bootstrap, "measured_ms", "pause_total_ms")

    @functools.cached_property
    def cpu_overheads(self) -> dict[tuple[Point, str], Floats]:
        return overheads(self.data, self.bootstrap, "measured_cpu_ms", "gc_cpu_ms")

    @functools.cached_property
    def projections(self) -> dict[tuple[Point, str], Projection]:
        return {(point, config): projection for point in self.focus for config in self.data.configs
                if (projection := project(self.data.passed(point, config), self.bootstrap))}

    @functools.cached_property
    def focus(self) -> list[Point]:
        """For views of a single point per workload: the tightest heap at which the most configurations passed."""
        def merit(point: Point) -> tuple[int, ...]:
            passed = sum(bool(self.data.passed(point, config)) for config in self.data.configs)
            return passed, -(point.heap_mb or 0), point.gc_threads or 0, point.threads or 0

        return [max(self.data.points_of(workload), key=merit) for workload in self.data.plan.study.workloads]

    def logged(self, point: Point, config: str) -> list[Result]:
        """The invocations whose every pause is known."""
        return [result for result in self.data.passed(point, config) if "pause_max_ms" in result.metrics]

    def pause_percentiles(self, point: Point, config: str) -> list[Estimate]:
        rows = [np.percentile([pause.duration_ms for pause in result.pauses], list(PAUSE_PERCENTILES.values()),
                              method="inverted_cdf")
                for result in self.logged(point, config) if result.pauses]
        return self.bootstrap.means_by_column(rows) if rows else []

    def timelines(self, point: Point, config: str) -> list[Timeline]:
        return [Timeline([(pause.end_ms - pause.duration_ms, pause.end_ms) for pause in result.pauses],
                         result.metrics["measured_ms"]) for result in self.logged(point, config)]
