"""The lab's end of supervisor_main."""
import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from .errors import LabError


@dataclass(frozen=True)
class Exit:
    status: int  # negative for a signal
    timed_out: bool
    started_ns: int  # on the clock of System.nanoTime
    wall_ms: float
    cpu_ms: float
    peak_rss_mb: float


class Supervisor:
    def __init__(self) -> None:
        script = Path(__file__).with_name("supervisor_main.py")
        self._process = subprocess.Popen([sys.executable, "-I", "-S", str(script)], stdin=subprocess.PIPE,
                                         stdout=subprocess.PIPE, text=True, start_new_session=True)

    def __enter__(self) -> "Supervisor":
        return self

    def __exit__(self, *_: object) -> None:
        self._process.communicate()

    def run(self, command: list[str], directory: str, env: dict[str, str], output: Path, timeout_s: float) -> Exit:
        """Runs a command, with both of its output streams going to the file `output`."""
        assert self._process.stdin and self._process.stdout
        request = {"command": command, "directory": directory, "env": env, "output": str(output),
                   "timeout_s": timeout_s}
        print(json.dumps(request), file=self._process.stdin, flush=True)
        line = self._process.stdout.readline()
        if not line:
            raise LabError("the process that supervises the runs was killed")
        reply = json.loads(line)
        if "error" in reply:
            raise LabError(reply["error"])
        return Exit(**reply)
