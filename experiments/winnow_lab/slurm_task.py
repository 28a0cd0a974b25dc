"""What a compute node runs: python3 -m winnow_lab.slurm_task FOLDER TASK_LIST INDEX."""
import sys
from pathlib import Path

from . import files
from .errors import LabError
from .folder import ResultFolder
from .results import Result


def run_task(folder: ResultFolder, numbers: list[int]) -> None:
    """Publishes the block whole or not at all, so that runs that are compared always come from one node."""
    plan = folder.read_plan()
    results: list[Result] = []
    plan.execute([plan.runs[number] for number in numbers], results.append)
    folder.publish(results)


if __name__ == "__main__":
    try:
        run_task(ResultFolder(Path(sys.argv[1])),
                 files.decode_file(Path(sys.argv[2]), lambda tasks: list(tasks[int(sys.argv[3])])))
    except (LabError, OSError) as error:
        sys.exit(f"winnow-lab: {error}")
