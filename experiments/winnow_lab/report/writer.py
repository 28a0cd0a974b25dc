"""Writes report.html, figures/*.pdf and tables/*.tex."""
import base64
import shlex
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import jinja2

from .. import files
from ..dataset import Dataset
from ..errors import LabError
from ..results import Result
from .analysis import Analysis
from .charts import all_charts
from .drawing import render
from .tables import all_tables

_LATEX_ESCAPES = str.maketrans({
    **{character: f"\\{character}" for character in "&%$#_{}"},
    # After \\, a bracket or a star would be read as its argument.
    **{character: f"{{{character}}}" for character in "[]*"},
    "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "<": r"\textless{}",
    ">": r"\textgreater{}", "|": r"\textbar{}", "\n": " ", "\N{EN DASH}": "--",
})


def write_report(data: Dataset, folder: Path) -> Path:
    if not data.results:
        raise LabError(f"{folder} holds no results yet")
    analysis = Analysis(data)
    charts = all_charts(analysis)
    with ProcessPoolExecutor(max_workers=max(1, len(charts))) as pool:
        pending = pool.map(render, charts)
        tables = all_tables(analysis)
        images = list(pending)

    templates = jinja2.Environment(loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
                                   autoescape=jinja2.select_autoescape(["html"]), undefined=jinja2.StrictUndefined,
                                   trim_blocks=True, lstrip_blocks=True, keep_trailing_newline=True)
    templates.filters |= {"latex": lambda text: text.translate(_LATEX_ESCAPES), "shell": shlex.join}
    for subfolder in ("figures", "tables"):
        (folder / subfolder).mkdir(exist_ok=True)
    for chart, (_, pdf) in zip(charts, images):
        (folder / "figures" / f"{chart.name}.pdf").write_bytes(pdf)
    for table in tables:
        files.replace_file(folder / "tables" / f"{table.name}.tex", templates.get_template("table.tex").render(t=table))
    page = folder / "report.html"
    files.replace_file(page, templates.get_template("report.html").render(
        plan=data.plan, finished=len(data.results), tables=tables, failures=_failures(data), machines=_machines(data),
        figures=[(chart, base64.b64encode(svg).decode()) for chart, (svg, _) in zip(charts, images)]))
    return page


def _failures(data: Dataset) -> list[tuple[Result, str]]:
    """One failed run from each point and configuration that has any, with a count."""
    examples = {(result.run.point, result.run.config): result for result in data.results if not result.ok}
    return [(result, data.failures(*cell)) for cell, result in examples.items()]


def _machines(data: Dataset) -> list[dict[str, Any]]:
    by_host: defaultdict[str, list[dict[str, Any]]] = defaultdict(list)
    for result in data.results:
        by_host[result.machine["host"]].append(result.machine)
    return [records[0] | {"runs": len(records), "load": max(record["load"] for record in records)}
            for records in by_host.values()]
