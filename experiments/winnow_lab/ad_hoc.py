"""Turns the options of `compare` and `minheap` into the study that they stand for."""
import argparse
from pathlib import Path
from typing import Any

from .errors import LabError
from .installation import Installation
from .jvm import list_collectors
from .study import Study
from .study_file import C1_ONLY, parse_study

HOTSPOT_COLLECTORS = {"serial": "-XX:+UseSerialGC", "parallel": "-XX:+UseParallelGC", "g1": "-XX:+UseG1GC",
                      "shenandoah": "-XX:+UseShenandoahGC", "z": "-XX:+UseZGC"}


def comparison_study(options: argparse.Namespace, installation: Installation) -> Study:
    collectors = options.gc if options.gc or options.hotspot else list_collectors(installation.winnow_home)
    configs = _configs(collectors, options.hotspot)
    first, *others = configs or [None]
    settings = {"title": "Comparison", "invocations": options.invocations, "heap_mb": options.heap,
                "heap_factors": options.heap_factor, "configs": configs,
                "ratios": [{"config": name, "baselines": [first]} for name in others]}
    return _study(settings, options, installation)


def minimum_heap_study(options: argparse.Namespace, installation: Installation) -> Study:
    configs = _configs(options.gc, options.hotspot) or _configs([], ["g1"])
    return _study({"configs": configs}, options, installation)


def _configs(winnow: list[str], hotspot: list[str]) -> dict[str, Any]:
    """HotSpot runs under C1, so that it allocates about as fast as Winnow does."""
    return ({name: {"flags": [f"-XX:GC={name}"]} for name in winnow}
            | {f"hotspot-{name}": {"vm": "hotspot", "flags": [HOTSPOT_COLLECTORS[name], C1_ONLY]} for name in hotspot})


def _study(settings: dict[str, Any], options: argparse.Namespace, installation: Installation) -> Study:
    if bool(options.workloads) == bool(options.java_args):
        raise LabError("give either --workloads NAMES, or the arguments for java after --")
    if options.size and not options.workloads:
        raise LabError("--size applies only to --workloads")
    bundled: dict[str, Any] = {name: {} for name in options.workloads}
    workloads = bundled or {"program": {"java_args": options.java_args}}
    values = settings | {"workloads": workloads, "size": options.size, "timeout_s": options.timeout}
    given = {key: value for key, value in values.items() if value is not None}
    return parse_study(given, "the command line", Path.cwd(), installation)
