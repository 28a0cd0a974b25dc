"""The checkout, and the builds and the JDK that the tests run. WINNOW_BUILD and WINNOW_WIDE_BUILD name other builds."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BUILD = Path(os.environ.get("WINNOW_BUILD", ROOT / "build")).resolve()
WIDE_BUILD = Path(os.environ.get("WINNOW_WIDE_BUILD", ROOT / "build-wide")).resolve()
HOTSPOT_HOME = (BUILD / "jdk/release").resolve().parent
WINNOW = BUILD / "bin/winnow"
