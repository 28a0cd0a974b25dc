"""Lower-bound overhead (Cai and others, ISPASS 2022)."""
import re
from collections import defaultdict
from collections.abc import Mapping
from typing import TypeVar

import numpy as np

from ..dataset import Dataset
from ..results import Point
from ..study import Config
from .intervals import Bootstrap, Floats

Key = TypeVar("Key")

_EXECUTION_FLAG = re.compile(r"-Xint|-Xcomp|-XX:[+-]?Tiered")


def lower_bound_overhead(costs: Mapping[Key, Floats]) -> dict[Key, Floats]:
    """Divides each total cost by the least distilled cost. Each cost is draws of (total, distilled)."""
    # Choosing the least anew in each resample would pick out lucky draws, and push every interval upwards.
    baseline = min(costs.values(), key=lambda cost: float(cost[0, 1]))
    return {key: cost[:, 0] / baseline[:, 1] for key, cost in costs.items()}


def overheads(data: Dataset, bootstrap: Bootstrap, total: str, plainly_gc: str) -> dict[tuple[Point, str], Floats]:
    """Draws of the overhead in the metric `total`, for each point and configuration that has one."""
    sharing_a_baseline: defaultdict[object, dict[tuple[Point, str], Floats]] = defaultdict(dict)
    for point in data.plan.points:
        for config in data.plan.study.configs.values():
            if gc_costs := data.values(point, config.name, plainly_gc):
                totals = np.array(data.values(point, config.name, total))
                costs = bootstrap.mean(np.column_stack([totals, totals - gc_costs]))
                sharing_a_baseline[point.workload, point.threads, _mutator(config)][point, config.name] = costs
    return {key: draws for costs in sharing_a_baseline.values() for key, draws in lower_bound_overhead(costs).items()}


def _mutator(config: Config) -> tuple[str, ...]:
    """A slower mutator flatters every overhead, so only configurations with the same one share a baseline."""
    return (config.java_home, *filter(_EXECUTION_FLAG.match, config.flags))
