"""A table of the report. The templates lay it out as HTML, as LaTeX and as Markdown."""
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from ..formatting import number, ratio_number
from .comparisons import difference
from .intervals import Estimate

MISSING = "\N{EN DASH}"
NOISE = "\N{DAGGER}"


@dataclass(frozen=True)
class Cell:
    text: str
    interval: str = ""
    note: str = ""

    def __str__(self) -> str:
        return " ".join(filter(None, (self.text, self.interval, self.note)))


Row = tuple[list[str], list[Cell]]  # labels, then figures; it may end early


@dataclass
class Table:
    name: str
    title: str
    caption: str
    label_headings: list[str]
    figure_headings: list[str]
    rows: list[Row] = field(default_factory=list)
    sections: dict[int, str] = field(default_factory=dict)  # headings, by the row before which each goes

    def add_section(self, heading: str, rows: Iterable[Row]) -> None:
        """An empty heading is not shown."""
        first = len(self.rows)
        self.rows += rows
        if heading and len(self.rows) > first:
            self.sections[first] = heading


def cell(estimate: Estimate | None, write: Callable[[float], str] = number) -> Cell:
    if estimate is None:
        return Cell(MISSING)
    interval = f"[{write(estimate.low)}, {write(estimate.high)}]" if estimate.has_interval else ""
    return Cell(write(estimate.value), interval)


def ratio_cell(estimate: Estimate | None, note: str = "") -> Cell:
    plain = cell(estimate, ratio_number)
    return Cell(plain.text + NOISE * (difference(estimate) == "within noise"), plain.interval, note)
