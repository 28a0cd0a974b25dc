"""Runs a plan on a Slurm cluster, one block to an array task.

Result files are the truth and Slurm's queue is a hint: whenever the queue holds nothing of ours, whatever has no
result is submitted again. Jobs are found by a name derived from the plan, so no job number is stored and a runner
that is started again takes up the jobs of the one that died.
"""
import re
import shlex
import subprocess
import time
import uuid
from collections import Counter

from . import files
from .errors import LabError
from .folder import ResultFolder
from .installation import PACKAGE_PARENT
from .plan import Block, Plan
from .progress import Progress, say

_ATTEMPTS = 3
_FIRST_POLL_S = 0.5
_SLOWEST_POLL_S = 30
_CONTROLLER_PATIENCE_S = 900
_TASK_FOLDER = "slurm"


def run_on_slurm(plan: Plan, folder: ResultFolder) -> None:
    _Submitter(plan, folder).run()


class _Submitter:
    def __init__(self, plan: Plan, folder: ResultFolder) -> None:
        self._plan = plan
        self._folder = folder
        self._job_name = f"winnow-{plan.identifier[:12]}"
        self._done = set(folder.results())
        self._progress = Progress(len(plan.runs), len(self._done))

    def run(self) -> None:
        array_limit = _max_array_size()
        attempts: Counter[int] = Counter()
        while True:
            self._await_queue()
            wanted = [(index, missing) for index, block in enumerate(self._plan.blocks)
                      if (missing := [run for run in block if run.number not in self._done])
                      and attempts[index] < _ATTEMPTS][:self._plan.study.slurm.max_queued]
            if not wanted:
                break
            attempts.update(index for index, _ in wanted)
            for start in range(0, len(wanted), array_limit):
                self._submit([block for _, block in wanted[start:start + array_limit]])
        if len(self._done) < len(self._plan.runs):
            say(f"Some tasks gave no result in {_ATTEMPTS} attempts. Their output is in "
                f"{self._folder.path / _TASK_FOLDER}.")

    def _submit(self, blocks: list[Block]) -> None:
        settings = self._plan.study.slurm
        task_list = self._folder.path / _TASK_FOLDER / f"tasks-{uuid.uuid4().hex[:12]}.json"
        task_list.parent.mkdir(exist_ok=True)
        files.replace_file(task_list, files.encode([[run.number for run in block] for block in blocks]))
        task = shlex.join([settings.python, "-m", "winnow_lab.slurm_task", str(self._folder.path), str(task_list)])
        script = f'#!/bin/sh\ncd {shlex.quote(str(PACKAGE_PARENT))} && exec {task} "$SLURM_ARRAY_TASK_ID"\n'
        # The study's options may override those before them, but not those on which the bookkeeping rests.
        job = _call(["sbatch", "--exclusive", "--nodes=1", f"--output={_TASK_FOLDER}/%A_%a.out", *settings.options,
                     "--parsable", f"--job-name={self._job_name}", f"--array=0-{len(blocks) - 1}",
                     f"--chdir={self._folder.path}"], script)
        say(f"Submitted job {job.strip().split(';')[0]} with {len(blocks)} tasks.")

    def _await_queue(self) -> None:
        """Returns when the queue holds none of our tasks. Polls less often while nothing happens."""
        delay = _FIRST_POLL_S
        while True:
            # Asked before the results are read, so that a task that ends in between is not taken for lost.
            queued = self._has_queued_tasks()
            delay = _FIRST_POLL_S if self._collect() else min(1.2 * delay, _SLOWEST_POLL_S)
            if not queued:
                return
            if len(self._done) == len(self._plan.runs):
                _call(["scancel", "--state=PENDING", f"--name={self._job_name}"])
                return
            time.sleep(delay)

    def _has_queued_tasks(self) -> bool:
        deadline = time.monotonic() + _CONTROLLER_PATIENCE_S
        while True:
            try:
                return bool(_call(["squeue", "--all", "--noheader", f"--name={self._job_name}", "--format=%i"]).strip())
            except LabError as error:
                if time.monotonic() > deadline:
                    raise
                say(f"{error}\nTrying again.")
                time.sleep(_SLOWEST_POLL_S)

    def _collect(self) -> bool:
        fresh = [result for number, result in self._folder.results().items() if number not in self._done]
        for result in fresh:
            self._done.add(result.run.number)
            self._progress.show(result)
        return bool(fresh)


def _max_array_size() -> int:
    setting = re.search(r"^MaxArraySize\s*= (\d+)", _call(["scontrol", "show", "config"]), re.MULTILINE)
    if not setting or setting[1] == "0":
        raise LabError("this Slurm cluster does not allow job arrays")
    return int(setting[1])


def _call(command: list[str], script: str = "") -> str:
    try:
        answer = subprocess.run(command, input=script, capture_output=True, text=True, errors="surrogateescape")
    except FileNotFoundError as error:
        raise LabError(f"--slurm needs Slurm's {command[0]}, which is not on the PATH") from error
    if answer.returncode != 0:
        raise LabError(f"{command[0]} failed: {answer.stderr.strip()}")
    return answer.stdout
