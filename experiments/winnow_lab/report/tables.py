"""What each table of the report holds. The templates lay them out as HTML and as LaTeX."""
import statistics
from collections import defaultdict
from dataclasses import dataclass

from ..formatting import number
from ..ratios import Gap, best_baseline
from ..results import METRICS, Point
from ..study import Ratio
from .analysis import PAUSE_PERCENTILES, Analysis
from .intervals import Estimate, Floats, geometric_mean

_BMU_WINDOW_MS = 100
_MISSING = "\N{EN DASH}"


@dataclass(frozen=True)
class Cell:
    text: str
    interval: str = ""


@dataclass
class Table:
    name: str
    title: str
    caption: str
    label_headings: list[str]
    figure_headings: list[str]
    rows: list[tuple[list[str], list[Cell]]]  # labels, then figures; a row may end early


def all_tables(analysis: Analysis) -> list[Table]:
    study = analysis.data.plan.study
    first, *others = study.configs
    ratios = study.ratios or [Ratio(name, [first], "measured_ms", None) for name in others]
    tables = [_ratios_overall(analysis, ratios), _summary(analysis), _ratios_by_point(analysis, ratios),
              _suite_overhead(analysis, "overhead", "time", analysis.overheads),
              _suite_overhead(analysis, "cpu-overhead", "CPU time", analysis.cpu_overheads),
              _pauses(analysis), _projection(analysis)]
    return [table for table in tables if table.rows]


def _cell(estimate: Estimate | None) -> Cell:
    if estimate is None:
        return Cell(_MISSING)
    interval = f"[{number(estimate.low)}, {number(estimate.high)}]" if estimate.has_interval else ""
    return Cell(number(estimate.value), interval)


def _summary(analysis: Analysis) -> Table:
    data = analysis.data
    rows = []
    for point in data.plan.points:
        for index, config in enumerate(data.configs):
            failures = data.failures(point, config)
            cells = [Cell(failures)] if failures else [
                _cell(analysis.mean(point, config, metric)) for metric in data.headline_metrics]
            rows.append(([point.label() if index == 0 else "", config], cells))
    return Table("summary", "Results", "Means over invocations.", ["Workload", "Configuration"],
                 [METRICS[metric] for metric in data.headline_metrics], rows)


def _ratio_draws(analysis: Analysis, ratio: Ratio, point: Point) -> Floats | None:
    baseline = best_baseline(analysis.data, ratio, point, statistics.fmean)
    if isinstance(baseline, Gap):
        return None
    return analysis.quotient(ratio.metric, (point, ratio.config), (point, baseline))


def _judged(draws: Floats | None) -> list[Cell]:
    if draws is None:
        return [Cell(_MISSING), Cell("no data")]
    estimate = Estimate.of(draws)
    verdict = "lower" if estimate.high < 1 else "higher" if estimate.low > 1 else "within noise"
    return [_cell(estimate), Cell(verdict if estimate.has_interval else "too few runs to tell")]


def _ratios_overall(analysis: Analysis, ratios: list[Ratio]) -> Table:
    points = analysis.data.plan.points
    rows = []
    for ratio in ratios:
        known = [draws for point in points if (draws := _ratio_draws(analysis, ratio, point)) is not None]
        cells = [*_judged(geometric_mean(known) if known else None), Cell(f"{len(known)} of {len(points)}")]
        rows.append(([ratio.label, METRICS[ratio.metric]], cells))
    return Table("ratios", "Ratios", "Geometric means, over the points at which both sides ran and neither is zero.",
                 ["Configurations", "Metric"], ["Ratio", "Difference", "Points"], rows)


def _ratios_by_point(analysis: Analysis, ratios: list[Ratio]) -> Table:
    rows = [([point.label() if index == 0 else "", ratio.label, METRICS[ratio.metric]],
             _judged(_ratio_draws(analysis, ratio, point)))
            for point in analysis.data.plan.points for index, ratio in enumerate(ratios)]
    return Table("ratios-by-point", "Ratios at each point", "Ratios of means.",
                 ["Workload", "Configurations", "Metric"], ["Ratio", "Difference"], rows)


def _suite_overhead(analysis: Analysis, name: str, cost: str, overheads: dict[tuple[Point, str], Floats]) -> Table:
    suites: defaultdict[tuple[float, int], list[Point]] = defaultdict(list)
    for point in analysis.data.plan.points:
        if point.heap_factor:
            suites[point.heap_factor, point.gc_threads or 0].append(point)

    def overall(points: list[Point], config: str) -> Cell:
        known = [overheads[point, config] for point in points if (point, config) in overheads]
        return _cell(Estimate.of(geometric_mean(known)) if len(known) == len(points) else None)

    rows = [([f"{factor:g}x" + (f", GC threads {gc_threads}" if gc_threads else "")],
             [overall(points, config) for config in analysis.data.configs])
            for (factor, gc_threads), points in sorted(suites.items()) if overheads]
    return Table(name, f"Lower-bound overhead of the suite, in {cost}",
                 f"Geometric means of {cost} over baseline; empty where a collector failed any workload or does not "
                 "report it. Each VM has its own baseline.", ["Heap"], analysis.data.configs, rows)


def _pauses(analysis: Analysis) -> Table:
    rows = []
    for point in analysis.focus:
        label = point.label()
        for config in analysis.data.configs:
            if percentiles := analysis.pause_percentiles(point, config):
                bmu = analysis.bootstrap.mean([line.bmu(_BMU_WINDOW_MS) for line in analysis.timelines(point, config)])
                rows.append(([label, config], [*map(_cell, percentiles), _cell(Estimate.of(bmu))]))
                label = ""
    return Table("pauses", "Pauses", "Percentiles in ms, and bounded mutator utilisation, averaged over invocations.",
                 ["Workload", "Configuration"], [*PAUSE_PERCENTILES, f"BMU ({_BMU_WINDOW_MS} ms)"], rows)


def _projection(analysis: Analysis) -> Table:
    rows: list[tuple[list[str], list[Cell]]] = []
    previous = None
    for (point, config), projection in analysis.projections.items():
        rows.append((["" if point == previous else point.label(), config],
                     [_cell(projection.critical_percent), _cell(projection.speedups[8]), _cell(projection.speedups[64]),
                      Cell(projection.limiting_phase), Cell(number(projection.limiting_percent))]))
        previous = point
    return Table("projection", "What limits the speed-up of pauses",
                 "The speed-ups, over one GC thread, are projections. The limiting phase is the one with most of the "
                 "critical path.", ["Workload", "Configuration"],
                 ["Critical path (% of work)", "8 threads", "64 threads", "Limiting phase", "Its share (%)"], rows)
