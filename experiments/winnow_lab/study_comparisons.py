"""The ratios, comparisons and groups of a study file."""
from collections.abc import Collection

from .errors import unknown
from .results import COMPARED_METRICS, METRICS
from .study import Ratio
from .toml_table import NUMBER, TABLE, TABLES, TEXTS, Table

_RATIO_KEYS = ("config", "baselines", "metric", "goal")
_COMPARISON_KEYS = ("config", "peers", "goals")


def parse_ratios(study: Table, configs: Collection[str]) -> list[Ratio]:
    """A comparison stands for a ratio in each of the usual metrics, and in any other that has a goal."""
    ratios = []
    for values in study.get("comparisons", TABLES, []):
        table = study.child("comparisons", values, _COMPARISON_KEYS)
        config, peers = table.choice("config", configs), _names(table, "peers", "config", configs)
        goals = table.child("goals", table.get("goals", TABLE, {}), METRICS)
        ratios += [Ratio(config, peers, metric, goals.optional(metric, NUMBER))
                   for metric in dict.fromkeys([*COMPARED_METRICS, *goals.values])]
    for values in study.get("ratios", TABLES, []):
        table = study.child("ratios", values, _RATIO_KEYS)
        ratios.append(Ratio(table.choice("config", configs), _names(table, "baselines", "config", configs),
                            table.choice("metric", METRICS, "wall_ms"), table.optional("goal", NUMBER)))
    return ratios


def parse_groups(study: Table, workloads: Collection[str]) -> dict[str, list[str]]:
    """A group lists workloads and other groups of workloads."""
    listed = study.get("groups", TABLE, {})
    table = study.child("groups", listed, listed)
    members = {name: _names(table, name, "workload", [*workloads, *listed]) for name in listed}
    groups: dict[str, list[str]] = {}
    for name in members:
        if name in workloads:
            table.fail(f"'{name}' is the name of a workload")
        found = [workload for member in members[name] for workload in members.get(member, [member])]
        if nested := [workload for workload in found if workload in members]:
            table.fail(f"'{name}' holds '{nested[0]}' through another group, and groups nest only one deep")
        groups[name] = list(dict.fromkeys(found))
    for workload in workloads:
        if groups and not any(workload in group for group in groups.values()):
            table.fail(f"the workload '{workload}' is in no group, so it would be in no mean")
    return groups


def _names(table: Table, key: str, kind: str, choices: Collection[str]) -> list[str]:
    names = table.require(key, TEXTS)
    if not names:
        table.fail(f"'{key}' is empty")
    for name in names:
        if name not in choices:
            table.fail(unknown(kind, name, choices))
    return names
