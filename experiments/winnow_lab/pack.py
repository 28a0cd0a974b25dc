"""Packs a study's results into one archive that can be published. docs/reproducing.md describes it."""
import argparse
import json
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from . import files
from .archive import SUFFIX, Member, Members, write_archive
from .commands import read_results
from .errors import LabError, unknown
from .folder import ResultFolder
from .installation import Installation
from .places import Hider, Place, find_places, own_names
from .plan import Plan
from .progress import say
from .results import Result, to_csv
from .sources import folder_source, plugin_source, winnow_source
from .study import SlurmSettings
from .version import VERSION

_INSTRUCTIONS = Path(__file__).with_name("archive_readme.md")


def pack(options: argparse.Namespace, installation: Installation) -> int:
    folder = ResultFolder(options.folder)
    data = read_results(folder.path).whole_invocations()
    plan, results = data.plan, data.results
    if not results:
        raise LabError(f"{folder.path} holds no results yet")
    if len(results) < len(plan.runs):
        say(f"Only {len(results)} of the study's {len(plan.runs)} runs are done.")
    if options.brief:
        results = [replace(result, statistics={}, pauses=result.pauses if result.run.point in data.focus else [])
                   for result in results]
    places = find_places(plan, installation)
    hider = Hider(places, own_names(folder.path), plan)
    members = _results(plan, results, hider)
    meanings = {name: hider.paths(place.meaning) for name, place in places.items()} | {"user": "the user's name"}
    used = {name: meaning for name, meaning in meanings.items()
            if json.dumps(f"<{name}>")[1:-1].encode() in members["results/plan.json"].content}
    if not options.no_source:
        members |= _sources(plan, places, dict(options.source), hider, installation)
    instructions = _INSTRUCTIONS.read_text(encoding="utf-8").format(
        title=hider.paths(plan.study.title), runs=len(results), version=VERSION,
        places="".join(f"| `{name}` | {meaning} |\n" for name, meaning in used.items()))
    archive = options.out or Path(f"{folder.path.resolve()}{SUFFIX}")
    write_archive(archive, {"winnow_lab": VERSION, "brief": options.brief, "places": used},
                  {"README.md": Member(instructions.encode()), **members})
    print(archive)
    return 0


def source_folder(place: str) -> str:
    """Where an archive keeps the source of Winnow or of a plug-in."""
    return f"source/{place.removesuffix('.so')}"


def _results(plan: Plan, results: list[Result], hider: Hider) -> Members:
    """A result folder. Options for sbatch name accounts and mailboxes, and suit only one cluster."""
    study = replace(plan.study, slurm=SlurmSettings([], "python3", plan.study.slurm.max_queued))
    hosts = {host: f"host-{number}" for number, host in
             enumerate(dict.fromkeys(result.machine["host"] for result in results), start=1)}
    published = [_publishable(result, hosts[result.machine["host"]], hider) for result in results]
    # Runs that are alike compress best side by side.
    by_likeness = sorted(published, key=lambda result: (result.run.config, result.run.point.label()))
    texts = {"plan.json": files.encode(hider.everything(asdict(replace(plan, study=study))), indent=1),
             "results.csv": to_csv(published), "runs/000000.json": files.encode(by_likeness)}
    return {f"results/{name}": Member(text.encode(errors="surrogateescape")) for name, text in texts.items()}


def _publishable(result: Result, host: str, hider: Hider) -> Result:
    """A failed program's output may show the environment, and the statistics file's own path shows TMPDIR."""
    fields: dict[str, Any] = hider.everything(vars(result) | {"output": "", "pauses": []})
    fields["machine"]["host"] = host
    fields["statistics"].get("options", {}).pop("StatsFile", None)
    return replace(Result.from_json(fields), pauses=result.pauses)


def _sources(plan: Plan, places: dict[str, Place], given: dict[str, Path], hider: Hider,
             installation: Installation) -> Members:
    built = {name: place.path for name, place in places.items() if place.built_from_source}
    for name in given:
        if name not in built:
            raise LabError(f"--source: {unknown('name', name, built)}")
    members: Members = {}
    for name, path in built.items():
        is_plugin = path in plan.input_hashes
        try:
            source = (folder_source(given[name]) if name in given else plugin_source(plan, path) if is_plugin
                      else winnow_source(plan, path, installation))
        except LabError as error:
            raise LabError(f"the source of {path} is not known: {error}. "
                           f"Give it with --source {name}=DIR, or pack with --no-source") from error
        for file, member in source.items():
            # new-collector writes the path of this Winnow into a plug-in's project.
            members[f"{source_folder(name)}/{file}"] = _without_paths(member, hider) if is_plugin else member
    return members


def _without_paths(member: Member, hider: Hider) -> Member:
    text = hider.paths(member.content.decode(errors="surrogateescape"))
    return replace(member, content=text.encode(errors="surrogateescape"))
