"""Finds out what JVM a configuration starts, and how to make it report its pauses."""
import os
import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from .errors import LabError
from .installation import PACKAGE_PARENT
from .study import Config

_PROBE_TIMEOUT_S = 120


@dataclass(frozen=True)
class Jvm:
    kind: str  # winnow, hotspot (9 or later, with unified logging) or other
    version: str
    binaries: list[str]
    effective_flags: list[str]  # HotSpot's; Winnow reports its own with each run
    commit: str | None

    @property
    def release(self) -> str:
        """Such as "17.0.15", or nothing."""
        return quoted[1] if (quoted := re.search(r'version "([^"]*)"', self.version)) else ""

    def telemetry_flags(self, log: Path, statistics: Path) -> list[str]:
        if self.kind == "winnow":
            return [f"-XX:StatsFile={statistics}"]
        if self.kind == "hotspot":
            tags = "gc,gc+phases" if "-XX:+UseZGC" in self.effective_flags else "gc"
            # By default HotSpot rotates a long log, which would drop its first pauses.
            return [f"-Xlog:{tags}:file={log}::filecount=0"]
        return []


def plugin_of(flag: str) -> str | None:
    """The path in -XX:GC=PATH."""
    choice = flag.removeprefix("-XX:GC=")
    return choice if choice != flag and ("/" in choice or choice.endswith(".so")) else None


def absolute_flag(flag: str, directory: Path) -> str:
    plugin = plugin_of(flag)
    return f"-XX:GC={os.path.abspath(directory / os.path.expanduser(plugin))}" if plugin else flag


def probe(config: Config) -> Jvm:
    """Starts the JVM with its flags, so that a bad flag is found before anything is measured."""
    output = _ask(config, "-version")
    version = "\n".join(re.findall(r"^.*(?:version \"|Runtime Environment| VM (?!warning)).*$", output, re.MULTILINE))
    binaries = [config.java, *map(str, sorted(Path(config.java_home).glob("lib/*/libjvm.so")))]
    if "Winnow" in version:
        binaries += filter(None, map(plugin_of, config.flags))
        return Jvm("winnow", version, binaries, [], describe_checkout(PACKAGE_PARENT.parent))
    if re.search("(Server|Client|Zero) VM", version) and 'version "1.' not in version:
        flags = re.findall(r"-XX:\S+", _ask(config, "-XX:+PrintCommandLineFlags", "-version"))
        return Jvm("hotspot", version, binaries, flags, None)
    return Jvm("other", version, binaries, [], None)


def list_collectors(winnow_home: Path) -> list[str]:
    """Winnow's collectors, without those that do not collect or exist only for tests."""
    listing = _ask(Config("winnow", str(winnow_home), [], [], {}), "-XX:GC=help", "-version")
    return [name for name, summary in re.findall(r"^ +(\S+) +(.*)$", listing, re.MULTILINE)
            if name != "none" and not re.search(r"\btest", summary, re.IGNORECASE)]


def _ask(config: Config, *arguments: str) -> str:
    """The wrapper is left out: it may exist only on compute nodes."""
    if not os.access(config.java, os.X_OK):
        raise LabError(f"configuration '{config.name}': there is no JVM at {config.java}")
    try:
        answer = subprocess.run([config.java, *config.flags, *arguments], env=os.environ | config.env,
                                stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                                text=True, errors="replace", timeout=_PROBE_TIMEOUT_S)
    except subprocess.TimeoutExpired as error:
        raise LabError(f"configuration '{config.name}' did not start in {_PROBE_TIMEOUT_S} s") from error
    if answer.returncode != 0:
        raise LabError(f"configuration '{config.name}' does not start:\n{answer.stdout.strip()}")
    return answer.stdout


def describe_checkout(checkout: Path) -> str | None:
    if not (checkout / ".git").exists() or not shutil.which("git"):
        return None
    described = subprocess.run(["git", "--no-optional-locks", "describe", "--always", "--dirty", "--abbrev=40"],
                               cwd=checkout, capture_output=True, text=True)
    return described.stdout.strip() or None
