"""In an archive, names such as <jdk-25> stand for the paths of the machine that ran the study, and for its user."""
import contextlib
import os
import pwd
import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .formatting import slug
from .installation import Installation
from .jvm import plugin_of
from .plan import Plan

# The fields of a study, and of a result, that are handed to a process.
_LAUNCH_FIELDS = ("java_home", "flags", "wrapper", "env", "java_args", "directory", "inputs", "command")
_SYSTEM_FOLDERS = ("/usr/share/", "/usr/lib/")
_ANY_HOME = r"/home/[^/\s:,\"']+"
_PLACE = re.compile(r"<([\w.+-]+)>")


@dataclass(frozen=True)
class Place:
    path: str
    meaning: str
    built_from_source: bool = False


def find_places(plan: Plan, installation: Installation) -> dict[str, Place]:
    places: dict[str, Place] = {}

    def add(name: str, place: Place) -> None:
        if all(place.path != known.path for known in places.values()):
            name = slug(name)
            places[f"{name}-{len(places)}" if name in places else name] = place

    configs = sorted(plan.study.configs.values(), key=lambda config: config.java_home != str(installation.winnow_home))
    for config in configs:
        if plan.jvms[config.name].kind == "winnow":
            add("winnow", Place(config.java_home, "Winnow's JDK folder", built_from_source=True))
            for path in filter(None, map(plugin_of, config.flags)):
                add(Path(path).name, Place(path, "a collector plug-in", built_from_source=True))
    add("hotspot", Place(str(installation.hotspot_home), "the OpenJDK 17 whose class library Winnow uses"))
    for config in configs:
        release = plan.jvms[config.name].release
        add(f"jdk-{release.partition('.')[0]}" if release else "jdk",
            Place(config.java_home, f"the JDK of {config.name}" + f", version {release}" * bool(release)))
    add("hotspot", Place(plan.study.reference.java_home, "the JDK on which minimum heaps were found"))
    for workload in plan.study.workloads.values():
        add("study", Place(os.path.abspath(workload.directory), "the folder of the study file"))
        if workload.bundled:
            add("workloads.jar", Place(workload.inputs[0], "the bundled workloads"))
            continue
        for path in workload.inputs:
            if not path.startswith((*_SYSTEM_FOLDERS, places["study"].path + "/")):
                add(Path(path).name, Place(path, f"an input of {workload.name}"))
    add("prefix", Place(str(installation.build), "the folder in which Winnow is built or installed"))
    add("home", Place(os.path.expanduser("~"), "the user's home folder"))
    return places


def own_names(folder: Path) -> set[str]:
    """The names of the user, and of the one who owns the results."""
    names = {os.environ.get(variable, "") for variable in ("USER", "LOGNAME")}
    for user in (os.getuid(), folder.stat().st_uid):
        with contextlib.suppress(KeyError):
            names.add(pwd.getpwuid(user).pw_name)
    return names - {""}


class Hider:
    """Puts the names of places where their paths are."""

    def __init__(self, places: dict[str, Place], users: Collection[str], plan: Plan) -> None:
        self._names = {os.path.realpath(place.path): name for name, place in places.items()}
        # A study may have been named by a path such as a/../b.
        self._names |= {workload.directory: name for workload in plan.study.workloads.values()
                        for name, place in places.items() if place.path == os.path.abspath(workload.directory)}
        self._names |= {place.path: name for name, place in places.items()}
        self._path = re.compile(rf"(?<![\w.])(?:{_any_of(self._names.keys() - {'/'})}|{_ANY_HOME})(?![\w.-])")
        # A name such as "root" or "test" is a user's only where it is a whole value or a folder.
        names = _any_of(users)
        self._user = re.compile(rf"(?<=[/=~:,])(?:{names})(?![^\W_])|\b(?:{names})(?=@)")
        self._whole_arguments = set(users) - plan.study.workloads.keys()

    def paths(self, text: str) -> str:
        return self._path.sub(lambda path: f"<{self._names.get(path[0], 'home')}>", text)

    def everything(self, content: Any) -> Any:
        """In a JSON value, keys included."""
        return _map_text(content, self._hide)

    def _hide(self, text: str, is_launched: bool) -> str:
        if is_launched and text in self._whole_arguments:
            return "<user>"
        text = self.paths(text) if "/" in text else text
        return text if text.startswith(_SYSTEM_FOLDERS) else self._user.sub("<user>", text)


def _any_of(texts: Collection[str]) -> str:
    """A pattern that tries the longest first."""
    return "|".join(re.escape(text) for text in sorted(texts, key=len, reverse=True)) or "(?!)"


def restore(content: Any, names: Collection[str], path_of: Callable[[str], str]) -> Any:
    """Asks only for the places that a run needs."""
    def reveal(text: str, is_launched: bool) -> str:
        return _PLACE.sub(lambda place: path_of(place[1]) if place[1] in names else place[0],
                          text) if is_launched else text

    return _map_text(content, reveal)


def _map_text(content: Any, change: Callable[[str, bool], str], is_launched: bool = False) -> Any:
    if isinstance(content, str):
        return change(content, is_launched)
    if isinstance(content, dict):
        return {change(key, False): _map_text(value, change, is_launched or key in _LAUNCH_FIELDS)
                for key, value in content.items()}
    if isinstance(content, (list, tuple)):
        return [_map_text(item, change, is_launched) for item in content]
    return content
