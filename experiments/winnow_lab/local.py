"""Runs a plan on this machine."""
from .folder import ResultFolder
from .plan import Plan
from .progress import Progress
from .results import Result


def run_locally(plan: Plan, folder: ResultFolder) -> None:
    done = folder.results()
    progress = Progress(len(plan.runs), len(done))

    def keep(result: Result) -> None:
        folder.publish([result])
        progress.show(result)

    plan.execute((run for run in plan.runs if run.number not in done), keep)
