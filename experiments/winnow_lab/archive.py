"""The container that `pack` writes: a tar file, compressed by xz, with a manifest and checksums.

Nothing is unpacked until the whole archive has been read and checked, and tarfile's own extraction is never used.
"""
import hashlib
import io
import json
import lzma
import re
import tarfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from . import files
from .errors import LabError

FORMAT = 1
SUFFIX = ".tar.xz"

_TOP = "winnow-study/"
_MANIFEST = "manifest.json"
_CHECKSUMS = "SHA256SUMS"
_LARGEST_CONTENT = 4 << 30


@dataclass(frozen=True)
class Member:
    content: bytes
    executable: bool = False


Members = dict[str, Member]  # by relative path


def write_archive(path: Path, manifest: dict[str, Any], members: Members) -> None:
    """Members have no owner and no date, so the same content gives the same archive."""
    members = {_MANIFEST: Member(json.dumps({"format": FORMAT, **manifest}, indent=1).encode() + b"\n"), **members}
    members[_CHECKSUMS] = Member(_checksums(members))
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:xz") as tar:
        for name, member in members.items():
            if not _is_plain(name):
                raise LabError(f"an archive cannot hold a file named {name!r}")
            header = tarfile.TarInfo(_TOP + name)
            header.size, header.mode = len(member.content), 0o755 if member.executable else 0o644
            tar.addfile(header, io.BytesIO(member.content))
    files.replace_file(path, packed.getvalue())


def read_archive(path: Path) -> tuple[dict[str, Any], Members]:
    """The manifest, and every member."""
    try:
        with lzma.open(path) as stream:
            with tarfile.open(fileobj=stream, mode="r|") as tar:
                members = _read_members(tar)
            # xz checks its stream only at the end.
            while stream.read(1 << 20):
                pass
        return _verified_manifest(members), members
    except (lzma.LZMAError, tarfile.TarError, EOFError, ValueError) as error:
        raise LabError(f"{path} is damaged, or is not an archive of winnow-lab: {error}") from error
    except LabError as error:
        raise LabError(f"{path} is refused: {error}") from error


def unpack(members: Members, folder: Path) -> None:
    """The folder is new, or holds the same archive, in which case a rerun there can resume."""
    checksums = folder / _CHECKSUMS
    if folder.exists() and any(folder.iterdir()) and not (
            checksums.is_file() and checksums.read_bytes() == members[_CHECKSUMS].content):
        raise LabError(f"{folder} holds something other than this archive, so name another folder with --out")
    for name in (_CHECKSUMS, *members):
        file = folder / name
        if not file.is_file() or file.read_bytes() != members[name].content:
            file.parent.mkdir(parents=True, exist_ok=True)
            files.replace_file(file, members[name].content)
        if members[name].executable:
            file.chmod(file.stat().st_mode | 0o111)


def _is_plain(name: str) -> bool:
    """Whether the path stays below its folder, and needs no escapes in the list of checksums."""
    return not re.search(r"[\0-\x1f\\]", name) and all(part not in ("", ".", "..") for part in name.split("/"))


def _read_members(tar: tarfile.TarFile) -> Members:
    members: Members = {}
    total = 0
    for header in tar:
        if header.isdir():
            continue
        name = header.name.removeprefix(_TOP)
        if name == header.name or not _is_plain(name):
            raise LabError(f"its member {header.name!r} is not inside {_TOP}")
        if not header.isfile():
            raise LabError(f"its member {header.name!r} is a link or a device")
        if name in members:
            raise LabError(f"it holds {name!r} twice")
        total += header.size
        if total > _LARGEST_CONTENT:
            raise LabError(f"it would unpack to more than {_LARGEST_CONTENT >> 30} GB")
        members[name] = read_member(tar, header)
    return members


def read_member(tar: tarfile.TarFile, header: tarfile.TarInfo) -> Member:
    content = tar.extractfile(header)
    assert content
    return Member(content.read(), bool(header.mode & 0o100))


def _verified_manifest(members: Members) -> dict[str, Any]:
    for name in (_MANIFEST, _CHECKSUMS):
        if name not in members:
            raise ValueError(f"it has no {name}")
    manifest = json.loads(members[_MANIFEST].content)
    if not isinstance(manifest, dict) or "format" not in manifest:
        raise ValueError(f"its {_MANIFEST} names no format")
    if manifest["format"] != FORMAT:
        raise LabError(f"it is in format {manifest['format']!r}, and this winnow-lab reads format {FORMAT}")
    if differing := set(_checksums(members).splitlines()) ^ set(members[_CHECKSUMS].content.splitlines()):
        name = min(differing).partition(b"  ")[2].decode(errors="replace")
        raise ValueError(f"{name!r} does not match {_CHECKSUMS}")
    return manifest


def _checksums(members: Members) -> bytes:
    """As sha256sum writes them."""
    return "".join(f"{hashlib.sha256(member.content).hexdigest()}  {name}\n"
                   for name, member in sorted(members.items()) if name != _CHECKSUMS).encode(errors="surrogateescape")
