"""Which points a ratio covers, and the ratios of interleaved pairs of runs that the terminal shows."""
import enum
import statistics
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from .dataset import Dataset
from .results import Point
from .study import Ratio

Average = Callable[[list[float]], float]


class Gap(enum.Enum):
    """Why a point has no ratio."""
    CONFIG_FAILED = "it failed where a peer ran"
    PEERS_FAILED = "it ran where every peer failed"
    ALL_FAILED = "it failed, and so did every peer"
    CONFIG_ZERO = "its figure is zero in some run"
    PEER_ZERO = "only a peer's figure is zero in some run"
    UNMEASURED = "not measured"

    @property
    def may_flatter(self) -> bool:
        """Whether a mean without the point may be better than the configuration deserves."""
        return self in (Gap.CONFIG_FAILED, Gap.PEER_ZERO, Gap.UNMEASURED)


@dataclass(frozen=True)
class PairedRatio:
    median: float
    least: float
    greatest: float


def best_baseline(data: Dataset, ratio: Ratio, point: Point, average: Average) -> str | Gap:
    """Of the baselines whose every invocation passed, the one with the least average."""
    ours = data.values(point, ratio.config, ratio.metric)
    theirs = {name: values for name in ratio.baselines if (values := data.values(point, name, ratio.metric))}
    peers_failed = all(data.failures(point, name) for name in ratio.baselines)
    if data.failures(point, ratio.config):
        return Gap.ALL_FAILED if peers_failed else Gap.CONFIG_FAILED
    if not ours or not theirs:
        return Gap.PEERS_FAILED if ours and peers_failed else Gap.UNMEASURED
    best = min(theirs, key=lambda name: average(theirs[name]))
    return Gap.CONFIG_ZERO if not all(ours) else Gap.PEER_ZERO if not all(theirs[best]) else best


def judge_goal(ratio: Ratio, mean: float | None, gaps: Iterable[Gap]) -> str:
    if ratio.goal is None:
        return ""
    if mean is not None and mean > ratio.goal:
        return f"{ratio.goal:g}: missed"
    return f"{ratio.goal:g}: {'not judged' if mean is None or any(gap.may_flatter for gap in gaps) else 'met'}"


def paired_ratio(data: Dataset, ratio: Ratio, point: Point) -> PairedRatio | Gap:
    baseline = best_baseline(data, ratio, point, statistics.median)
    if isinstance(baseline, Gap):
        return baseline
    ours, theirs = ({result.run.invocation: result.metrics[ratio.metric] for result in data.passed(point, name)
                     if ratio.metric in result.metrics} for name in (ratio.config, baseline))
    quotients = [ours[invocation] / theirs[invocation] for invocation in ours.keys() & theirs.keys()]
    return PairedRatio(statistics.median(quotients), min(quotients), max(quotients)) if quotients else Gap.UNMEASURED


def summarize(ratio: Ratio, at_points: list[PairedRatio | Gap]) -> tuple[str, str]:
    """The geometric mean of the medians, and how it stands to the goal."""
    medians = [paired.median for paired in at_points if isinstance(paired, PairedRatio)]
    mean = statistics.geometric_mean(medians) if medians else None
    coverage = "" if len(medians) == len(at_points) else f" over {len(medians)} of {len(at_points)}"
    return ("-" if mean is None else f"{mean:.2f}{coverage}",
            judge_goal(ratio, mean, (gap for gap in at_points if isinstance(gap, Gap))))
