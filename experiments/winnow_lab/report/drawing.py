"""Draws a chart as small multiples, as wide as the text of a two-column paper."""
import io
import itertools
import math
import textwrap
from dataclasses import dataclass, replace
from typing import Any

import matplotlib
import numpy as np
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from .canvas import Canvas, Scale
from .chart import Chart, Look, Panel, Series, Shape
from .intervals import Floats

# Okabe and Ito's colours, which readers with colour blindness can tell apart, then greys. Markers serve in print.
_COLORS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#f0e442", "#777777", "#bbbbbb")
_MARKERS = "osD^vPX"
_DASHES = ("-", (0, (4, 1.5)), (0, (1, 1.2)), "-.")
_INK = {"color": "#222222", "linewidth": 0.5, "zorder": 2.2}
_GRID = {"color": "#cccccc", "linewidth": 0.3, "zorder": 0.5}
_STYLE = {
    "font.size": 7, "lines.linewidth": 0.9, "lines.markersize": 3, "lines.markeredgewidth": 0.6,
    "legend.frameon": False,
    "text.parse_math": False,  # names come from the user
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
    "svg.hashsalt": "winnow",
}
_TICK_POINTS = 6
# In inches.
_WIDTH = 7.0
_GAP = 0.42
_LINE = 0.12
_LEGEND_LINE = 0.16
_CHARACTER = 0.055
_TICK = 0.03

_MOST_COLUMNS = 4
_TITLE_CHARACTERS_PER_INCH = 19
_ROW_LABEL_CHARACTERS = 28


@dataclass(frozen=True)
class _Frame:
    """A panel's place on the page."""
    left: float
    right: float
    bottom: float
    top: float
    is_leftmost: bool
    is_lowest: bool


def render(chart: Chart) -> tuple[bytes, bytes]:
    """As SVG and as PDF. Neither holds a date, so the same results give the same files."""
    svg, pdf = io.BytesIO(), io.BytesIO()
    with matplotlib.rc_context(_STYLE):
        figure = _draw(chart)
        figure.savefig(svg, format="svg", metadata={"Date": None})
        figure.savefig(pdf, format="pdf", metadata={"CreationDate": None})
    return svg.getvalue(), pdf.getvalue()


def _draw(chart: Chart) -> Any:
    columns = chart.columns or max(2, min(len(chart.panels), _MOST_COLUMNS))
    rows = math.ceil(len(chart.panels) / columns)
    # Six rows still fit a page.
    margin, gap, panel_height, foot = 0.55, _GAP, 1.25 if rows < 3 else 1.0, 0.15
    if chart.shape is Shape.BARS:
        foot = 0.7 * _CHARACTER * max(map(len, chart.categories))
    elif chart.shape is Shape.RATIOS:
        labels = [_row_label(category) for category in chart.categories]
        margin, gap = 0.1 + _CHARACTER * max(len(line) for label in labels for line in label), 0.2
        panel_height = len(labels) * _LINE * (max(len(chart.legend), *map(len, labels)) + 0.5)
    width = (_WIDTH - margin - 0.12 - (columns - 1) * gap) / columns
    titles = [panel.title if len(panel.title) <= width * _TITLE_CHARACTERS_PER_INCH
              else panel.title.replace(", ", "\n", 1) for panel in chart.panels]
    above, below = 0.1 + _LINE * (1 + any("\n" in title for title in titles)), 0.17
    names = [name for name in chart.legend if any(y for panel in chart.panels for _, y in panel.series[name])]
    if chart.shape is Shape.RATIOS and len(chart.legend) == 1:
        names = []
    legend_rows = math.ceil(len(names) / max(1, _WIDTH // (0.55 + _CHARACTER * max(map(len, chart.legend)))))

    canvas = Canvas(_WIDTH, foot + rows * (above + panel_height + below) + _LEGEND_LINE * legend_rows + 0.03)
    draw_panel = {Shape.LINES: _draw_lines, Shape.BARS: _draw_bars, Shape.RATIOS: _draw_ratios}[chart.shape]
    for index, (panel, title) in enumerate(zip(chart.panels, titles)):
        row, column = divmod(index, columns)
        left, bottom = margin + column * (width + gap), foot + below + (rows - 1 - row) * (above + panel_height + below)
        frame = _Frame(left, left + width, bottom, bottom + panel_height, column == 0,
                       index + columns >= len(chart.panels))
        draw_panel(canvas, frame, chart, panel)
        canvas.text(left + width / 2, frame.top + 0.05, title, ha="center")
        canvas.text(left + width / 2, bottom - 0.26, chart.x_label * frame.is_lowest, ha="center")
        canvas.text(0.15, bottom + panel_height / 2, chart.y_label * frame.is_leftmost, ha="center", rotation=90,
                    rotation_mode="anchor")
    figure = canvas.finish()
    if names:
        _add_legend(figure, chart, names, legend_rows)
    return figure


def _row_label(category: str) -> list[str]:
    config, _, peers = category.partition(" / ")
    return [config, *textwrap.wrap(f"/ {peers}", _ROW_LABEL_CHARACTERS, break_on_hyphens=False)]


def _color(look: Look) -> str:
    return _COLORS[look.family % len(_COLORS)]


def _line_style(chart: Chart, name: str) -> dict[str, Any]:
    look = chart.legend[name]
    style = {"color": _color(look), "marker": _MARKERS[look.family % len(_MARKERS)] if chart.markers else None,
             "markerfacecolor": "white" if look.member else _color(look), "zorder": 2.5 if look.member else 3}
    if chart.shape is Shape.RATIOS:
        return style | {"linestyle": "none", "markersize": 4, "markeredgecolor": _INK["color"]}
    has_peers = any(other.member for other in chart.legend.values())
    return style | {"linestyle": _DASHES[(look.member if has_peers else look.family) % len(_DASHES)]}


def _columns(series: Series) -> Floats:
    """x, value, low and high."""
    rows = [(x, y.value, y.low, y.high) if y else (x, np.nan, np.nan, np.nan) for x, y in series]
    return np.array(rows, dtype=np.float64).reshape(-1, 4).T


def _draw_lines(canvas: Canvas, frame: _Frame, chart: Chart, panel: Panel) -> None:
    columns = {name: _columns(series) for name, series in panel.series.items() if series}
    all_x, all_values, all_low, all_high = np.hstack(list(columns.values()))
    across = Scale.around(all_x, frame.left, frame.right, chart.log_x, margin=0.05)
    # With few invocations an interval can be so long that it would flatten the rest. It then stops at the edge.
    up = Scale.around(all_values, frame.bottom, frame.top, chart.log_y, margin=0.25)
    reach = np.clip([all_values, all_low, all_high], up.low, up.high)
    up = Scale.around(reach, frame.bottom, frame.top, chart.log_y, margin=0.04)
    if not chart.log_y:
        floor, ceiling = chart.y_range
        up = replace(up, low=floor, high=ceiling or floor + (1.04 * max(up.high - floor, 0) or 1))
    for name, (x, value, low, high) in columns.items():
        color = _color(chart.legend[name])
        canvas.line(across(x), up(value), **_line_style(chart, name))
        x, low, high = (column[~np.isnan(low)] for column in (across(x), up(low), up(high)))
        if chart.markers:
            canvas.segments((x, x), (low, high), color=color, linewidth=0.5)
        elif len(x):
            canvas.polygon(np.append(x, x[::-1]), np.append(low, high[::-1]), facecolors=color, alpha=0.15)
    given: list[tuple[float, str]] = [*enumerate(chart.categories), *((x, str(x)) for x in chart.x_ticks)]
    # Axes with markers count megabytes or threads.
    _draw_x_axis(canvas, frame, across, given or across.ticks(integer=chart.markers))
    _draw_y_axis(canvas, frame, up)


def _draw_bars(canvas: Canvas, frame: _Frame, chart: Chart, panel: Panel) -> None:
    columns = {name: _columns(series) for name, series in panel.series.items()}
    across = Scale(-0.6, len(chart.categories) - 0.4, frame.left, frame.right)
    up = Scale(0, 1.12 * np.nansum([value for _, value, _, _ in columns.values()], axis=0).max(),
               frame.bottom, frame.top)
    base = np.zeros(len(chart.categories))
    for (name, (x, value, low, high)), nudge in zip(columns.items(), itertools.cycle((-0.2, 0, 0.2))):
        for edges in np.column_stack([across(x - 0.35), across(x + 0.35), up(base), up(base + value)])[value > 0]:
            canvas.box(*edges, facecolors=_color(chart.legend[name]))
        canvas.segments([across(x + nudge)] * 2, (up(base + low), up(base + high)), **_INK)
        base = base + np.nan_to_num(value)
    _draw_x_axis(canvas, frame, across, [(x, name * frame.is_lowest) for x, name in enumerate(chart.categories)],
                 rotation=45, ha="right", rotation_mode="anchor")
    _draw_y_axis(canvas, frame, up)


def _draw_ratios(canvas: Canvas, frame: _Frame, chart: Chart, panel: Panel) -> None:
    extent = [0.5, 2, *(ratio for samples in panel.samples.values() for _, ratio in samples)]
    across = Scale.around(extent, frame.left, frame.right, logarithmic=True, margin=0.04)
    down = Scale(-0.5, len(chart.categories) - 0.5, frame.top, frame.bottom)
    for index, (name, series) in enumerate(panel.series.items()):
        shift = 0.8 * ((index + 0.5) / len(panel.series) - 0.5)
        rows, samples = np.reshape(panel.samples[name], (-1, 2)).T
        canvas.line(across(samples), down(rows + shift), color=_color(chart.legend[name]), linestyle="none", marker="o",
                    markersize=2.2, markeredgewidth=0, alpha=0.35)
        rows, value, low, high = _columns(series)
        canvas.segments((across(low), across(high)), [down(rows + shift)] * 2, **_INK)
        canvas.line(across(value), down(rows + shift), **_line_style(chart, name))
    for row, category in enumerate(chart.categories):
        if row % 2 == 0:
            canvas.box(frame.left, frame.right, *down([row - 0.5, row + 0.5]), facecolors="#f2f2f2", zorder=0)
        canvas.text(frame.left - 0.06, float(down(row)), "\n".join(_row_label(category)) * frame.is_leftmost,
                    ha="right", va="center")
    for value, _ in (ticks := across.ticks()):
        canvas.segments([across(value)] * 2, (frame.bottom, frame.top), **_INK if value == 1 else _GRID)
    _draw_x_axis(canvas, frame, across, ticks)


def _draw_x_axis(canvas: Canvas, frame: _Frame, across: Scale, ticks: list[tuple[float, str]], **slant: Any) -> None:
    places = across([value for value, _ in ticks])
    canvas.line([frame.left, frame.right], [frame.bottom] * 2, **_INK)
    canvas.segments((places, places), (frame.bottom, frame.bottom - _TICK), **_INK)
    for place, (_, label) in zip(places, ticks):
        canvas.text(place, frame.bottom - 1.6 * _TICK, label, size=_TICK_POINTS, va="top", **slant or {"ha": "center"})


def _draw_y_axis(canvas: Canvas, frame: _Frame, up: Scale) -> None:
    ticks = up.ticks()
    places = up([value for value, _ in ticks])
    canvas.line([frame.left] * 2, [frame.bottom, frame.top], **_INK)
    canvas.segments((frame.left, frame.left - _TICK), (places, places), **_INK)
    canvas.segments((frame.left, frame.right), (places, places), **_GRID)
    for place, (_, label) in zip(places, ticks):
        canvas.text(frame.left - 1.6 * _TICK, place, label, size=_TICK_POINTS, ha="right", va="center_baseline")


def _add_legend(figure: Any, chart: Chart, names: list[str], rows: int) -> None:
    handles = [Patch(color=_color(chart.legend[name])) if chart.shape is Shape.BARS
               else Line2D([], [], **_line_style(chart, name)) for name in names]
    # Matplotlib drops a label that begins with an underscore.
    figure.legend(handles, [f" {name}" for name in names], loc="upper center", ncol=math.ceil(len(names) / rows),
                  borderaxespad=0.2, handletextpad=0.3, handlelength=2.8 if chart.shape is Shape.LINES else 1.2)
