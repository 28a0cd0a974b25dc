"""The checkout, and the builds and the JDK that the tests run. WINNOW_BUILD and WINNOW_WIDE_BUILD name other builds."""

import os
import shutil
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BUILD = Path(os.environ.get("WINNOW_BUILD", ROOT / "build")).resolve()
WIDE_BUILD = Path(os.environ.get("WINNOW_WIDE_BUILD", ROOT / "build-wide")).resolve()
HOTSPOT_HOME = (BUILD / "jdk/release").resolve().parent
WINNOW = BUILD / "bin/winnow"
# For tests that start from an empty environment: the compiler, CMake and the system's own commands.
TOOLS_PATH = ":".join([*(os.path.dirname(shutil.which(tool)) for tool in ("c++", "cmake")), "/usr/bin", "/bin"])
