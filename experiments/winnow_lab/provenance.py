"""Records what was measured and where. Nothing here reads the environment, which may hold secrets."""
import functools
import hashlib
import os
import platform
import re
import time
from pathlib import Path
from typing import Any

from .errors import LabError


def hash_input(path: str) -> str:
    """The SHA-256 of a file, or of the class files and jars below a folder."""
    root = Path(path)
    if root.is_dir():
        members = sorted(member for member in root.rglob("*") if member.suffix in (".class", ".jar"))
        listing = "".join(f"{member.relative_to(root)} {hash_input(str(member))}\n" for member in members)
        return hashlib.sha256(os.fsencode(listing)).hexdigest()
    digest = hashlib.sha256()
    with root.open("rb") as file:
        while chunk := file.read(1 << 20):
            digest.update(chunk)
    return digest.hexdigest()


class InputGuard:
    """Notices a VM or a jar that is rebuilt in mid-study, or that differs on a compute node."""

    def __init__(self, hashes: dict[str, str]) -> None:
        self._hashes = hashes
        self._checked_at: dict[str, int] = {}

    def check(self) -> None:
        for path, expected in self._hashes.items():
            changed_at = os.stat(path).st_ctime_ns
            if self._checked_at.get(path) != changed_at and hash_input(path) != expected:
                raise LabError(f"{path} has changed since the study began: restore it, or use a new folder")
            self._checked_at[path] = changed_at


def describe_machine() -> dict[str, Any]:
    return _hardware() | {"load": round(os.getloadavg()[0], 2),
                          "time": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())}


@functools.cache
def _hardware() -> dict[str, Any]:
    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    governor = Path("/sys/devices/system/cpu/cpu0/cpufreq/scaling_governor")
    return {
        "host": platform.node(),
        "cpu": model[1] if model else platform.machine(),
        "cpus": len(os.sched_getaffinity(0)),
        "memory_mb": physical_memory_mb(),
        "kernel": platform.release(),
        "governor": governor.read_text().strip() if governor.exists() else None,
    }


def physical_memory_mb() -> int:
    return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") >> 20
