"""The tables that compare configurations."""
from collections import defaultdict
from collections.abc import Callable, Iterator

from ..formatting import in_words
from ..results import Point, metric_name
from ..study import Ratio
from .analysis import Analysis
from .comparisons import Comparison, by_label, compare, difference, metrics_of
from .table import MISSING, NOISE, Cell, Row, Table, ratio_cell

_NOISE_KEY = f"{NOISE} marks a difference within noise."
_BEST_PEER = "Each is over the best of the peers at that point, in that metric, so less is better."


def comparison_tables(analysis: Analysis) -> list[Table]:
    data = analysis.data
    tables = [_means(analysis, "ratios", "Ratios", _BEST_PEER, data.ratios, data.groups), _goals(analysis),
              _worst(analysis), _left_out(analysis), _by_workload(analysis), _by_point(analysis)]
    if len(data.heap_factors) > 1:
        heaps = {f"{_heading(analysis, group)} at {factor:g}x".removeprefix(" at "): members
                 for group, points in data.outer_groups.items()
                 for factor, members in data.by_heap_factor(points).items() if members}
        tables.insert(1, _means(analysis, "ratios-by-heap", "Ratios in each heap size", _BEST_PEER, data.ratios, heaps))
    if len(data.configs) > 2:
        tables.append(_means(analysis, "standings", f"Every configuration against {data.configs[0]}",
                             f"Each is over {data.configs[0]}'s figure at that point.", data.standings,
                             data.leaf_groups))
    return tables


def _heading(analysis: Analysis, group: str) -> str:
    return group if analysis.data.plan.study.groups else ""


def _by_metric(analysis: Analysis, ratios: list[Ratio], points: list[Point],
               cell_of: Callable[[Comparison], Cell]) -> Iterator[tuple[Row, list[Comparison]]]:
    """A row for each configuration and its peers, with a column for each metric."""
    for label, row in by_label(ratios).items():
        found = {metric: compare(analysis, ratio, points) for metric, ratio in row.items()}
        cells = [cell_of(found[metric]) if metric in found else Cell("") for metric in metrics_of(ratios)]
        yield ([label], cells), list(found.values())


def _means(analysis: Analysis, name: str, title: str, meaning: str, ratios: list[Ratio],
           groups: dict[str, list[Point]]) -> Table:
    table = Table(name, title, f"Geometric means of ratios, over the points at which both sides ran and neither is "
                  f"zero. {meaning} {_NOISE_KEY}", ["Configurations"],
                  [*map(metric_name, metrics_of(ratios)), "Points"])
    for group, points in groups.items():
        rows = []
        for (labels, cells), found in _by_metric(analysis, ratios, points, lambda found: ratio_cell(found.mean)):
            counts = sorted({len(comparison.draws) for comparison in found})
            span = f"{counts[0]}{MISSING}{counts[-1]}" if len(counts) > 1 else counts[0]
            rows.append((labels, [*cells, Cell(f"{span} of {len(points)}")]))
        table.add_section(group if len(groups) > 1 else _heading(analysis, group), rows)
    return table


def _goals(analysis: Analysis) -> Table:
    table = Table("goals", "Goals", "A goal is an upper bound on the geometric mean. It is not judged met while a "
                  "point is missing that might count against the configuration.", ["Configurations", "Metric"],
                  ["Ratio", "Difference", "Points", "Goal"])
    for group, points in analysis.data.groups.items():
        found = [compare(analysis, ratio, points) for ratio in analysis.data.ratios if ratio.goal is not None]
        table.add_section(_heading(analysis, group), (
            ([each.ratio.label, metric_name(each.ratio.metric)],
             [ratio_cell(each.mean), Cell(difference(each.mean)), Cell(each.coverage), Cell(each.goal)])
            for each in found))
    return table


def _worst(analysis: Analysis) -> Table:
    data = analysis.data

    def worst(comparison: Comparison) -> Cell:
        point = comparison.worst
        return ratio_cell(comparison.at(point), f"{data.short_label(point)} ({comparison.losses})" if point else "")

    table = Table("worst", "The worst point of each ratio", "The greatest ratio, its point and, in parentheses, the "
                  "number of points at which the ratio is above 1. The greatest of many noisy ratios overstates the "
                  f"truth. {_NOISE_KEY}", ["Configurations"], [*map(metric_name, metrics_of(data.ratios))])
    for group, points in data.leaf_groups.items():
        if len(data.plan.points) > 1:
            table.add_section(_heading(analysis, group),
                              (row for row, _ in _by_metric(analysis, data.ratios, points, worst)))
    return table


def _left_out(analysis: Analysis) -> Table:
    data = analysis.data
    table = Table("left-out", "Points without a full comparison", "A configuration has failed at a point if any of "
                  "its invocations did. Where only some peers failed, the best of the others is used.",
                  ["Configurations", "What happened", "Points"], [])
    for label, row in by_label(data.ratios).items():
        found = [compare(analysis, ratio, data.plan.points) for ratio in row.values()]
        points_by_reason: defaultdict[str, list[str]] = defaultdict(list)
        for point in data.plan.points:
            for reason in _reasons(analysis, found, point):
                points_by_reason[reason].append(data.short_label(point))
        table.rows += [([label if index == 0 else "", reason, "; ".join(points)], [])
                       for index, (reason, points) in enumerate(points_by_reason.items())]
    return table


def _reasons(analysis: Analysis, found: list[Comparison], point: Point) -> Iterator[str]:
    metrics_by_gap: defaultdict[str, list[str]] = defaultdict(list)
    for comparison in found:
        if gap := comparison.gaps.get(point):
            metrics_by_gap[gap.value].append(metric_name(comparison.ratio.metric, capital=False))
    for reason, metrics in metrics_by_gap.items():
        yield f"Left out: {reason}" if len(metrics) == len(found) else f"Left out of {in_words(metrics)}: {reason}"
    failed = [peer for peer in found[0].ratio.baselines if analysis.data.failures(point, peer)]
    if failed and any(point in comparison.draws for comparison in found):
        yield f"Kept, without {in_words(failed)}, which failed"


def _by_workload(analysis: Analysis) -> Table:
    data = analysis.data
    found = [compare(analysis, ratio, data.plan.points) for ratio in data.ratios
             if ratio.metric == data.ratios[0].metric]
    metric = metric_name(data.ratios[0].metric) if found else ""
    table = Table("ratios-by-workload", f"{metric} of each workload", "Ratios at its points, in the order of the "
                  f"study's heap sizes. {_NOISE_KEY}", ["Workload"], [each.ratio.label for each in found])
    for group, points in data.leaf_groups.items():
        if found and len(data.plan.points) > len(data.plan.study.workloads):
            table.add_section(_heading(analysis, group), (
                ([workload], [Cell(", ".join(ratio_cell(each.at(point)).text for point in data.points_of(workload)))
                              for each in found])
                for workload in dict.fromkeys(point.workload for point in points)))
    return table


def _by_point(analysis: Analysis) -> Table:
    ratios = analysis.data.ratios

    def only_point(comparison: Comparison) -> Cell:
        peers = comparison.peers.values() if len(comparison.ratio.baselines) > 1 else []
        return ratio_cell(comparison.at(comparison.worst), "".join(peers))

    table = Table("ratios-by-point", "Ratios at each point", f"Ratios of means, with the best of several peers "
                  f"named. {_NOISE_KEY}", ["Configurations"], [*map(metric_name, metrics_of(ratios))])
    for point in analysis.data.plan.points:
        table.add_section(analysis.data.label(point),
                          (row for row, _ in _by_metric(analysis, ratios, [point], only_point)))
    return table
