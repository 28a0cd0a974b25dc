"""Finds the source from which a study's Winnow, or a plug-in, was built."""
import io
import os
import re
import subprocess
import tarfile
from pathlib import Path

from .archive import Member, Members, read_member
from .errors import LabError
from .installation import Installation
from .jvm import describe_checkout
from .plan import Plan
from .provenance import hash_input

# Of the files that git does not track, only these are taken: a checkout may also hold notes and results.
_UNTRACKED_SOURCE = re.compile(r"\.(c|cc|cpp|h|hpp|inc|S|cmake|java)$|(^|/)CMakeLists\.txt$")
# A folder with one of these holds a build or results.
_OUTPUT_MARKS = ("CMakeCache.txt", "plan.json")


def winnow_source(plan: Plan, home: str, installation: Installation) -> Members:
    config = next(config for config in plan.study.configs.values() if config.java_home == home)
    jvm = plan.jvms[config.name]
    binaries = [path for path in jvm.binaries if path.startswith(home + "/")]
    if installation.source_archive.is_file() and all(
            _has_hash(installation.winnow_home / os.path.relpath(path, home), plan.input_hashes[path])
            for path in binaries):
        with tarfile.open(installation.source_archive) as tar:
            return _without_top_folder(_files_of(tar))
    project = _project_of(Path(home))
    unchanged = all(_has_hash(Path(path), plan.input_hashes[path]) for path in binaries)
    moved_on = not unchanged or describe_checkout(project) != jvm.commit
    if moved_on and jvm.commit and (committed := _git(project, "archive", "--end-of-options", jvm.commit)):
        with tarfile.open(fileobj=io.BytesIO(committed)) as tar:
            return _files_of(tar)
    if not unchanged:
        raise LabError("it has been rebuilt since the study, and no commit holds what it was built from")
    return folder_source(project)


def plugin_source(plan: Plan, library: str) -> Members:
    if not _has_hash(Path(library), plan.input_hashes[library]):
        raise LabError("it has been rebuilt or removed since the study")
    return folder_source(_project_of(Path(library)))


def folder_source(project: Path) -> Members:
    if not (project / "CMakeLists.txt").is_file():
        raise LabError(f"{project} has no CMakeLists.txt")
    present = _walk(project)
    if tracked := _git_names(project, "--cached"):
        untracked = _git_names(project, "--others", "--exclude-standard") & present
        names = tracked | set(filter(_UNTRACKED_SOURCE.search, untracked))
    else:
        names = {name for name in present if b"\0" not in (project / name).read_bytes()}
    return {name: Member(file.read_bytes(), os.access(file, os.X_OK)) for name in sorted(names)
            if (file := project / name).is_file() and not file.is_symlink()}


def _walk(project: Path) -> set[str]:
    names = set()
    for folder, subfolders, files in os.walk(project):
        subfolders[:] = [name for name in subfolders if not name.startswith(".") and name != "CMakeFiles"
                         and not any(Path(folder, name, mark).exists() for mark in _OUTPUT_MARKS)]
        names |= {os.path.relpath(Path(folder, name), project) for name in files
                  if not name.startswith(".") and name not in _OUTPUT_MARKS and Path(folder, name).is_file()}
    return names


def _project_of(product: Path) -> Path:
    for folder in product.parents:
        cache = folder / "CMakeCache.txt"
        if cache.is_file() and (home := re.search(rb"^CMAKE_HOME_DIRECTORY:\w+=(.*)$", cache.read_bytes(), re.M)):
            return Path(os.fsdecode(home[1]))
    raise LabError("it is in no build folder of CMake")


def _has_hash(file: Path, expected: str) -> bool:
    return file.is_file() and hash_input(str(file)) == expected


def _git(project: Path, *arguments: str) -> bytes:
    """Nothing if the project is not in git, or git has no answer."""
    if not any((folder / ".git").exists() for folder in (project, *project.parents)):
        return b""
    answer = subprocess.run(["git", *arguments], cwd=project, capture_output=True)
    return answer.stdout if answer.returncode == 0 else b""


def _git_names(project: Path, *options: str) -> set[str]:
    return {os.fsdecode(name) for name in _git(project, "ls-files", "-z", *options).split(b"\0") if name}


def _files_of(tar: tarfile.TarFile) -> Members:
    return {os.path.normpath(header.name): read_member(tar, header) for header in tar if header.isfile()}


def _without_top_folder(members: Members) -> Members:
    top = os.path.commonpath(list(members)) or "."
    return {os.path.relpath(name, top): member for name, member in members.items()}
