"""Files that are either complete or absent, whenever their writer is killed."""
import contextlib
import json
import os
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from .errors import LabError

FORMAT = 1


@contextlib.contextmanager
def _draft(path: Path, text: str) -> Iterator[Path]:
    draft = path.with_name(f".{uuid.uuid4().hex}.draft")
    try:
        draft.write_text(text, encoding="utf-8", errors="surrogateescape")
        yield draft
    finally:
        draft.unlink(missing_ok=True)


def replace_file(path: Path, text: str) -> None:
    with _draft(path, text) as draft:
        draft.replace(path)


def create_once(path: Path, text: str) -> None:
    """Of several writers, on any hosts, the first wins."""
    with _draft(path, text) as draft, contextlib.suppress(FileExistsError):
        os.link(draft, path)


def encode(content: Any) -> str:
    """JSON marked with the version of the format. A dataclass becomes an object."""
    return json.dumps({"format": FORMAT, "content": content}, default=vars) + "\n"


def decode_file(path: Path) -> Any:
    try:
        stored = json.loads(path.read_bytes())
        version, content = stored["format"], stored["content"]
    except (ValueError, KeyError, TypeError) as error:
        raise LabError(f"{path} is damaged ({error}): delete it and run the study again") from error
    if version != FORMAT:
        raise LabError(f"{path} is in format {version}, and this winnow-lab reads format {FORMAT}")
    return content
