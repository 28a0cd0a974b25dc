"""The seeded scheduler: a seed decides the whole run."""

import re
import subprocess

import pytest
from trees import BUILD

REPLAY = BUILD / "tests/model/gc_replay"


def digests(collector: str, first_seed: int, count: int) -> list[tuple[str, str]]:
    """Of the schedule and of the events, for each seed."""
    result = subprocess.run([REPLAY, str(first_seed), str(count)], env={"WINNOW_TEST_GC": collector},
                            capture_output=True, text=True, timeout=600, check=False)
    assert result.returncode == 0, result.stdout + result.stderr
    runs = re.findall(r"(\d+) switches, schedule (\w+), events (\w+)", result.stdout)
    assert len(runs) == count and all(int(switches) > 100 for switches, _, _ in runs), result.stdout
    return [(schedule, events) for _, schedule, events in runs]


# The first sizes its nursery by the clock, and the second paces its mutators by it.
@pytest.mark.parametrize("collector", ["region", "concurrent-copy"])
def test_a_seed_repeats_and_two_seeds_differ(collector: str) -> None:
    first, second = digests(collector, 1, 2)
    assert first[0] != second[0] and first[1] != second[1]
    assert digests(collector, 2, 1) == [second]
    assert digests(collector, 1, 1) == [first]


@pytest.mark.parametrize("arguments", [[], ["seven"], ["-1"], ["1", "0"], ["1", "2", "3"]])
def test_bad_arguments_are_refused(arguments: list[str]) -> None:
    result = subprocess.run([REPLAY, *arguments], capture_output=True, text=True, check=False)
    assert result.returncode == 2 and "Usage" in result.stderr
