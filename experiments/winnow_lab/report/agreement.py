"""Sets a study's rerun beside its stored results."""
from collections.abc import Iterator
from pathlib import PurePath

from ..dataset import Dataset
from ..formatting import in_words
from ..results import Point, metric_name
from ..study import Ratio
from .analysis import Analysis
from .comparisons import compare, difference
from .intervals import Estimate
from .table import MISSING, Cell, Row, Table, ratio_cell

_MACHINE = {"cpu": "Processor", "cpus": "Processors", "memory_mb": "Memory (MB)", "kernel": "Kernel",
            "governor": "Governor"}
_HASH_DIGITS = 12


def agreement_tables(stored: Dataset, fresh: Dataset) -> list[Table]:
    before, after = Analysis(stored), Analysis(fresh)
    ratios = Table("agreement", "The rerun's ratios against the stored intervals",
                   "Both means are over the points that have a ratio in both. Even on one machine, some ratios fall "
                   "outside the stored interval by chance.", ["Group", "Configurations", "Metric"],
                   ["Stored", "Rerun", "Points", "Verdict", "Difference"])
    ratios.rows = [([group, ratio.label, metric_name(ratio.metric)], _agreement(before, after, ratio, points))
                   for group, points in fresh.groups.items() for ratio in fresh.ratios]
    machines = Table("machines", "The two machines", "Of the JVMs and inputs, only those that differ are listed.",
                     ["What", "Stored", "Rerun"], ["Verdict"], [*_machines(stored, fresh), *_software(stored, fresh)])
    return [table for table in (ratios, machines) if table.rows]


def verdict(stored: Estimate | None, fresh: Estimate | None) -> str:
    if stored is None or fresh is None:
        return "no point in common"
    if not stored.has_interval:
        return "no stored interval"
    if stored.low <= fresh.value <= stored.high:
        return "agrees"
    overlap = fresh.low <= stored.high and stored.low <= fresh.high
    return "outside, but the intervals overlap" if overlap else "disagrees"


def _agreement(before: Analysis, after: Analysis, ratio: Ratio, points: list[Point]) -> list[Cell]:
    common = list(compare(before, ratio, list(compare(after, ratio, points).draws)).draws)
    stored, fresh = (compare(analysis, ratio, common).mean for analysis in (before, after))
    was, now = difference(stored), difference(fresh)
    return [ratio_cell(stored), ratio_cell(fresh), Cell(f"{len(common)} of {len(points)}"),
            Cell(verdict(stored, fresh)), Cell(f"{was} in both" if was == now else f"{was}, now {now}")]


def _row(what: str, stored: str, fresh: str) -> Row:
    return [what, stored, fresh], [Cell("same" if stored == fresh else "differs")]


def _machines(stored: Dataset, fresh: Dataset) -> Iterator[Row]:
    for key, what in _MACHINE.items():
        yield _row(what, *(in_words(str(value or MISSING) for value in data.machine(key)) for data in (stored, fresh)))
    yield ["Highest load", *(str(max(data.machine("load"))) for data in (stored, fresh))], [Cell("")]


def _software(stored: Dataset, fresh: Dataset) -> Iterator[Row]:
    before, after = _versions(stored), _versions(fresh)
    return (_row(what, before.get(what, MISSING), version) for what, version in after.items()
            if before.get(what) != version)


def _versions(data: Dataset) -> dict[str, str]:
    """Files are known by their owner and their order, since the stored paths are gone."""
    plan, versions = data.plan, {}

    def digests(paths: list[str]) -> str:
        return " ".join(plan.input_hashes[path][:_HASH_DIGITS] for path in paths)

    for name, jvm in plan.jvms.items():
        versions[f"JVM of {name}"] = jvm.version.rpartition("\n")[2]
        versions[f"SHA-256 of {name}'s libraries"] = digests(
            [path for path in jvm.binaries if PurePath(path).name != "java"] or jvm.binaries)
        if jvm.commit:
            versions["Winnow's commit"] = jvm.commit
    return versions | {f"SHA-256 of {name}'s inputs": digests(workload.inputs)
                       for name, workload in plan.study.workloads.items()}
