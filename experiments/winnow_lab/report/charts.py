"""What each figure shows. Drawing is in `drawing`."""
import itertools
from collections import defaultdict
from collections.abc import Callable, Iterable

import numpy as np

from ..results import Point, Result
from .analysis import PAUSE_PERCENTILES, Analysis
from .chart import Chart, Panel, Series, Shape, plain_legend
from .intervals import Estimate, Floats
from .overview_charts import config_legend, ratios_chart, suite_chart
from .projection import WORKER_COUNTS

_MMU_WINDOWS = 24
_OCCUPANCY_SLICES = 40
_PHASES_SHOWN = 9
_LATENCY_PERCENTILES = ("p50", "p90", "p99", "p99.9", "p99.99", "max")
_AT_FOCUS = "Each workload is shown at the tightest heap at which the most configurations ran."


def all_charts(analysis: Analysis) -> list[Chart]:
    """Leaves out the panels and charts for which the study has no data."""
    charts = [
        ratios_chart(analysis), suite_chart(analysis),
        _against_heap(analysis, "time", "Time", "measured_ms"),
        _against_heap(analysis, "total-pause", "Total pause", "pause_total_ms"),
        _against_heap(analysis, "total-stall", "Total stall", "stall_total_ms"),
        _overhead(analysis, "overhead", "time", "outside pauses", analysis.overheads),
        _overhead(analysis, "cpu-overhead", "CPU time", "outside pauses and concurrent work", analysis.cpu_overheads),
        _pause_percentiles(analysis),
        _latency(analysis, "simple", "Simple latency", "A request's end less its start."),
        _latency(analysis, "metered-100ms", "Metered latency", "Includes queueing, with starts smoothed over 100 ms."),
        _utilization(analysis), _occupancy(analysis),
        _breakdown(analysis, "phases", "Phase breakdown", "Pauses by Winnow's phases, or by their kinds in a log.",
                   "Time (ms)", lambda result: result.phases_ms),
        _breakdown(analysis, "concurrent-phases", "Concurrent phases", "Summed over the collector's threads.",
                   "CPU time (ms)", lambda result: result.concurrent_phases_ms),
        _breakdown(analysis, "cpu", "CPU time by activity", "The mutator's share includes its barriers and assists.",
                   "CPU time (ms)", _cpu_shares),
        _scaling(analysis), _projection(analysis),
    ]
    for chart in charts:
        filled = [panel for panel in chart.panels
                  if any(estimate for series in panel.series.values() for _, estimate in series)]
        chart.panels = chart.panels if filled and chart.columns else filled
    return [chart for chart in charts if chart.panels]


def _sweep(analysis: Analysis, group: Callable[[Point], str], x_of: Callable[[Point], int | None],
           estimate: Callable[[Point, str], Estimate | None]) -> list[Panel]:
    """A panel for each group of points, with a series for each configuration."""
    groups: defaultdict[str, list[tuple[int, Point]]] = defaultdict(list)
    for point in analysis.data.plan.points:
        if x := x_of(point):
            groups[group(point)].append((x, point))
    return [Panel(title, {config: [(x, estimate(point, config)) for x, point in sorted(points, key=lambda p: p[0])]
                          for config in analysis.data.configs})
            for title, points in groups.items()]


def _heap_sweep(analysis: Analysis, estimate: Callable[[Point, str], Estimate | None]) -> list[Panel]:
    return _sweep(analysis, lambda point: analysis.data.label(point, heap=False), lambda point: point.heap_mb, estimate)


def _at_focus(analysis: Analysis, series: Callable[[Point, str], Series]) -> list[Panel]:
    return [Panel(analysis.data.label(point), {config: series(point, config) for config in analysis.data.configs})
            for point in analysis.data.focus]


def _tick_names(percentiles: Iterable[str]) -> list[str]:
    return [name.removeprefix("p") for name in percentiles]


def _against_heap(analysis: Analysis, name: str, quantity: str, metric: str) -> Chart:
    """The axis is logarithmic, since one collector that thrashes would flatten the rest."""
    def estimate(point: Point, config: str) -> Estimate | None:
        return mean if (mean := analysis.mean(point, config, metric)) and mean.value else None

    return Chart(name, f"{quantity} against heap size",
                 "A point is missing where any invocation failed, or where it is zero.", "Heap (MB)",
                 f"{quantity} (ms)", config_legend(analysis.data), _heap_sweep(analysis, estimate), log_y=True)


def _overhead(analysis: Analysis, name: str, cost: str, distilled: str,
              overheads: dict[tuple[Point, str], Floats]) -> Chart:
    def estimate(point: Point, config: str) -> Estimate | None:
        draws = overheads.get((point, config))
        return None if draws is None else Estimate.of(draws)

    return Chart(name, f"Lower-bound overhead in {cost}",
                 f"The baseline is the least {cost} {distilled} that the same VM took with any collector and heap. "
                 "Each VM has its own, so compare curves only within one VM.",
                 "Heap (MB)", f"{cost[0].upper()}{cost[1:]} / baseline", config_legend(analysis.data),
                 _heap_sweep(analysis, estimate), y_range=(1, None))


def _pause_percentiles(analysis: Analysis) -> Chart:
    panels = _at_focus(analysis, lambda point, config: list(enumerate(analysis.pause_percentiles(point, config))))
    return Chart("pause-percentiles", "Pause percentiles",
                 f"{_AT_FOCUS} HotSpot's pauses leave out the time to reach the safepoint, which Winnow's include.",
                 "Percentile", "Pause (ms)", config_legend(analysis.data), panels, log_y=True,
                 categories=_tick_names(PAUSE_PERCENTILES))


def _latency(analysis: Analysis, kind: str, title: str, meaning: str) -> Chart:
    def series(point: Point, config: str) -> Series:
        rows = [[result.latency_ms[kind][name] for name in _LATENCY_PERCENTILES]
                for result in analysis.data.passed(point, config) if kind in result.latency_ms]
        return list(enumerate(analysis.bootstrap.means_by_column(rows))) if rows else []

    return Chart(f"latency-{kind}", title, f"{meaning} {_AT_FOCUS}", "Percentile", "Latency (ms)",
                 config_legend(analysis.data), _at_focus(analysis, series), log_y=True,
                 categories=_tick_names(_LATENCY_PERCENTILES))


def _utilization(analysis: Analysis) -> Chart:
    def series(point: Point, config: str) -> Series:
        timelines = analysis.timelines(point, config)
        if not timelines:
            return []
        windows = np.geomspace(1, max(analysis.data.values(point, config, "measured_ms")), _MMU_WINDOWS)
        rows = [timeline.mmu(windows) for timeline in timelines]
        return list(zip(windows, analysis.bootstrap.means_by_column(rows)))

    return Chart("mmu", "Minimum mutator utilisation",
                 f"The least share of any window that is outside pauses; stalls are not counted. {_AT_FOCUS}",
                 "Window (ms)", "MMU", config_legend(analysis.data), _at_focus(analysis, series), log_x=True,
                 markers=False, y_range=(0, 1.02))


def _occupancy(analysis: Analysis) -> Chart:
    def series(point: Point, config: str) -> Series:
        results = sorted(analysis.logged(point, config), key=lambda result: result.metrics["measured_ms"])
        pauses = results[len(results) // 2].pauses if results else []
        known = [(pause.after_mb, pause.end_ms) for pause in pauses if pause.after_mb is not None]
        slices = itertools.groupby(known, key=lambda pause: _OCCUPANCY_SLICES * pause[1] // (known[-1][1] or 1))
        return [(end_ms / 1000, Estimate(after_mb, np.nan, np.nan))
                for after_mb, end_ms in (min(members) for _, members in slices)]

    return Chart("occupancy", "Heap occupancy over time",
                 f"The least after any pause in each of {_OCCUPANCY_SLICES} slices of the invocation with the median "
                 f"time, so there is no interval. {_AT_FOCUS}",
                 "Time (s)", "In use (MB)", config_legend(analysis.data), _at_focus(analysis, series),
                 markers=False)


def _cpu_shares(result: Result) -> dict[str, float]:
    metrics = result.metrics
    if "measured_cpu_ms" not in metrics:
        return {}
    shares = {"pauses": metrics["pause_cpu_ms"], "concurrent GC": metrics["concurrent_cpu_ms"],
              "compiler": metrics["compiler_cpu_ms"]}
    return {"mutator": max(0, metrics["measured_cpu_ms"] - sum(shares.values())), **shares}


def _breakdown(analysis: Analysis, name: str, title: str, meaning: str, y_label: str,
               parts: Callable[[Result], dict[str, float]]) -> Chart:
    """A bar for each configuration that reports these parts."""
    configs = [config for config in analysis.data.configs
               if any(parts(result) for point in analysis.data.focus for result in analysis.data.passed(point, config))]
    totals: defaultdict[str, float] = defaultdict(float)
    for result in (result for point in analysis.data.focus for config in configs
                   for result in analysis.data.passed(point, config)):
        for phase, time in parts(result).items():
            totals[phase] += time
    shown = sorted(totals, key=totals.__getitem__, reverse=True)[:_PHASES_SHOWN]
    members = {phase: [phase] for phase in shown}
    if rest := [phase for phase in totals if phase not in shown]:
        members["smaller phases"] = rest

    def estimate(point: Point, config: str, phases: list[str]) -> Estimate | None:
        times = [sum(parts(result).get(phase, 0) for phase in phases)
                 for result in analysis.data.passed(point, config)]
        return Estimate.of(analysis.bootstrap.mean(times)) if any(times) else None

    panels = [Panel(analysis.data.label(point),
                    {label: [(x, estimate(point, config, phases)) for x, config in enumerate(configs)]
                     for label, phases in members.items()})
              for point in analysis.data.focus]
    return Chart(name, title, f"{meaning} {_AT_FOCUS}", "", y_label, plain_legend(list(members)), panels, Shape.BARS,
                 categories=configs)


def _projection(analysis: Analysis) -> Chart:
    def series(point: Point, config: str) -> Series:
        projection = analysis.projections.get((point, config))
        return list(enumerate(map(projection.speedup, WORKER_COUNTS))) if projection else []

    return Chart("projection", "Projected speed-up of pauses",
                 "A projection, not a measurement: from each pause's work and critical path, with no limit on memory "
                 f"bandwidth and no cost for more workers. {_AT_FOCUS}",
                 "GC threads", "Projected speed-up", config_legend(analysis.data), _at_focus(analysis, series),
                 log_y=True, categories=[str(workers) for workers in WORKER_COUNTS])


def _scaling(analysis: Analysis) -> Chart:
    counts = sorted(analysis.data.plan.study.gc_threads)
    fewest = min(counts, default=None)

    def speedup(point: Point, config: str) -> Estimate | None:
        draws = analysis.quotient("pause_total_ms", (point._replace(gc_threads=fewest), config), (point, config))
        return None if draws is None else Estimate.of(draws)

    panels = _sweep(analysis, lambda point: point._replace(gc_threads=None).label(),
                    lambda point: point.gc_threads, speedup) if len(counts) > 1 else []
    return Chart("scaling", "Scaling with GC threads", f"Speed-up of the total pause, from {fewest} GC thread(s).",
                 "GC threads", "Speed-up", config_legend(analysis.data), panels, log_x=True, log_y=True, x_ticks=counts)
