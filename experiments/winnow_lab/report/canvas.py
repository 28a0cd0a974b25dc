"""Scales, and a page on which small multiples are drawn in inches.

Matplotlib's Axes would take three quarters of a report's time, since a figure has dozens, each of many artists.
Here all the lines of one style are one artist, whichever panels they are in.
"""
import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from .intervals import Floats

_MOST_DECADES = 6


@dataclass(frozen=True)
class Scale:
    """Maps the values from `low` to `high` onto the inches from `start` to `end`."""
    low: float
    high: float
    start: float
    end: float
    logarithmic: bool = False

    @staticmethod
    def around(values: ArrayLike, start: float, end: float, logarithmic: bool, margin: float) -> "Scale":
        known = np.asarray(values, dtype=np.float64)
        known = np.log(known[known > 0]) if logarithmic else known[~np.isnan(known)]
        low, high = (known.min(), known.max()) if len(known) else (0, 0)
        room = margin * ((high - low) or abs(high) or 1)
        unwarp: Any = math.exp if logarithmic else float
        return Scale(unwarp(low - room), unwarp(high + room), start, end, logarithmic)

    def __call__(self, values: ArrayLike) -> Floats:
        """Values beyond the ends stop there."""
        warp: Any = np.log if self.logarithmic else np.asarray
        inches: Floats = np.interp(warp(np.clip(values, self.low, self.high)), warp([self.low, self.high]),
                                   [self.start, self.end])
        return inches

    def ticks(self, integer: bool = False) -> list[tuple[float, str]]:
        if self.logarithmic and (decades := math.log10(self.high / self.low)) > 0.6:
            steps = (1, 2, 5) if decades < 2 else (1, 3) if decades < 3 else (1,)
            values = [step * 10.0 ** power for power in range(-12, 13) for step in steps
                      if power % math.ceil(decades / _MOST_DECADES) == 0]
        else:
            locator = MaxNLocator(4, steps=[1, 2, 5, 10], integer=integer, min_n_ticks=1 if integer else 2)
            values = locator.tick_values(self.low, self.high)
        return [(value, f"{value / 1000:g}k" if self.high >= 10_000 and value >= 1000 else f"{value:g}")
                for value in values if self.low <= value <= self.high]


class Canvas:
    def __init__(self, width: float, height: float) -> None:
        self._figure = Figure(figsize=(width, height))
        self._inches = self._figure.dpi_scale_trans
        self._lines: defaultdict[Any, list[Floats]] = defaultdict(list)
        self._shapes: defaultdict[Any, list[Floats]] = defaultdict(list)

    def line(self, x: ArrayLike, y: ArrayLike, **style: Any) -> None:
        """NaN leaves a gap."""
        self._lines[tuple(style.items())] += [np.column_stack([x, y]), np.full((1, 2), np.nan)]

    def segments(self, x: Sequence[ArrayLike], y: Sequence[ArrayLike], **style: Any) -> None:
        """`x` and `y` each hold the starts and the ends."""
        x0, x1, y0, y1, gap = np.broadcast_arrays(*x, *y, np.nan)
        self.line(np.column_stack([x0, x1, gap]).ravel(), np.column_stack([y0, y1, gap]).ravel(),
                  solid_capstyle="butt", **style)

    def polygon(self, x: ArrayLike, y: ArrayLike, **style: Any) -> None:
        self._shapes[tuple(style.items())].append(np.column_stack([x, y]))

    def box(self, left: float, right: float, bottom: float, top: float, **style: Any) -> None:
        self.polygon([left, right, right, left], [bottom, bottom, top, top], **style)

    def text(self, x: float, y: float, text: str, **style: Any) -> None:
        if text:
            self._figure.text(x, y, text, transform=self._inches, **style)

    def finish(self) -> Any:
        for style, points in self._lines.items():
            self._figure.add_artist(Line2D(*np.concatenate(points).T, transform=self._inches, **dict(style)))
        for style, shapes in self._shapes.items():
            self._figure.add_artist(PolyCollection(shapes, transform=self._inches, linewidths=0, **dict(style)))
        return self._figure
