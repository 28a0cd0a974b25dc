"""Reads and checks a study file. docs/lab.md describes the keys."""
import os
import re
import sys
import tomllib
from pathlib import Path
from typing import Any

from .errors import LabError
from .installation import Installation
from .jvm import absolute_flag
from .study import Config, SlurmSettings, Study
from .study_comparisons import parse_groups, parse_ratios
from .study_workloads import SHARED_KEYS, parse_workloads
from .toml_table import COUNT, COUNTS, TABLE, TEXT, TEXT_TABLE, TEXTS, Table

FORMAT = 1
C1_ONLY = "-XX:TieredStopAtLevel=1"

_STUDY_KEYS = ("format", "title", "invocations", "gc_threads", "flags", "reference", "configs", "workloads", "ratios",
               "comparisons", "groups", "slurm", *SHARED_KEYS)
_CONFIG_KEYS = ("vm", "java_home", "flags", "wrapper", "env")
_SLURM_KEYS = ("options", "python", "max_queued")


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError as error:
        raise LabError(f"{path} is not UTF-8 text: {error}") from error
    except tomllib.TOMLDecodeError as error:
        raise LabError(f"{path} is not valid TOML: {error}") from error


def parse_study(values: dict[str, Any], source: str, directory: Path, installation: Installation) -> Study:
    """`source` names the study in errors, and paths in it are relative to `directory`."""
    table = Table(source, values, _STUDY_KEYS)
    if table.get("format", COUNT, FORMAT) != FORMAT:
        table.fail(f"this winnow-lab reads only format {FORMAT}")
    configs = {
        name: _parse_config(name, table.child(f"configs.{name}", config, _CONFIG_KEYS), table, directory, installation)
        for name, config in table.get("configs", TABLE, {}).items()
    }
    workloads = parse_workloads(table, directory, installation)
    if not configs or not workloads:
        table.fail("a study needs at least one [configs.NAME] and one [workloads.NAME]")
    slurm = table.child("slurm", table.get("slurm", TABLE, {}), _SLURM_KEYS)
    study = Study(
        title=table.get("title", TEXT, Path(source).stem),
        invocations=table.get("invocations", COUNT, 5),
        gc_threads=table.get("gc_threads", COUNTS, []),
        reference=configs[table.choice("reference", configs)] if "reference" in table else _g1(installation),
        configs=configs,
        workloads=workloads,
        ratios=parse_ratios(table, configs),
        groups=parse_groups(table, workloads),
        slurm=SlurmSettings(slurm.get("options", TEXTS, []), slurm.get("python", TEXT, sys.executable),
                            slurm.get("max_queued", COUNT, 5000)))
    _refuse_overriding_flags(table, study)
    return study


def _g1(installation: Installation) -> Config:
    return Config("hotspot-g1", str(installation.hotspot_home), ["-XX:+UseG1GC", C1_ONLY], [], {})


def _parse_config(name: str, table: Table, study: Table, directory: Path, installation: Installation) -> Config:
    table.at_most_one("vm", "java_home")
    homes = {"winnow": installation.winnow_home, "hotspot": installation.hotspot_home}
    home = table.get("java_home", TEXT, str(homes[table.choice("vm", homes, "winnow")]))
    flags = study.get("flags", TEXTS, []) + table.get("flags", TEXTS, [])
    return Config(name, os.path.abspath(directory / os.path.expanduser(home)),
                  [absolute_flag(flag, directory) for flag in flags],
                  table.get("wrapper", TEXTS, []), table.get("env", TEXT_TABLE, {}))


def _refuse_overriding_flags(table: Table, study: Study) -> None:
    """A JVM takes the last of two settings, so one of them would be recorded but have no effect."""
    for config in study.configs.values():
        for workload in study.workloads.values():
            for flag in config.flags + workload.java_args:
                if (workload.heap_mb or workload.heap_factors) and re.match("-Xmx|-XX:MaxHeapSize=", flag):
                    table.fail(f"{flag} conflicts with the heap sizes given for '{workload.name}'")
                if study.gc_threads and flag.startswith("-XX:ParallelGCThreads="):
                    table.fail(f"{flag} conflicts with 'gc_threads'")
