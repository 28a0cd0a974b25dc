"""What each table of the report holds."""
from collections import defaultdict

from ..formatting import number, ratio_number
from ..results import LARGE_PAUSE_MS, METRICS, Point
from .analysis import PAUSE_PERCENTILES, Analysis
from .comparison_tables import comparison_tables
from .intervals import Estimate, Floats, geometric_mean
from .projection import WORKER_COUNTS
from .table import MISSING, Cell, Row, Table, cell

_BMU_WINDOW_MS = 100
_LIMITING_PHASE = ("The limiting phase has most of the critical path; 'other' is the part of a pause outside its named "
                   "phases.")
_LARGE_PAUSES = (f"A large pause has {LARGE_PAUSE_MS} ms of work or more, and its serial share is the work outside "
                 "parallel regions.")


def all_tables(analysis: Analysis) -> list[Table]:
    tables = [*comparison_tables(analysis), _summary(analysis),
              _suite_overhead(analysis, "overhead", "time", analysis.overheads),
              _suite_overhead(analysis, "cpu-overhead", "CPU time", analysis.cpu_overheads),
              _pauses(analysis), _limits(analysis), _projection(analysis)]
    return [table for table in tables if table.rows]


def _summary(analysis: Analysis) -> Table:
    data = analysis.data
    rows = []
    for point in data.plan.points:
        for index, config in enumerate(data.configs):
            failures = data.failures(point, config)
            cells = [Cell(failures)] if failures else [
                cell(analysis.mean(point, config, metric)) for metric in data.headline_metrics]
            rows.append(([analysis.data.label(point) if index == 0 else "", config], cells))
    return Table("summary", "Results", "Means over invocations.", ["Workload", "Configuration"],
                 [METRICS[metric] for metric in data.headline_metrics], rows)


def _suite_overhead(analysis: Analysis, name: str, cost: str, overheads: dict[tuple[Point, str], Floats]) -> Table:
    data = analysis.data

    def overall(points: list[Point], config: str) -> Cell:
        known = [overheads[point, config] for point in points if (point, config) in overheads]
        return cell(Estimate.of(geometric_mean(known)) if len(known) == len(points) else None, ratio_number)

    table = Table(name, f"Lower-bound overhead of the suite, in {cost}",
                  f"Geometric means of {cost} over baseline; empty where a collector failed any workload or does not "
                  "report it. Each VM has its own baseline.", ["Heap"],
                  [config for config in data.configs if any(owner == config for _, owner in overheads)])
    for group, members in data.leaf_groups.items():
        suites: defaultdict[tuple[float, int], list[Point]] = defaultdict(list)
        for point in members:
            if point.heap_factor and overheads:
                suites[point.heap_factor, point.gc_threads or 0].append(point)
        table.add_section(group if data.plan.study.groups else "", (
            ([f"{factor:g}x" + f", GC threads {gc_threads}" * (len(data.plan.study.gc_threads) > 1)],
             [overall(points, config) for config in table.figure_headings])
            for (factor, gc_threads), points in sorted(suites.items())))
    return table


def _pauses(analysis: Analysis) -> Table:
    rows = []
    for point in analysis.data.focus:
        label = analysis.data.label(point)
        for config in analysis.data.configs:
            if percentiles := analysis.pause_percentiles(point, config):
                bmu = analysis.bootstrap.mean([line.bmu(_BMU_WINDOW_MS) for line in analysis.timelines(point, config)])
                rows.append(([label, config], [*map(cell, percentiles), cell(Estimate.of(bmu))]))
                label = ""
    return Table("pauses", "Pauses", "Percentiles in ms, and bounded mutator utilisation, averaged over invocations.",
                 ["Workload", "Configuration"], [*PAUSE_PERCENTILES, f"BMU ({_BMU_WINDOW_MS} ms)"], rows)


def _limits(analysis: Analysis) -> Table:
    rows: list[Row] = []
    for config, limits in analysis.limits.items():
        shares, median = limits.serial_percents, limits.median_serial_percent
        greatest = max(shares, key=shares.__getitem__, default="")
        serial = [MISSING] * 2 if median is None else [f"{median:.1f}", f"{shares[greatest]:.1f} ({greatest})"]
        rows.append(([config], [cell(limits.speedup), Cell(limits.limiting_phase), Cell(limits.limited_workloads),
                                *map(Cell, serial)]))
    return Table("limits", "What limits the speed-up of pauses",
                 f"A projection, not a measurement: the geometric mean over the workloads of the speed-up from 1 to "
                 f"{WORKER_COUNTS[-1]} GC threads. {_LIMITING_PHASE} {_LARGE_PAUSES}",
                 ["Configuration"], ["Projected speed-up", "Limiting phase", "In workloads",
                                     "Serial share of large pauses: median (%)", "Greatest (%)"], rows)


def _projection(analysis: Analysis) -> Table:
    table = Table("projection", "Projected speed-up of each workload's pauses",
                  "The speed-ups, over one GC thread, are projections. "
                  f"{_LIMITING_PHASE} {_LARGE_PAUSES}", ["Workload", "Configuration"],
                  ["Critical path (% of work)", "8 threads", "64 threads", "Limiting phase", "Its share (%)",
                   "Serial share of large pauses (%)"])
    previous = None
    for (point, config), projection in analysis.projections.items():
        table.rows.append((["" if point == previous else analysis.data.label(point), config],
                           [cell(Estimate.of(100 * projection.critical_share)), cell(projection.speedup(8)),
                            cell(projection.speedup(64)), Cell(projection.limiting_phase),
                            Cell(number(projection.limiting_percent)), cell(projection.large_serial_percent)]))
        previous = point
    return table
