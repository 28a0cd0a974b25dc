"""The [workloads] tables of a study file."""
import os
from dataclasses import replace
from pathlib import Path

from .catalog import SIZES, Bundled, read_catalog
from .errors import unknown
from .installation import Installation
from .study import THREADS_PLACEHOLDER, Workload
from .toml_table import BOOLEAN, COUNT, COUNTS, NUMBER, NUMBERS, TABLE, TEXT, TEXTS, Table

# At the top of a study, these set the default for the workloads to which they apply.
SHARED_KEYS = ("heap_mb", "heap_factors", "timeout_s", "threads", "size", "iterations", "scale", "latency")

_BUNDLED_ONLY_KEYS = ("bundled", "size", "iterations", "scale", "latency", "rate", "requests")
_PROGRAM_KEYS = ("jar", "main", "java_args")
_KEYS = (*SHARED_KEYS, *_PROGRAM_KEYS, "bundled", "rate", "requests", "classpath", "args", "flags", "min_heap_mb")
_PATH_OPTIONS = ("-jar", "-cp", "-classpath", "--class-path")


def parse_workloads(study: Table, directory: Path, installation: Installation) -> dict[str, Workload]:
    study.at_most_one("heap_mb", "heap_factors")
    catalog = read_catalog(installation.workloads_jar)
    workloads = {}
    for name, values in study.get("workloads", TABLE, {}).items():
        table = study.child(f"workloads.{name}", values, _KEYS)
        workload = _common(name, table, study, directory)
        if any(key in table for key in _PROGRAM_KEYS):
            workloads[name] = _own_program(workload, table)
        else:
            workloads[name] = _bundled(workload, table, study, catalog, installation.workloads_jar)
    return workloads


def _common(name: str, table: Table, study: Table, directory: Path) -> Workload:
    table.at_most_one("heap_mb", "heap_factors")
    heaps = table if "heap_mb" in table or "heap_factors" in table else study
    return Workload(
        name=name, java_args=table.get("flags", TEXTS, []), directory=str(directory), inputs=[], bundled=False,
        iterations=1, threads=table.get("threads", COUNTS, study.get("threads", COUNTS, [])),
        heap_mb=heaps.get("heap_mb", COUNTS, []), heap_factors=heaps.get("heap_factors", NUMBERS, []),
        min_heap_mb=table.optional("min_heap_mb", COUNT),
        timeout_s=table.get("timeout_s", NUMBER, study.get("timeout_s", NUMBER, 600)))


def _bundled(workload: Workload, table: Table, study: Table, catalog: dict[str, Bundled], jar: Path) -> Workload:
    for key in ("classpath", "args"):
        table.refuse(key, "a program of your own needs 'main' or 'jar'")
    name = table.get("bundled", TEXT, workload.name)
    if name not in catalog:
        table.fail(unknown("bundled workload", name, catalog) + " (a program of your own needs 'main' or 'jar')")
    entry = catalog[name]
    applies = {"threads": entry.threaded, "scale": entry.scalable,
               **dict.fromkeys(("latency", "rate", "requests"), entry.serves_requests)}
    for key in applies:
        if not applies[key]:
            table.refuse(key, f"{name} has no such setting")

    size = table.choice("size", SIZES, study.choice("size", SIZES, "default"))
    iterations = table.get("iterations", COUNT, study.get("iterations", COUNT, 1))
    scale = table.get("scale", COUNT, study.get("scale", COUNT, 1)) if entry.scalable else 1
    threads = workload.threads if entry.threaded else []
    options = ["-n", str(iterations), "-s", size]
    if scale != 1:
        options += ["--scale", str(scale)]
    if threads:
        options += ["-t", THREADS_PLACEHOLDER]
    if entry.serves_requests and table.get("latency", BOOLEAN, study.get("latency", BOOLEAN, False)):
        options.append("--latency")
    for key in ("rate", "requests"):
        if key in table:
            options += [f"--{key}", str(table.require(key, COUNT))]
    # The records describe the workload as it comes, and the default reference.
    recorded = None if scale != 1 or threads or "reference" in study else entry.min_heap_mb.get(size)
    return replace(workload, java_args=[*workload.java_args, "-jar", str(jar), *options, name], bundled=True,
                   inputs=bundled_inputs(entry, jar), iterations=iterations, threads=threads,
                   min_heap_mb=workload.min_heap_mb or recorded)


def bundled_inputs(entry: Bundled, workloads_jar: Path) -> list[str]:
    return [str(workloads_jar), *(_application_jar(path, workloads_jar) for path in entry.jars)]


def _application_jar(path: str, workloads_jar: Path) -> str:
    """The tarball carries its own copies, which the harness prefers."""
    carried = workloads_jar.parent / "applications" / Path(path).name
    return str(carried) if carried.exists() else path


def _own_program(workload: Workload, table: Table) -> Workload:
    table.at_most_one(*_PROGRAM_KEYS)
    for key in _BUNDLED_ONLY_KEYS:
        table.refuse(key, "it is for bundled workloads; pass your program its options in 'args'")
    if "main" in table:
        classpath = table.require("classpath", TEXTS)
        launch = ["-cp", os.pathsep.join(classpath), table.require("main", TEXT)]
    else:
        table.refuse("classpath", "it goes with 'main'")
        launch = ["-jar", table.require("jar", TEXT)] if "jar" in table else table.require("java_args", TEXTS)
    java_args = workload.java_args + launch + table.get("args", TEXTS, [])

    threaded = any(THREADS_PLACEHOLDER in argument for argument in java_args)
    if not threaded:
        table.refuse("threads", f"no argument contains {THREADS_PLACEHOLDER}")
    elif not workload.threads:
        table.fail(f"an argument contains {THREADS_PLACEHOLDER}, but 'threads' is missing")
    inputs = _class_path(launch, Path(workload.directory))
    for path in inputs:
        if not os.path.exists(path):
            table.fail(f"{path} does not exist")
    return replace(workload, java_args=java_args, inputs=inputs, threads=workload.threads if threaded else [])


def _class_path(launch: list[str], directory: Path) -> list[str]:
    """The jars and folders that the first class-path option names. A final * stands for a folder's jars."""
    for option, value in zip(launch, launch[1:]):
        if option in _PATH_OPTIONS:
            entries = [value] if option == "-jar" else value.split(os.pathsep)
            return [os.path.abspath(directory / entry.removesuffix("*")) for entry in entries]
    return []
