"""The matrix of collectors and tiers, and running a Java program in one of its cells."""

import functools
import hashlib
import json
import os
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from trees import BUILD, HOTSPOT_HOME, ROOT, WIDE_BUILD

TIERS = {"int": "-Xint", "mixed": "-Xmixed", "comp": "-Xcomp"}
ENVIRONMENT = {"PATH": os.environ["PATH"], "LC_ALL": "C.UTF-8"}
TIMEOUT_S = 900


def run(*command: str | Path) -> subprocess.CompletedProcess[str]:
    """Runs it in a folder of its own, and with none of the variables that give a JVM options."""
    with tempfile.TemporaryDirectory() as folder:
        return subprocess.run(
            command,
            cwd=folder,
            env=ENVIRONMENT,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="backslashreplace",
            timeout=TIMEOUT_S,
            check=False,
        )


@functools.cache
def launcher(build: Path) -> Path:
    """A misplaced launcher would run HotSpot without a word, and then every comparison would pass."""
    path = build / "bin/winnow"
    assert "Winnow" in run(path, "-version").stderr
    return path


@functools.cache
def collectors() -> list[str]:
    """Those that collect."""
    listing = run(launcher(BUILD), "-XX:GC=help").stdout
    names = [line.split()[0] for line in listing.splitlines() if line.startswith("  ")]
    assert "scramble" in names, listing
    return [name for name in names if name != "none"]


@functools.cache
def compiled(name: str, sources: tuple[Path, ...], *options: str) -> Path:
    """A folder of their classes, made in one run of javac and kept until one of them changes."""
    folder = BUILD / "tests" / name
    digest = hashlib.sha256(b"".join(source.read_bytes() for source in sources) + str(options).encode())
    stamp = folder / digest.hexdigest()
    if not stamp.exists():
        shutil.rmtree(folder, ignore_errors=True)
        result = run(HOTSPOT_HOME / "bin/javac", "-J-XX:TieredStopAtLevel=1", *options, "-d", folder, *sources)
        assert result.returncode == 0, result.stderr
        stamp.touch()
    return folder


def collector_programs(*more: Path) -> list[str]:
    """The options that find the programs in collectors/programs."""
    sources = (*sorted(Path(__file__).parent.glob("collectors/programs/*.java")),
               ROOT / "experiments/workloads/src/winnow/Measurement.java")
    class_path = ":".join(map(str, [compiled("collector-classes", sources), *more]))
    return [f"-Djava.library.path={BUILD / 'tests/java'}", "-cp", class_path]


@dataclass(frozen=True)
class Outcome:
    status: int
    stdout: str
    stderr: str
    collections: int
    command: str

    def __str__(self) -> str:
        return f"{self.command}\nexit status {self.status}\n{self.stderr[-8000:]}"


@dataclass(frozen=True)
class Cell:
    collector: str
    tier: str
    wide: bool = False

    def __str__(self) -> str:
        return f"{self.collector}-{self.tier}" + ("-wide" if self.wide else "")

    def run(self, stress: str, *arguments: str | Path) -> Outcome:
        """Runs Winnow with the heap verifier on, collecting after every `stress` bytes."""
        java = launcher(WIDE_BUILD if self.wide else BUILD)
        flags = [f"-XX:GC={self.collector}", TIERS[self.tier], f"-XX:GCStress={stress}", "-XX:+VerifyHeap"]
        with tempfile.NamedTemporaryFile() as statistics:
            result = run(java, *flags, f"-XX:StatsFile={statistics.name}", *arguments)
            text = Path(statistics.name).read_text()
        command = " ".join(map(str, [java, *flags, *arguments]))
        collections = sum(cycle["count"] for cycle in json.loads(text)["gc"]["cycles"].values()) if text else 0
        return Outcome(result.returncode, result.stdout, result.stderr, collections, command)


def matrix() -> list[Cell]:
    return [Cell(collector, tier) for collector in collectors() for tier in TIERS]


def slice_of_matrix(number: int, tiers: list[str]) -> list[Cell]:
    """One collector for each tier. The choice differs from one test to the next."""
    return [Cell(collectors()[(number + step) % len(collectors())], tier) for step, tier in enumerate(tiers)]
