"""Writes report.html, numbers.tex, and the files in figures/ and tables/."""
import base64
import functools
import os
import re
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
from .quotable import quotable
from .table import Table
from .tables import all_tables

_LATEX_ESCAPES = str.maketrans({
    **{character: f"\\{character}" for character in "&%$#_{}"},
    # After \\, a bracket or a star would be read as its argument.
    **{character: f"{{{character}}}" for character in "[]*"},
    "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "<": r"\textless{}",
    ">": r"\textgreater{}", "|": r"\textbar{}", "\n": " ", "\N{EN DASH}": "--", "\N{DAGGER}": r"$^\dagger$",
})
_MARKDOWN_SPECIAL = re.compile(r"[\\`*_<>|$&~]|\](?=\()")


def write_report(data: Dataset, folder: Path) -> Path:
    if not data.results:
        raise LabError(f"{folder} holds no results yet")
    analysis = Analysis(data)
    charts = all_charts(analysis)
    with ProcessPoolExecutor(max_workers=len(os.sched_getaffinity(0))) as pool:
        pending = pool.map(render, charts)
        tables, numbers = all_tables(analysis), quotable(analysis)
        images = list(pending)

    products: dict[str, str | bytes] = {"numbers.tex": _fill("numbers.tex", numbers=numbers)}
    for chart, (svg, pdf) in zip(charts, images):
        products |= {f"figures/{chart.name}.svg": svg, f"figures/{chart.name}.pdf": pdf}
    for table in tables:
        products |= {f"tables/{table.name}.tex": _fill("table.tex", t=table),
                     f"tables/{table.name}.md": as_markdown(table)}
    products["report.html"] = _fill(
        "report.html", plan=data.plan, finished=len(data.results), tables=tables, failures=_failures(data),
        machines=_machines(data),
        figures=[(chart, base64.b64encode(svg).decode()) for chart, (svg, _) in zip(charts, images)])
    for name, content in products.items():
        (folder / name).parent.mkdir(exist_ok=True)
        files.replace_file(folder / name, content)
    return folder / "report.html"


def as_markdown(table: Table) -> str:
    return _fill("table.md", t=table)


def _fill(template: str, **values: Any) -> str:
    return _templates().get_template(template).render(values)


@functools.cache
def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
                                   autoescape=jinja2.select_autoescape(["html"]), undefined=jinja2.StrictUndefined,
                                   trim_blocks=True, lstrip_blocks=True, keep_trailing_newline=True)
    templates.filters |= {"latex": lambda text: text.translate(_LATEX_ESCAPES), "shell": shlex.join,
                          "markdown": lambda text: _MARKDOWN_SPECIAL.sub(r"\\\g<0>", " ".join(str(text).split()))}
    return templates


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
