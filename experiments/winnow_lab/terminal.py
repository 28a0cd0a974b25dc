"""The tables that a study prints."""
import shlex
import statistics

from rich import box
from rich.console import Console
from rich.table import Table

from .dataset import Dataset
from .formatting import number
from .ratios import Gap, PairedRatio, paired_ratio, summarize
from .results import COMPARED_METRICS, METRICS, Point, Result
from .study import Ratio

_FAILURES_SHOWN = 5
_OUTPUT_LINES_SHOWN = 12
_WIDTH_OF_A_PIPE = 200


def _console() -> Console:
    # Names come from the user, so nothing may be read as markup.
    console = Console(markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = _WIDTH_OF_A_PIPE
    return console


def print_table(title: str, labels: list[str], figures: list[str], rows: list[list[str]]) -> None:
    table = _table(title, labels, figures)
    for row in rows:
        table.add_row(*row)
    _console().print(table)


def print_results(data: Dataset) -> None:
    console = _console()
    console.print(_summary(data))
    ratios, columns = data.plan.study.ratios, len(COMPARED_METRICS)
    for first in range(0, len(ratios), columns):
        console.print(_ratios(data, ratios[first:first + columns]))
    counts = [result.metrics["gc_count"] for result in data.results if "gc_count" in result.metrics]
    if counts and not any(counts):
        console.print("No run collected, so these figures say nothing about collectors. Use a smaller heap.")
    failures = {(result.run.point, result.run.config): result for result in data.results if not result.acceptable}
    for result in list(failures.values())[:_FAILURES_SHOWN]:
        console.print(_explain(result), soft_wrap=True)


def _table(title: str, labels: list[str], figures: list[str]) -> Table:
    table = Table(title=title, title_justify="left", box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for heading in labels:
        table.add_column(heading, overflow="fold")
    for heading in figures:
        table.add_column(heading, justify="right", overflow="fold")
    return table


def _summary(data: Dataset) -> Table:
    study = data.plan.study
    sample = "one invocation each" if study.invocations == 1 else f"medians of {study.invocations} invocations"
    table = _table(f"{study.title}: {sample}", ["Workload", "Configuration"],
                   [METRICS[metric].replace(" ", "\n") for metric in data.headline_metrics])
    for point in data.plan.points:
        for index, config in enumerate(data.configs):
            table.add_row(point.label() if index == 0 else "", config, *_medians(data, point, config))
    return table


def _medians(data: Dataset, point: Point, config: str) -> list[str]:
    if failures := data.failures(point, config):
        return [failures]
    samples = [data.values(point, config, metric) for metric in data.headline_metrics]
    return [number(statistics.median(values)) if values else "-" for values in samples]


def _ratios(data: Dataset, ratios: list[Ratio]) -> Table:
    table = _table("Ratios: median of the pairs (least to greatest)", ["Workload"],
                   [f"{ratio.metric}\n{ratio.label}" for ratio in ratios])
    columns = [{point: paired_ratio(data, ratio, point) for point in data.plan.points} for ratio in ratios]
    for point in data.plan.points:
        table.add_row(point.label(), *(_paired(column[point]) for column in columns))
    for group, points in data.groups.items():
        means, goals = zip(*(summarize(ratio, [column[point] for point in points])
                             for ratio, column in zip(ratios, columns)))
        table.add_row(f"Geometric mean of {group}" if data.plan.study.groups else "Geometric mean", *means,
                      style="bold")
        if any(goals):
            table.add_row("Goal", *goals)
    return table


def _paired(ratio: PairedRatio | Gap) -> str:
    return "-" if isinstance(ratio, Gap) else f"{ratio.median:.2f} ({ratio.least:.2f}-{ratio.greatest:.2f})"


def _explain(result: Result) -> str:
    if result.outcome == "lost":
        return f"\n{result.run}: lost"
    lines = [shlex.join(result.command), *result.output.strip().splitlines()[:_OUTPUT_LINES_SHOWN]]
    return "\n  ".join([f"\n{result.run}: {result.outcome}, status {result.status}", *lines])
