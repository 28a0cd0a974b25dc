"""An installation of the lab whose Winnow is fake_java.py, and whose HotSpot and workloads are real."""
import csv
import json
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from trees import BUILD, HOTSPOT_HOME as HOTSPOT, ROOT as REPOSITORY

sys.path.insert(0, str(REPOSITORY / "experiments"))

from winnow_lab.cli import main  # noqa: E402
from winnow_lab.folder import ResultFolder  # noqa: E402
from winnow_lab.installation import Installation  # noqa: E402

WORKLOADS_JAR = Installation(BUILD, HOTSPOT).workloads_jar

_LAUNCHER = """
import pathlib, sys
from winnow_lab.cli import main
from winnow_lab.installation import Installation
sys.exit(main(sys.argv[3:], Installation(*map(pathlib.Path, sys.argv[1:3]))))
"""


def wait_until(condition, timeout_s=60):
    deadline = time.monotonic() + timeout_s
    while not (value := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.05)
    return value


@dataclass
class Answer:
    status: int
    out: str
    err: str


class Lab:
    def __init__(self, root, capfd):
        self.root = root
        self.out = root / "résultats finaux"
        self.study = root / "study.toml"
        self.installation = Installation(root / "build", HOTSPOT)
        self.java = self.installation.winnow_home / "bin" / "java"
        self._capfd = capfd
        self._processes = []
        self.java.parent.mkdir(parents=True)
        shutil.copy(Path(__file__).with_name("fake_java.py"), self.java)
        self.installation.workloads_jar.parent.mkdir(parents=True)
        self.installation.workloads_jar.symlink_to(WORKLOADS_JAR)

    def __call__(self, *arguments):
        status = main([*map(str, arguments)], self.installation)
        return Answer(status, *self._capfd.readouterr())

    def run(self, study, *options):
        self.study.write_text(study, encoding="utf-8")
        return self("run", self.study, "--out", self.out, *options)

    def start(self, study, *options):
        """As `run`, in a process that a test can kill."""
        self.study.write_text(study, encoding="utf-8")
        self._processes.append(subprocess.Popen(
            [sys.executable, "-c", _LAUNCHER, self.installation.build, HOTSPOT, "run", self.study, "--out", self.out,
             *options], cwd=REPOSITORY / "experiments"))
        return self._processes[-1]

    def end_processes(self):
        for process in self._processes:
            process.kill()
            process.wait()

    def rows(self):
        with (self.out / "results.csv").open(encoding="utf-8", newline="") as file:
            return list(csv.DictReader(file))

    def results(self):
        return list(ResultFolder(self.out).results().values())

    def journal(self):
        """The runs made with -Djournal=journal."""
        file = self.root / "journal"
        return [json.loads(line) for line in file.read_text().splitlines()] if file.exists() else []
