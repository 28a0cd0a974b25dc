"""Adds to an installation what it needs to be passed on: finish_package.py TGZ|DEB PREFIX.

The tables of NOTICES.md say what is carried, so nothing is carried without its notice.
"""
import re
import shutil
import subprocess
import sys
import zipfile
from collections.abc import Iterator
from pathlib import Path

NOTICES = Path(__file__).parents[1] / "NOTICES.md"
MANIFEST = "META-INF/MANIFEST.MF"


def dpkg_query(*arguments: str) -> str:
    return subprocess.run(["dpkg-query", *arguments], check=True, stdout=subprocess.PIPE, text=True).stdout


def notices(heading: str) -> Iterator[tuple[str, list[str]]]:
    """Each row's Debian package, and the files that it names."""
    section = NOTICES.read_text("utf-8").split(f"## {heading}\n")[1].split("\n## ")[0]
    for row in section.splitlines():
        if row.startswith("|") and (names := re.findall(r"`(.*?)`", row)):
            yield names[0], names[1:]


def add_licence(package: str, prefix: Path) -> None:
    """Debian's copyright file, the common texts to which it refers, and the name of the source."""
    folder = prefix / "share/doc/winnow/licences"
    folder.mkdir(exist_ok=True)
    text = Path("/usr/share/doc", package, "copyright").read_bytes()
    source = dpkg_query("--show", "--showformat=${source:Package} ${source:Version}", package)
    (folder / f"{package}.txt").write_bytes(f"From the Debian source package {source}\n\n".encode() + text)
    for common in Path("/usr/share/common-licenses").iterdir():
        if bytes(common) in text:
            shutil.copy(common, folder)


def carry(heading: str, prefix: Path, folder: str) -> list[Path]:
    (prefix / folder).mkdir(exist_ok=True)
    for package, names in notices(heading):
        add_licence(package, prefix)
        files = {Path(line).name: line for line in dpkg_query("--listfiles", package).splitlines()}
        for name in names:
            shutil.copy(files[name], prefix / folder / name)
    return list((prefix / folder).iterdir())


def make_class_path_relative(jar: Path) -> None:
    """Debian's manifests name other jars by absolute paths, where another system may have other versions."""
    with zipfile.ZipFile(jar) as archive:
        manifest = re.sub(rb"\r?\n ", b"", archive.read(MANIFEST)).splitlines()
        edited = [re.sub(rb" /\S*/", b" ", line) if line.startswith(b"Class-Path:") else line for line in manifest]
        if edited == manifest:
            return
        members = [(member, archive.read(member)) for member in archive.infolist()]
    folded = b"".join(b"\r\n ".join(re.findall(rb".{1,70}", line)) + b"\r\n" for line in edited)
    with zipfile.ZipFile(jar, "w") as archive:
        for member, content in members:
            archive.writestr(member, folded if member.filename == MANIFEST else content)


def make_relocatable(prefix: Path) -> None:
    for path in list((prefix / "lib/winnow/jdk").rglob("*")):
        if path.is_symlink():  # into this machine's JDK
            path.unlink()
    carry("Libraries in the tarball", prefix, "lib/winnow/jdk/lib/bundled")
    for jar in carry("Applications in the tarball", prefix, "share/winnow/applications"):
        make_class_path_relative(jar)


def finish(generator: str, prefix: Path) -> None:
    for package, _ in notices("Compiled in"):
        add_licence(package, prefix)
    shutil.copy("/usr/share/common-licenses/GPL-3", prefix / "share/doc/winnow/licences")  # for GCC's runtime
    if generator == "TGZ":
        make_relocatable(prefix)
    else:
        shutil.copy(prefix / "share/doc/winnow/LICENSE", prefix / "share/doc/winnow/copyright")


if __name__ == "__main__":
    finish(sys.argv[1], Path(sys.argv[2]))
