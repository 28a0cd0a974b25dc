"""The figures that sum up all of a study's workloads."""
from collections import Counter

from ..dataset import Dataset
from ..results import Point, metric_name
from .analysis import Analysis
from .chart import Chart, Look, Panel, Series, Shape, plain_legend
from .comparisons import by_label, compare, metrics_of
from .intervals import Estimate, geometric_mean

_SUITE_METRICS = ("wall_ms", "pause_total_ms", "pause_max_ms")
_RATIO_COLUMNS = 3


def config_legend(data: Dataset) -> dict[str, Look]:
    """A peer of just one configuration takes that one's colour."""
    pairs = dict.fromkeys((peer, ratio.config) for ratio in data.plan.study.ratios for peer in ratio.baselines)
    rivals = Counter(peer for peer, _ in pairs)
    compared = {config for _, config in pairs}
    heads = {peer: config for peer, config in pairs if rivals[peer] == 1 and peer not in compared}
    legend: dict[str, Look] = {}
    for family, head in enumerate(config for config in data.configs if config not in heads):
        members = [head, *(peer for peer in heads if heads[peer] == head)]
        legend |= {name: Look(family, member) for member, name in enumerate(members)}
    return legend


def ratios_chart(analysis: Analysis) -> Chart:
    data = analysis.data
    rows = by_label(data.ratios)
    panels = []
    for metric in metrics_of(data.ratios):
        panels.append(panel := Panel(metric_name(metric), {}))
        for group, points in data.leaf_groups.items():
            found = {index: compare(analysis, row[metric], points)
                     for index, row in enumerate(rows.values()) if metric in row}
            panel.series[group] = [(index, comparison.mean) for index, comparison in found.items()]
            panel.samples[group] = [(index, float(draws[0])) for index, comparison in found.items()
                                    for draws in comparison.draws.values()]
    return Chart("ratios", "Ratios at a glance",
                 "Each mark is a geometric mean with its interval, and each faint dot is one workload at one point.",
                 "Ratio (less is better)", "", plain_legend(list(data.leaf_groups)), panels, Shape.RATIOS,
                 categories=list(rows), columns=min(len(panels), _RATIO_COLUMNS))


def suite_chart(analysis: Analysis) -> Chart:
    data = analysis.data
    factors = data.heap_factors

    def series(points: list[Point], config: str, metric: str, least: dict[str, float]) -> Series:
        def overall(members: list[Point]) -> Estimate | None:
            known = [draws / least[point.workload] for point in members
                     if all(data.values(point, config, metric))
                     and (draws := analysis.mean_draws(point, config, metric)) is not None]
            return Estimate.of(geometric_mean(known)) if known and len(known) == len(members) else None

        return list(enumerate(map(overall, data.by_heap_factor(points).values())))

    panels = []
    for metric in _SUITE_METRICS if len(factors) > 1 and len(data.plan.study.workloads) > 1 else ():
        least = _least_by_workload(data, metric)
        panels += [Panel(metric_name(metric) + f", {group}" * bool(data.plan.study.groups),
                         {config: series(points, config, metric, least) for config in data.configs})
                   for group, points in data.leaf_groups.items()]
    return Chart("suite", "The suite against heap size",
                 "Geometric means over the workloads, each divided by the least that any configuration took in any "
                 "heap. A mark is missing where a configuration failed any workload, or never paused in one.",
                 "Heap / minimum heap", "Relative to the best", config_legend(data), panels, log_y=True,
                 categories=[f"{factor:g}" for factor in factors],
                 columns=len(data.leaf_groups) if len(data.leaf_groups) > 1 else len(_SUITE_METRICS))


def _least_by_workload(data: Dataset, metric: str) -> dict[str, float]:
    return {workload: min((sum(values) / len(values) for point in data.points_of(workload) for config in data.configs
                           if (values := data.values(point, config, metric)) and all(values)), default=1)
            for workload in data.plan.study.workloads}
