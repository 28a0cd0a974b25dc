"""Makes the plan for a study, or takes up the one that a folder already holds."""
import uuid
from collections.abc import Callable, Iterator
from dataclasses import asdict, replace
from typing import Any

from .errors import LabError
from .folder import ResultFolder
from .jvm import probe
from .minheap import minimum_heap
from .plan import Plan
from .provenance import hash_input
from .results import Result
from .study import Study

# These change how results are shown or scheduled, and not what they are.
_PRESENTATION = ("title", "ratios", "groups", "slurm")


def prepare(study: Study, folder: ResultFolder, on_trial: Callable[[Result], None]) -> Plan:
    """`on_trial` hears of each run made to find a minimum heap."""
    jvms = {name: probe(config) for name, config in study.configs.items()}
    paths = [path for jvm in jvms.values() for path in jvm.binaries]
    paths += [path for workload in study.workloads.values() for path in workload.inputs]
    hashes = {path: hash_input(path) for path in dict.fromkeys(paths)}
    if folder.has_plan():
        earlier = folder.read_plan()
        # More invocations only add runs after the last.
        extended = replace(earlier.study, invocations=max(earlier.study.invocations, study.invocations))
        changes = list(_differences(_identity(extended, earlier.input_hashes), _identity(study, hashes), ""))
        if changes:
            raise LabError(f"{folder.path} holds results of a different study, so use a new folder. "
                           f"What changed: {', '.join(changes[:5])}")
        plan = replace(earlier, study=study)
    else:
        heaps = {name: workload.min_heap_mb or minimum_heap(workload, study.reference, on_trial).mb
                 for name, workload in study.workloads.items() if workload.heap_factors}
        plan = Plan(study, jvms, hashes, heaps, uuid.uuid4().hex)
    folder.write_plan(plan)
    return plan


def _identity(study: Study, hashes: dict[str, str]) -> dict[str, Any]:
    identity = {key: value for key, value in asdict(study).items() if key not in _PRESENTATION}
    # Runs are numbered in the order of the file.
    return identity | {"order of tables": [*study.configs, *study.workloads]} | hashes


def _differences(old: Any, new: Any, where: str) -> Iterator[str]:
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old | new:
            yield from _differences(old.get(key), new.get(key), f"{where}.{key}" if where else key)
    elif old != new:
        yield where
