"""A ratio over a set of points: its geometric mean, its worst point, and the points that it leaves out."""
import statistics
from dataclasses import dataclass

from ..ratios import Gap, best_baseline, judge_goal
from ..results import Point
from ..study import Ratio
from .analysis import Analysis
from .intervals import Estimate, Floats, geometric_mean


@dataclass(frozen=True)
class Comparison:
    ratio: Ratio
    draws: dict[Point, Floats]
    peers: dict[Point, str]  # the best at each of those points
    gaps: dict[Point, Gap]

    @property
    def mean(self) -> Estimate | None:
        return self.mean_over(list(self.draws))

    def mean_over(self, points: list[Point]) -> Estimate | None:
        return Estimate.of(geometric_mean([self.draws[point] for point in points])) if points else None

    @property
    def worst(self) -> Point | None:
        return max(self.draws, key=lambda point: float(self.draws[point][0])) if self.draws else None

    @property
    def losses(self) -> int:
        """The number of points at which the ratio is above 1, within noise or not."""
        return sum(1 for draws in self.draws.values() if draws[0] > 1)

    @property
    def coverage(self) -> str:
        return f"{len(self.draws)} of {len(self.draws) + len(self.gaps)}"

    @property
    def goal(self) -> str:
        return judge_goal(self.ratio, mean.value if (mean := self.mean) else None, self.gaps.values())

    def at(self, point: Point | None) -> Estimate | None:
        return Estimate.of(self.draws[point]) if point and point in self.draws else None


def compare(analysis: Analysis, ratio: Ratio, points: list[Point]) -> Comparison:
    """The best peer is chosen once, by its mean. Luck in that choice counts against the configuration."""
    comparison = Comparison(ratio, {}, {}, {})
    for point in points:
        peer = best_baseline(analysis.data, ratio, point, statistics.fmean)
        if isinstance(peer, Gap):
            comparison.gaps[point] = peer
        elif (draws := analysis.quotient(ratio.metric, (point, ratio.config), (point, peer))) is not None:
            comparison.draws[point], comparison.peers[point] = draws, peer
    return comparison


def by_label(ratios: list[Ratio]) -> dict[str, dict[str, Ratio]]:
    """For each configuration and its peers, the ratios by metric."""
    rows: dict[str, dict[str, Ratio]] = {}
    for ratio in ratios:
        rows.setdefault(ratio.label, {}).setdefault(ratio.metric, ratio)
    return rows


def metrics_of(ratios: list[Ratio]) -> list[str]:
    return list(dict.fromkeys(ratio.metric for ratio in ratios))


def difference(estimate: Estimate | None) -> str:
    if estimate is None:
        return "no data"
    if not estimate.has_interval:
        return "too few runs to tell"
    return "lower" if estimate.high < 1 else "higher" if estimate.low > 1 else "within noise"
