"""A figure of the report, before it is drawn."""
import enum
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from .intervals import Estimate

# Each x with its estimate. None leaves a gap, where runs failed.
Series = Sequence[tuple[float, Estimate | None]]


class Shape(enum.Enum):
    LINES = enum.auto()
    BARS = enum.auto()  # stacked, one for each category
    RATIOS = enum.auto()  # a row for each category, with the estimates along it


class Look(NamedTuple):
    """A configuration and its peers are one family, which has one colour."""
    family: int
    member: int = 0


@dataclass
class Panel:
    title: str
    series: dict[str, Series]
    samples: dict[str, list[tuple[float, float]]] = field(default_factory=dict)  # from which the ratios' means come


@dataclass
class Chart:
    name: str
    title: str
    caption: str
    x_label: str
    y_label: str
    legend: dict[str, Look]
    panels: list[Panel]
    shape: Shape = Shape.LINES
    log_x: bool = False
    log_y: bool = False
    y_range: tuple[float, float | None] = (0, None)  # of a linear axis
    markers: bool = True
    categories: list[str] = field(default_factory=list)  # names for x = 0, 1, ...
    x_ticks: list[int] = field(default_factory=list)  # in place of round numbers
    columns: int | None = None  # given if a panel's place in the grid has a meaning


def plain_legend(names: Sequence[str]) -> dict[str, Look]:
    return {name: Look(index) for index, name in enumerate(names)}
