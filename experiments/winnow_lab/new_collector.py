"""Writes the CMake project of a collector plug-in."""
import argparse
import re
from pathlib import Path

from .errors import LabError
from .installation import Installation

_TEMPLATE = Path(__file__).parent / "collector_template"
_CMAKE_TARGETS = ("all", "clean", "help", "install", "preinstall", "edit_cache", "rebuild_cache")


def new_collector(options: argparse.Namespace, installation: Installation) -> int:
    name = options.name
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_-]*", name):
        raise LabError(f"'{name}' is no name for a collector: use a letter, then letters, digits, - and _")
    if name in _CMAKE_TARGETS:
        raise LabError(f"CMake keeps the name '{name}' for itself")
    folder = Path(name)
    folder.mkdir()
    for template in _TEMPLATE.glob("*.in"):
        text = template.read_text(encoding="utf-8").replace("@name@", name)
        (folder / template.stem).write_text(text.replace("@package@", str(installation.cmake_package)), "utf-8")
    print(f"Wrote {name}/collector.cpp. Build, run and check it with:\n"
          f"  cmake -S {name} -B {name}/build && cmake --build {name}/build\n"
          f"  winnow -XX:GC={name}/build/lib{name}.so -jar app.jar\n"
          f"  winnow-lab check-collector {name}/build/lib{name}.so")
    return 0
