"""Running Winnow and HotSpot."""

import os
import subprocess
from pathlib import Path

from trees import BUILD, HOTSPOT_HOME

JAVA_HOME = BUILD / "jdk"
HOTSPOT = HOTSPOT_HOME / "bin/java"
NATIVE = BUILD / "tests/launcher"
ENVIRONMENT = {"PATH": os.environ["PATH"], "LC_ALL": "C.UTF-8"}


def run(*command: str | Path, cwd: Path | None = None, **variables: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        command, cwd=cwd, env=ENVIRONMENT | variables, capture_output=True, encoding="utf-8", timeout=120, check=False
    )


def output(*command: str | Path, cwd: Path | None = None, **variables: str) -> list[str]:
    """The lines that a command prints. It has to succeed."""
    result = run(*command, cwd=cwd, **variables)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout.splitlines()
