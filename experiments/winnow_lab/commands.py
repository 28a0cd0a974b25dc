"""What each command does. Each returns its exit status."""
import argparse
import gc
import tempfile
from collections import Counter
from pathlib import Path

from .ad_hoc import comparison_study, minimum_heap_study
from .dataset import Dataset
from .folder import ResultFolder
from .installation import Installation
from .local import run_locally
from .minheap import minimum_heap
from .planning import prepare
from .progress import say, show_trial
from .results import Result
from .slurm import run_on_slurm
from .study import Study
from .study_file import parse_study, read_toml
from .terminal import print_results


def compare(options: argparse.Namespace, installation: Installation) -> int:
    study = comparison_study(options, installation)
    with tempfile.TemporaryDirectory(prefix="winnow-lab-") as scratch:
        return carry_out(study, ResultFolder(options.out or Path(scratch)), on_slurm=False)


def minheap(options: argparse.Namespace, installation: Installation) -> int:
    study = minimum_heap_study(options, installation)
    for workload in study.workloads.values():
        for config in study.configs.values():
            found = minimum_heap(workload, config, show_trial)
            below = f" (with less: {found.below})" if found.below else ""
            print(f"{workload.name} on {config.name}: {found.mb} MB{below}", flush=True)
    return 0


def run(options: argparse.Namespace, installation: Installation) -> int:
    overrides = {key: value for key in ("invocations", "size") if (value := getattr(options, key)) is not None}
    study = parse_study(read_toml(options.study) | overrides, str(options.study), options.study.absolute().parent,
                        installation).with_timeout(options.timeout)
    if options.workloads:
        study = study.with_only(options.workloads)
    folder = ResultFolder(options.out)
    try:
        return carry_out(study, folder, options.slurm)
    except KeyboardInterrupt:
        say("\nInterrupted. The same command resumes the study."
            + (" Its jobs stay in Slurm's queue." if options.slurm else ""))
        raise


def status(options: argparse.Namespace, _: Installation) -> int:
    data = read_results(options.folder)
    print_results(data)
    outcomes = Counter(result.outcome for result in data.results)
    print(f"{len(data.results)} of {len(data.plan.runs)} runs are done"
          + "".join(f", {count} {outcome}" for outcome, count in outcomes.most_common()))
    return 0


def report(options: argparse.Namespace, _: Installation) -> int:
    # Only this command and `reproduce` should pay for loading NumPy and Matplotlib.
    from .report.writer import write_report

    print(write_report(read_results(options.folder).whole_invocations(), options.folder))
    return 0


def read_results(path: Path) -> Dataset:
    folder = ResultFolder(path)
    data = Dataset(folder.read_plan(), folder.results().values())
    gc.freeze()  # they live as long as the command does
    return data


def carry_out(study: Study, folder: ResultFolder, on_slurm: bool) -> int:
    with folder.locked():
        plan = prepare(study, folder, show_trial)
        try:
            (run_on_slurm if on_slurm else run_locally)(plan, folder)
        except BaseException:
            folder.write_csv(list(folder.results().values()))
            raise
        finished = folder.results()
        # A lost run is not stored, so that resuming tries it again.
        results = [finished.get(run.number) or Result(run, "lost") for run in plan.runs]
        folder.write_csv(results)
    print_results(Dataset(plan, results))
    return 0 if all(result.acceptable for result in results) else 1
