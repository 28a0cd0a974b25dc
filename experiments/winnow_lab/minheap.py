"""Finds the least heap in which a workload runs, and remembers it."""
import hashlib
import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from . import files
from .errors import LabError
from .jvm import probe
from .measure import measure
from .provenance import hash_input, physical_memory_mb
from .results import Point, Result, Run
from .study import Config, Workload
from .supervisor import Supervisor

_FIRST_TRY_MB = 64
_PRECISION = 0.03
# Just above its minimum, a collector may thrash for hours. It gets this multiple of the first passing run's time.
_SLOWDOWN_LIMIT = 10
_LEAST_TIMEOUT_S = 10


@dataclass(frozen=True)
class MinimumHeap:
    mb: int
    below: str | None  # the outcome in the largest heap that was too small, so that a time-out is not taken for oom


def minimum_heap(workload: Workload, config: Config, on_result: Callable[[Result], None]) -> MinimumHeap:
    jvm = probe(config)
    threads = max(workload.threads, default=None)
    identity = [config.flags, config.wrapper, config.env, workload.java_args, workload.directory, threads,
                workload.timeout_s, [hash_input(path) for path in jvm.binaries + workload.inputs]]
    cache = _cache_folder() / f"{hashlib.sha256(files.encode(identity).encode()).hexdigest()}.json"
    if cache.exists():
        return files.decode_file(cache, lambda fields: MinimumHeap(**fields))

    with Supervisor() as supervisor:
        def attempt(heap_mb: int, timeout_s: float) -> Result:
            run = Run(0, Point(workload.name, heap_mb, threads=threads), config.name, 1)
            result = measure(supervisor, run, replace(workload, timeout_s=timeout_s), config, jvm)
            on_result(result)
            return result

        found = search(attempt, workload.timeout_s, physical_memory_mb())
    cache.parent.mkdir(parents=True, exist_ok=True)
    files.replace_file(cache, files.encode(found))
    return found


def search(attempt: Callable[[int, float], Result], timeout_s: float, limit_mb: int) -> MinimumHeap:
    """Doubles the heap until the workload passes, then bisects."""
    too_small, below, enough = 0, None, _FIRST_TRY_MB
    while not (result := attempt(enough, timeout_s)).ok:
        if result.outcome not in ("oom", "timeout") or 2 * enough > limit_mb:
            raise LabError(f"found no heap that is large enough: {result.run}: {result.outcome}\n{result.output}")
        too_small, below, enough = enough, result.outcome, 2 * enough
    timeout_s = min(timeout_s, max(_LEAST_TIMEOUT_S, _SLOWDOWN_LIMIT * result.metrics["wall_ms"] / 1000))
    while enough - too_small > max(1, _PRECISION * enough):
        middle = (too_small + enough) // 2
        result = attempt(middle, timeout_s)
        if result.ok:
            enough = middle
        else:
            too_small, below = middle, result.outcome
    return MinimumHeap(enough, below)


def _cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "winnow", "minheap")
