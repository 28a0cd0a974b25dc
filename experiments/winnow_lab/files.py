"""Files that are either complete or absent, whenever their writer is killed."""
import contextlib
import json
import os
import uuid
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar

from .errors import LabError

T = TypeVar("T")

FORMAT = 1


@contextlib.contextmanager
def _draft(path: Path, content: str | bytes) -> Iterator[Path]:
    draft = path.with_name(f".{uuid.uuid4().hex}.draft")
    try:
        draft.write_bytes(content.encode(errors="surrogateescape") if isinstance(content, str) else content)
        yield draft
    finally:
        draft.unlink(missing_ok=True)


def replace_file(path: Path, content: str | bytes) -> None:
    if not path.parent.is_dir():
        raise LabError(f"cannot write {path}: there is no folder {path.parent}")
    with _draft(path, content) as draft:
        draft.replace(path)


def create_once(path: Path, text: str) -> None:
    """Of several writers, on any hosts, the first wins."""
    with _draft(path, text) as draft, contextlib.suppress(FileExistsError):
        os.link(draft, path)


def encode(content: Any, indent: int | None = None) -> str:
    """JSON marked with the version of the format. A dataclass becomes an object."""
    return json.dumps({"format": FORMAT, "content": content}, default=vars, indent=indent) + "\n"


def decode_file(path: Path, convert: Callable[[Any], T]) -> T:
    try:
        stored = json.loads(path.read_bytes())
        if stored["format"] != FORMAT:
            raise LabError(f"{path} is in format {stored['format']}, and this winnow-lab reads format {FORMAT}")
        return convert(stored["content"])
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise LabError(f"{path} is damaged ({error}): delete it and run the study again") from error
