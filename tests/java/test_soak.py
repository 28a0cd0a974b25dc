"""One VM runs mixed workloads on eight threads, with no wrong result, no hang and no growth in native memory.

It takes a few seconds, or as long as --soak-minutes says.
"""

import json
import queue
import re
import signal
import statistics
import subprocess
import threading
from collections import Counter
from pathlib import Path

import pytest
from java_support import ENVIRONMENT, TIMEOUT_S, collector_programs, launcher
from test_workloads import JAR
from trees import BUILD

# Each runs in a fresh loader. Some applications, such as H2, register with the JDK, which then keeps them for ever.
WORKLOADS = ("trees cache graph queues arrays refarray list weak ecj xalan rhino collections strings exceptions streams"
             " concurrent contended handover").split()
BRIEF_WORKLOADS = ["cache", "arrays", "weak"]
LEAST_ROUNDS = 9
MB = 1 << 20
# The compiler never quite stops finding methods of the JDK, and threads keep caches of free memory.
TOLERANCE = {"allocated": 2 * MB, "resident": 8 * MB}

Sample = dict[str, int]


def soak(collector: str, folder: Path, seconds: int, workloads: list[str], *flags: str,
         patience_s: float = TIMEOUT_S) -> list[Sample]:
    """A sample for each round. The heap is resident from the start, so that only native memory can grow."""
    command: list[str | Path] = [
        launcher(BUILD), f"-XX:GC={collector}", "-Xms128m", "-Xmx128m", "-XX:+AlwaysPreTouch", "-Xlog:gc:file=gc.log",
        "-XX:+ExplicitGCInvokesConcurrent", "-XX:SoftRefLRUPolicyMSPerMB=0", *flags,
        *collector_programs(), "Soak", str(seconds), str(LEAST_ROUNDS), JAR, *workloads]
    lines: queue.Queue[str] = queue.Queue()
    samples = []
    with subprocess.Popen(command, cwd=folder, env=ENVIRONMENT, stdout=subprocess.PIPE, text=True) as process:
        def read() -> None:
            for line in process.stdout or ():
                print(line, end="", flush=True)
                lines.put(line)
            lines.put("")

        reader = threading.Thread(target=read)
        reader.start()
        try:
            while line := lines.get(timeout=patience_s):
                samples.append(json.loads(line))
            assert process.wait(TIMEOUT_S) == 0
        except queue.Empty:
            process.send_signal(signal.SIGQUIT)  # for a dump of its threads
            reader.join(min(patience_s, 10))
            raise AssertionError(f"round {len(samples)} hangs") from None
        finally:
            process.kill()
            reader.join()
    return samples


def growth(samples: list[Sample], kind: str) -> int:
    """From the middle third to the last. It compares their lowest points, since a leak never goes away."""
    third = len(samples) // 3
    # A cache in the JDK keeps one application's classes at a time. Only rounds that end with the usual ones compare.
    usual = statistics.mode(sample["classes"] for sample in samples[third:])
    middle, last = ([sample[kind] for sample in part if abs(sample["classes"] - usual) < 50]
                    for part in (samples[third:-third], samples[-third:]))
    assert middle and last, "the number of classes does not settle"
    return min(last) - min(middle)


@pytest.mark.parametrize("collector", ["cms", "region"])
def test_soak(collector: str, tmp_path: Path, pytestconfig: pytest.Config) -> None:
    minutes = pytestconfig.getoption("soak_minutes")
    samples = soak(collector, tmp_path, 60 * minutes, WORKLOADS if minutes else BRIEF_WORKLOADS)
    pauses = Counter(re.findall(r" Pause (\D*) \d", (tmp_path / "gc.log").read_text()))
    print(f"{len(samples)} rounds; growth {({kind: growth(samples, kind) for kind in TOLERANCE})}; {dict(pauses)}")
    assert pauses["Remark"] >= len(samples) and samples[-1]["unloaded"] > samples[0]["unloaded"]
    for kind, tolerance in TOLERANCE.items():
        assert growth(samples, kind) < tolerance, kind


def test_the_soak_notices_a_leak(tmp_path: Path) -> None:
    samples = soak("region", tmp_path, 0, [], f"-Dleak={4 * MB}")
    assert all(growth(samples, kind) >= tolerance for kind, tolerance in TOLERANCE.items())


def test_the_soak_notices_a_hang(tmp_path: Path) -> None:
    with pytest.raises(AssertionError, match="round 0 hangs"):
        soak("region", tmp_path, 0, [], "-Dhang=true", patience_s=1)
