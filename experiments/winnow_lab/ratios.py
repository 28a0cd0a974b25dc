"""Ratios from interleaved pairs of runs: the median at each point, and the geometric mean of the medians."""
import statistics
from dataclasses import dataclass

from .dataset import Dataset
from .results import Point
from .study import Ratio


@dataclass(frozen=True)
class PairedRatio:
    median: float
    least: float
    greatest: float


def best_baseline(data: Dataset, ratio: Ratio, point: Point) -> str | None:
    medians = {name: statistics.median(values) for name in ratio.baselines
               if (values := data.values(point, name, ratio.metric))}
    return min(medians, key=medians.__getitem__) if medians else None


def paired_ratio(data: Dataset, ratio: Ratio, point: Point) -> PairedRatio | None:
    """None if a side failed or has a zero, as when it never collected."""
    baseline = best_baseline(data, ratio, point)
    if baseline is None:
        return None
    ours, theirs = ({result.run.invocation: result.metrics.get(ratio.metric, 0) for result in data.passed(point, name)}
                    for name in (ratio.config, baseline))
    pairs = [(ours[invocation], theirs[invocation]) for invocation in ours.keys() & theirs.keys()]
    if not pairs or not all(map(all, pairs)):
        return None
    quotients = [numerator / denominator for numerator, denominator in pairs]
    return PairedRatio(statistics.median(quotients), min(quotients), max(quotients))


def summarize(ratio: Ratio, at_points: list[PairedRatio | None]) -> tuple[str, str]:
    """The geometric mean, and how it stands to the goal. A goal is not judged on part of the points."""
    medians = [paired.median for paired in at_points if paired]
    if not medians:
        return "-", ""
    mean = statistics.geometric_mean(medians)
    complete = len(medians) == len(at_points)
    text = f"{mean:.2f}" if complete else f"{mean:.2f} over {len(medians)} of {len(at_points)}"
    if ratio.goal is None:
        return text, ""
    verdict = "not judged" if not complete else "met" if mean <= ratio.goal else "missed"
    return text, f"{ratio.goal:g}: {verdict}"
