"""The estimates that the figures and tables share."""
import functools

import numpy as np

from ..dataset import Dataset
from ..results import Point, Result
from .intervals import Bootstrap, Estimate, Floats
from .overhead import overheads
from .projection import Limits, Projection, limits, project
from .utilization import Timeline

PAUSE_PERCENTILES = {"p50": 50, "p90": 90, "p99": 99, "p99.9": 99.9, "max": 100}


class Analysis:
    def __init__(self, data: Dataset) -> None:
        self.data = data
        self.bootstrap = Bootstrap()
        self._point_numbers = {point: number for number, point in enumerate(data.plan.points)}
        self._draws: dict[tuple[Point, str, str], Floats] = {}
        self._timelines: dict[tuple[Point, str], list[Timeline]] = {}

    def resampling(self, point: Point, config: str) -> Bootstrap:
        """The same whatever was asked before, so that every table, figure and sentence has the same intervals."""
        return Bootstrap(1 + self._point_numbers[point], self.data.configs.index(config))

    def mean_draws(self, point: Point, config: str, metric: str) -> Floats | None:
        key = point, config, metric
        if key not in self._draws and (values := self.data.values(*key)):
            self._draws[key] = self.resampling(point, config).mean(values)
        return self._draws.get(key)

    def mean(self, point: Point, config: str, metric: str) -> Estimate | None:
        draws = self.mean_draws(point, config, metric)
        return None if draws is None else Estimate.of(draws)

    def quotient(self, metric: str, top: tuple[Point, str], bottom: tuple[Point, str]) -> Floats | None:
        """Draws of a ratio of means. None if a side failed or has a zero, as when it never collected."""
        numerator, denominator = self.mean_draws(*top, metric), self.mean_draws(*bottom, metric)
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
        return {(point, config): projection for point in self.data.focus for config in self.data.configs
                if (projection := project(self.data.passed(point, config), self.bootstrap))}

    @functools.cached_property
    def limits(self) -> dict[str, Limits]:
        """By configuration."""
        return {config: limits(found) for config in self.data.configs
                if (found := {point.workload: projection for (point, owner), projection in self.projections.items()
                              if owner == config})}

    def logged(self, point: Point, config: str) -> list[Result]:
        """The invocations whose every pause is known."""
        return [result for result in self.data.passed(point, config) if "pause_max_ms" in result.metrics]

    def pause_percentiles(self, point: Point, config: str) -> list[Estimate]:
        rows = [np.percentile(line.durations, list(PAUSE_PERCENTILES.values()), method="inverted_cdf")
                for line in self.timelines(point, config) if len(line.durations)]
        return self.resampling(point, config).means_by_column(rows) if rows else []

    def timelines(self, point: Point, config: str) -> list[Timeline]:
        if (point, config) not in self._timelines:
            self._timelines[point, config] = [_timeline(result) for result in self.logged(point, config)]
        return self._timelines[point, config]


def _timeline(result: Result) -> Timeline:
    ends = np.array([pause.end_ms for pause in result.pauses])
    starts = ends - [pause.duration_ms for pause in result.pauses]
    return Timeline(np.column_stack([starts, ends]), result.metrics["measured_ms"])
