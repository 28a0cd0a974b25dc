"""Rebuilds the report from an archive, and may measure its study again."""
import argparse
import getpass
import os
import subprocess
import sys
from dataclasses import asdict, replace
from pathlib import Path

from . import files
from .archive import SUFFIX, read_archive, unpack
from .catalog import read_catalog
from .commands import carry_out, read_results
from .errors import LabError, unknown
from .folder import ResultFolder
from .formatting import slug
from .installation import Installation
from .pack import source_folder
from .places import restore
from .plan import Plan
from .progress import say
from .study import Study, Workload
from .study_workloads import bundled_inputs
from .terminal import print_table
from .toml_table import TEXT_TABLE


def reproduce(options: argparse.Namespace, installation: Installation) -> int:
    # Only this command and `report` should pay for loading NumPy and Matplotlib.
    from .report.agreement import agreement_tables
    from .report.writer import as_markdown, write_report

    for_rerun = options.path, options.workloads, options.invocations, options.timeout, options.slurm
    if any(for_rerun) and not options.rerun:
        raise LabError("--path, --workloads, --invocations, --timeout and --slurm go with --rerun")
    manifest, members = read_archive(options.archive)
    places = manifest.get("places")
    if not isinstance(places, dict) or not TEXT_TABLE.accepts(places) or any(slug(name) != name for name in places):
        raise LabError(f"{options.archive} is damaged: its manifest has no valid list of places")
    out = (options.out or Path(options.archive.name.removesuffix(SUFFIX))).absolute()
    unpack(members, out)
    stored = read_results(out / "results")
    study = _study_here(stored.plan, _Paths(places, dict(options.path), out, installation),
                        options) if options.rerun else None
    print(write_report(stored, out / "results"))
    if study is None:
        return 0

    status = carry_out(study, ResultFolder(out / "rerun"), options.slurm)
    fresh = read_results(out / "rerun")
    tables = agreement_tables(stored, fresh)
    for table in tables:
        print_table(table.title, table.label_headings, table.figure_headings,
                    [[*labels, *map(str, cells)] for labels, cells in table.rows])
    files.replace_file(out / "agreement.md", "\n".join(f"## {table.title}\n\n{as_markdown(table)}" for table in tables))
    print(write_report(fresh, out / "rerun"), out / "agreement.md", sep="\n")
    return status


class _Paths:
    """What each of an archive's places is on this machine."""

    def __init__(self, places: dict[str, str], given: dict[str, Path], out: Path, installation: Installation) -> None:
        for name in given:
            if name not in places:
                raise LabError(f"--path: {unknown('name', name, places)}")
        self.places = places
        self._out = out
        self.installation = installation
        known = {"winnow": installation.winnow_home, "hotspot": installation.hotspot_home, "prefix": installation.build,
                 "workloads.jar": installation.workloads_jar, "study": Path.cwd(), "home": os.path.expanduser("~")}
        self._known = {name: str(path) for name, path in known.items()}
        self._known |= {name: str(path) if name == "user" else os.path.abspath(path) for name, path in given.items()}
        self.missing: dict[str, str] = {}

    def __call__(self, name: str) -> str:
        if name == "user":
            return self._known.get(name) or getpass.getuser()
        if name not in self._known and ".so" in name and (self._out / source_folder(name)).is_dir():
            self._known[name] = self._build_plugin(name)
        if name not in self._known:
            self.missing[name] = self.places[name]
        return self._known.get(name, "")

    def _build_plugin(self, name: str) -> str:
        say(f"Building {name}.")
        source, build = self._out / source_folder(name), self._out / "plug-ins" / name.removesuffix(".so")
        for arguments in (["-S", str(source), "-B", str(build), f"-DWinnow_DIR={self.installation.cmake_package}"],
                          ["--build", str(build)]):
            done = subprocess.run(["cmake", *arguments], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True,
                                  errors="replace")
            if done.returncode != 0:
                raise LabError(f"{name} does not build. Build it yourself and give --path {name}=FILE.\n{done.stdout}")
        for library in build.rglob("*.so"):
            if name.startswith(slug(library.name)):
                return str(library)
        raise LabError(f"{source} built no {name}: give --path {name}=FILE")


def _study_here(plan: Plan, paths: _Paths, options: argparse.Namespace) -> Study:
    """It keeps the stored heap sizes, so no minimum heap is searched for and the reference never runs."""
    study = plan.study.with_only(options.workloads or list(plan.study.workloads)).with_timeout(options.timeout)
    study = replace(study, invocations=options.invocations or study.invocations,
                    reference=next(iter(study.configs.values())), slurm=replace(study.slurm, python=sys.executable),
                    workloads={name: replace(workload, min_heap_mb=plan.min_heap_mb.get(name),
                                             inputs=_inputs(workload, paths.installation))
                               for name, workload in study.workloads.items()})
    here = Study.from_json(restore(asdict(study), paths.places, paths))
    if paths.missing:
        raise LabError("a rerun needs to know where these are on this machine:" + "".join(
            f"\n  --path {name}=PATH  for {meaning}" for name, meaning in paths.missing.items()))
    for name, workload in here.workloads.items():
        for path, stored in zip(workload.inputs, study.workloads[name].inputs):
            if not os.path.exists(path):
                raise LabError(f"'{name}' needs {stored}, and {path} does not exist"
                               + (". --path NAME=PATH says what <NAME> stands for" if path != stored else ""))
    return here


def _inputs(workload: Workload, installation: Installation) -> list[str]:
    """An installation may keep the applications' jars elsewhere."""
    if not workload.bundled:
        return workload.inputs
    catalog, name = read_catalog(installation.workloads_jar), workload.java_args[-1]
    if name not in catalog:
        raise LabError(f"this Winnow has no workload '{name}': build the one in the archive, or use --workloads")
    return bundled_inputs(catalog[name], installation.workloads_jar)
