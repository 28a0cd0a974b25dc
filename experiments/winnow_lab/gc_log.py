"""Reads the unified GC log of HotSpot, with its default decorators."""
import re
from dataclasses import dataclass, field

from .results import Pause

_LINE = re.compile(r"\[(\d+[.,]\d+)s\](?:\[[^\]]*\])* (.*) (\d+[.,]\d+)ms$")
_PAUSE = re.compile(r"GC\((\d+)\) (?:[yYoO]: )?(Pause(?: [A-Za-z][\w-]*)*)")
_OCCUPANCY = re.compile(r"(\d+)M->(\d+)M\(\d+M\)")


@dataclass
class GcLog:
    """Times are the VM's uptime."""
    pauses: list[tuple[int, Pause]] = field(default_factory=list)  # each with the number of its collection
    stalls: list[tuple[float, float]] = field(default_factory=list)  # end and duration, which only ZGC logs


def parse_gc_log(text: str) -> GcLog:
    log = GcLog()
    for line in filter(None, map(_LINE.match, text.splitlines())):
        end_ms, message, duration_ms = _decimal(line[1]) * 1000, line[2], _decimal(line[3])
        if message.startswith("Allocation Stall"):
            log.stalls.append((end_ms, duration_ms))
        elif pause := _PAUSE.match(message):
            collection, kind = int(pause[1]), pause[2]
            if kind == "Pause Young":
                _drop_nested_full_pause(log, collection)
            occupancy = _OCCUPANCY.search(message)
            before, after = (int(occupancy[1]), int(occupancy[2])) if occupancy else (None, None)
            log.pauses.append((collection, Pause(end_ms, duration_ms, kind, before, after)))
    return log


def _drop_nested_full_pause(log: GcLog, young_collection: int) -> None:
    """CMS and Serial log a full collection that began inside a young one first, then count it in the young one."""
    if log.pauses and log.pauses[-1][1].kind == "Pause Full" and log.pauses[-1][0] > young_collection:
        log.pauses.pop()


def _decimal(text: str) -> float:
    """HotSpot writes the decimal point of the user's locale."""
    return float(text.replace(",", "."))
