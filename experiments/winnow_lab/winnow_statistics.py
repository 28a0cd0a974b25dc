"""Reads Winnow's statistics file, which docs/formats.md describes."""
import json
from pathlib import Path
from typing import Any

from .errors import LabError
from .results import LARGE_PAUSE_MS, Pause, Result

_SCHEMA = 1
_MB = 1 << 20


def add_statistics(result: Result, file: Path, period_ns: tuple[int, int] | None) -> list[Pause]:
    """Adds the figures of the period, which is on the monotonic clock, or of the whole run. Returns its pauses."""
    statistics = json.loads(file.read_text(encoding="utf-8"))
    if statistics["schema"] != _SCHEMA:
        raise LabError(f"the VM wrote statistics of schema {statistics['schema']}, and this lab reads {_SCHEMA}")
    pauses = statistics.pop("pauses")
    result.statistics = statistics
    result.metrics["code_kb"] = statistics["memory"]["code_bytes"] / 1024
    start_ms = 0.0
    if period_ns:
        start_ms, end_ms = ((time - statistics["uptime_origin_ns"]) / 1e6 for time in period_ns)
        pauses = [pause for pause in pauses if start_ms <= pause["start_ms"] <= end_ms]
    is_parallel = statistics["options"]["ParallelGCThreads"] > 1
    if is_parallel and (large := [pause for pause in pauses if pause["work_ms"] >= LARGE_PAUSE_MS]):
        result.large_pauses = {"count": len(large)} | {
            key: round(sum(pause[key] for pause in large), 3) for key in ("work_ms", "serial_ms", "critical_path_ms")}
    # A program may print its period without marking it. Then only its pauses can be told from the warm-up's.
    if totals := statistics.get("measured") if period_ns else statistics:
        _add_totals(result, totals, is_parallel)
    return [Pause(round(pause["start_ms"] + pause["duration_ms"] - start_ms, 3), pause["duration_ms"],
                  f"Pause {pause['name'].split(' (')[0]}", round(pause["used_before_bytes"] / _MB, 2),
                  round(pause["used_after_bytes"] / _MB, 2)) for pause in pauses]


def _add_totals(result: Result, totals: dict[str, Any], is_parallel: bool) -> None:
    gc, cpu = totals["gc"], totals["cpu"]
    result.metrics |= {
        "stall_total_ms": gc["stall_total_ms"], "assist_total_ms": gc["assist_total_ms"],
        "measured_cpu_ms": cpu["process_ms"],
        "gc_cpu_ms": cpu["pause_ms"] + cpu["concurrent_ms"],
        "pause_cpu_ms": cpu["pause_ms"], "concurrent_cpu_ms": cpu["concurrent_ms"],
        "compiler_cpu_ms": cpu["compiler_ms"], "allocated_mb": gc["allocated_bytes"] / _MB}
    if gc.get("handshake_count"):
        result.metrics |= {name: gc[name] for name in ("handshake_p99_ms", "handshake_max_ms")}
    result.phases_ms = {name: phase["total_ms"] for name, phase in gc["phases"].items()}
    result.concurrent_phases_ms = {name: phase["work_ms"] for name, phase in gc["concurrent_phases"].items()}
    # With one worker nothing is shared out, so nothing shows what could be.
    if is_parallel:
        result.work_ms = {name: [phase["work_ms"], phase["critical_path_ms"]] for name, phase in gc["phases"].items()}
