"""Errors that the user can put right."""
import difflib
from collections.abc import Iterable


class LabError(Exception):
    """Reported as one message, without a traceback."""


def unknown(kind: str, name: str, choices: Iterable[str]) -> str:
    """Says that `name` is not one of `choices`, and which of them is nearest."""
    nearest = difflib.get_close_matches(name, sorted(choices), n=1, cutoff=0)
    return f"unknown {kind} '{name}'" + (f"; the nearest valid one is '{nearest[0]}'" if nearest else "")
