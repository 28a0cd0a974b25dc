"""The folder that holds a study's results.

plan.json says what is to be run. Each file in runs/ holds the results of one run, or of one block run on a cluster,
and never changes. Those files are the truth: results.csv and the report are derived from them.
"""
import contextlib
import fcntl
import gc
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

from . import files
from .errors import LabError
from .plan import Plan
from .results import Result, to_csv


class ResultFolder:
    def __init__(self, path: Path) -> None:
        self.path = path.absolute()
        self._plan_file = self.path / "plan.json"
        self._runs = self.path / "runs"
        self._files_read: set[Path] = set()
        self._results: dict[int, Result] = {}

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        """Creates the folder and keeps other runners out. The kernel drops the lock however we end."""
        self._runs.mkdir(parents=True, exist_ok=True)
        with (self.path / "lock").open("w") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError as error:
                raise LabError(f"another winnow-lab is running a study in {self.path}") from error
            if not self.has_plan() and self.results():
                raise LabError(f"{self.path} holds results but no plan.json, so use a new folder")
            yield

    def has_plan(self) -> bool:
        return self._plan_file.exists()

    def read_plan(self) -> Plan:
        if not self.has_plan():
            raise LabError(f"{self.path} holds no study: it has no plan.json")
        return files.decode_file(self._plan_file, Plan.from_json)

    def write_plan(self, plan: Plan) -> None:
        files.replace_file(self._plan_file, files.encode(asdict(plan)))

    def publish(self, results: list[Result]) -> None:
        """A task that Slurm has given up may still finish beside its replacement. Only the first counts."""
        first = min(result.run.number for result in results)
        files.create_once(self._runs / f"{first:06}.json", files.encode(results))

    def results(self) -> dict[int, Result]:
        """By run number. Only new files are read, so this is cheap to poll."""
        # Results hold no cycles, and Python's search for them among millions of pauses would double the time.
        gc.disable()
        try:
            for path in sorted(set(self._runs.glob("*.json")) - self._files_read):
                for result in files.decode_file(path, lambda results: [*map(Result.from_json, results)]):
                    self._results.setdefault(result.run.number, result)
                self._files_read.add(path)
        finally:
            gc.enable()
        return dict(sorted(self._results.items()))

    def write_csv(self, results: list[Result]) -> None:
        files.replace_file(self.path / "results.csv", to_csv(results))
