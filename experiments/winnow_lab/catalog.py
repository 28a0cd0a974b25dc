"""The bundled workloads, as the two tables in workloads.jar describe them."""
import re
import zipfile
from dataclasses import dataclass
from pathlib import Path

from .errors import LabError

SIZES = ("small", "default", "large")


@dataclass(frozen=True)
class Bundled:
    scalable: bool
    threaded: bool
    serves_requests: bool
    jars: list[str]
    min_heap_mb: dict[str, int]  # by size, where recorded


def read_catalog(jar: Path) -> dict[str, Bundled]:
    if not jar.is_file():
        raise LabError(f"{jar} is missing: run scripts/build")
    with zipfile.ZipFile(jar) as archive:
        entries, records = _rows(archive, "catalog.txt"), _rows(archive, "recorded.txt")
    return {
        name: Bundled(group == "gc", threads != "-", requests == "yes", jars,
                      {size: int(heap) for owner, size, _, heap in records if owner == name and heap != "-"})
        for name, group, _, threads, requests, *jars in entries
    }


def _rows(archive: zipfile.ZipFile, table: str) -> list[list[str]]:
    text = archive.read(f"winnow/workloads/{table}").decode()
    return [row.split() for row in re.split(r"\n(?! )", text) if row.strip() and not row.startswith("#")]
