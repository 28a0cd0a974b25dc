"""Draws a chart as small multiples, as wide as the text of a two-column paper."""
import io
import itertools
import math
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator

from .charts import Chart, Panel, Series
from .intervals import Floats

# Okabe and Ito's colours, which readers with colour blindness can tell apart, then greys. Markers serve in print.
_COLORS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#f0e442", "#777777", "#bbbbbb")
_MARKERS = "osD^vPX"
_DASHES = ("-", "--", "-.", ":")
_STYLE = {
    "font.size": 7, "axes.titlesize": 7, "axes.titley": 1.0, "axes.linewidth": 0.5, "axes.spines.top": False,
    "axes.spines.right": False, "axes.grid": True, "axes.grid.axis": "y", "axes.axisbelow": True,
    "grid.linewidth": 0.3, "xtick.major.size": 2, "ytick.major.size": 2, "xtick.labelsize": 6, "ytick.labelsize": 6,
    "lines.linewidth": 1, "lines.markersize": 3, "legend.frameon": False,
    "text.parse_math": False,  # names come from the user
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
    "svg.hashsalt": "winnow",
}
# In inches.
_WIDTH = 7.0
_PANEL_HEIGHT = 1.25
_MARGIN = 0.55
_GAP = 0.42
_LEGEND_LINE = 0.16
_CHARACTER = 0.055

_MOST_COLUMNS = 4
_TITLE_CHARACTERS_PER_INCH = 19


def render(chart: Chart) -> tuple[bytes, bytes]:
    """As SVG and as PDF. Neither holds a date, so the same results give the same files."""
    svg, pdf = io.BytesIO(), io.BytesIO()
    with matplotlib.rc_context(_STYLE):
        figure = _draw(chart)
        figure.savefig(svg, format="svg", metadata={"Date": None})
        figure.savefig(pdf, format="pdf", metadata={"CreationDate": None})
    return svg.getvalue(), pdf.getvalue()


def _draw(chart: Chart) -> Any:
    """Lays the panels out by arithmetic, since Matplotlib's layout engines would take most of the report's time."""
    columns = max(2, min(len(chart.panels), _MOST_COLUMNS))
    rows = math.ceil(len(chart.panels) / columns)
    legend_columns = max(1, int(_WIDTH / (0.5 + _CHARACTER * max(map(len, chart.legend)))))
    top = _LEGEND_LINE * math.ceil(len(chart.legend) / legend_columns)
    below = 0.15 + 0.6 * _CHARACTER * max(map(len, chart.categories)) if chart.stacked else 0.33
    row_height = 0.35 + _PANEL_HEIGHT + below
    width, height = (_WIDTH - _MARGIN - 0.1 - (columns - 1) * _GAP) / columns, top + rows * row_height + 0.05
    figure = Figure(figsize=(_WIDTH, height))
    for index, panel in enumerate(chart.panels):
        row, column = divmod(index, columns)
        axes = figure.add_axes([(_MARGIN + column * (width + _GAP)) / _WIDTH,
                                (height - top - (row + 1) * row_height + below) / height,
                                width / _WIDTH, _PANEL_HEIGHT / height])
        (_draw_bars if chart.stacked else _draw_lines)(axes, chart, panel)
        _label(axes, chart, leftmost=column == 0)
        fits = len(panel.title) <= width * _TITLE_CHARACTERS_PER_INCH
        axes.set_title(panel.title if fits else panel.title.replace(", ", "\n", 1))
    _add_legend(figure, chart, legend_columns)
    return figure


def _line_style(chart: Chart, name: str) -> dict[str, Any]:
    index = chart.legend.index(name)
    return {"color": _color(chart, name), "marker": _MARKERS[index % len(_MARKERS)] if chart.markers else None,
            "linestyle": _DASHES[index % len(_DASHES)]}


def _color(chart: Chart, name: str) -> str:
    return _COLORS[chart.legend.index(name) % len(_COLORS)]


def _columns(series: Series) -> Floats:
    """x, value, low and high."""
    rows = [(x, y.value, y.low, y.high) if y else (x, np.nan, np.nan, np.nan) for x, y in series]
    return np.array(rows, dtype=np.float64).reshape(-1, 4).T


def _draw_lines(axes: Any, chart: Chart, panel: Panel) -> None:
    axes.set(xscale="log" if chart.log_x else "linear", yscale="log" if chart.log_y else "linear")
    for name, series in panel.series.items():
        x, value, low, high = _columns(series)
        axes.plot(x, value, **_line_style(chart, name))
        if chart.markers:
            _draw_intervals(axes, x, low, high, _color(chart, name))
        else:
            axes.fill_between(x, low, high, color=_color(chart, name), alpha=0.2, linewidth=0)


def _draw_bars(axes: Any, chart: Chart, panel: Panel) -> None:
    base = np.zeros(len(chart.categories))
    for (name, series), nudge in zip(panel.series.items(), itertools.cycle((-0.2, 0, 0.2))):
        x, value, low, high = _columns(series)
        present = ~np.isnan(value)
        axes.bar(x[present], value[present], bottom=base[present], color=_color(chart, name), width=0.7)
        _draw_intervals(axes, x + nudge, base + low, base + high, "#333333")
        base = base + np.nan_to_num(value)
    axes.set_xlim(-0.6, len(chart.categories) - 0.4)


def _draw_intervals(axes: Any, x: Floats, low: Floats, high: Floats, color: str) -> None:
    known = ~np.isnan(low)
    axes.vlines(x[known], low[known], high[known], color=color, linewidth=0.6)


def _label(axes: Any, chart: Chart, leftmost: bool) -> None:
    if not chart.log_y:
        axes.set_ylim(*chart.y_range)
    for axis, logarithmic, limits in ((axes.xaxis, chart.log_x, axes.get_xlim()),
                                      (axes.yaxis, chart.log_y, axes.get_ylim())):
        decades = logarithmic and limits[1] > 10 * limits[0]
        axis.set_major_locator(LogLocator(numticks=7) if decades else MaxNLocator(4, steps=[1, 2, 5, 10]))
        axis.set_minor_locator(NullLocator())
        axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    if chart.markers and not chart.categories:
        # These axes count megabytes or threads.
        axes.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10], integer=True, min_n_ticks=1))
    if chart.categories:
        slant = {"rotation": 35, "ha": "right", "rotation_mode": "anchor"} if chart.stacked else {}
        axes.set_xticks(range(len(chart.categories)), chart.categories, **slant)
    axes.set_xlabel(chart.x_label)
    axes.xaxis.set_label_coords(0.5, -0.15)
    if leftmost:
        axes.set_ylabel(chart.y_label)


def _add_legend(figure: Any, chart: Chart, columns: int) -> None:
    names = [name for name in chart.legend
             if any(estimate for panel in chart.panels for _, estimate in panel.series[name])]
    handles = [Patch(color=_color(chart, name)) if chart.stacked else Line2D([], [], **_line_style(chart, name))
               for name in names]
    # Matplotlib drops a label that begins with an underscore.
    labels = [f" {name}" for name in names]
    figure.legend(handles, labels, loc="upper center", ncol=columns, borderaxespad=0, handletextpad=0.3)
