"""Progress as plain lines between runs. An animated display would compete with the run for a core."""
import datetime
import sys
import time

from .results import Result


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def describe(result: Result) -> str:
    return f"{result.run}: {result.outcome} in {result.metrics['wall_ms'] / 1000:.2f} s"


def show_trial(result: Result) -> None:
    say(f"[minimum heap] {describe(result)}")


class Progress:
    def __init__(self, total: int, done: int) -> None:
        self._total = total
        self._done_before = self._done = done
        self._started = time.monotonic()
        if done:
            say(f"Resuming: {done} of {total} runs are already done.")

    def show(self, result: Result) -> None:
        self._done += 1
        pace = (time.monotonic() - self._started) / (self._done - self._done_before)
        left = datetime.timedelta(seconds=round(pace * (self._total - self._done)))
        say(f"[{self._done:{len(str(self._total))}}/{self._total}, {left} left] {describe(result)}")
