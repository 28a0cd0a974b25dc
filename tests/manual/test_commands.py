"""Runs the commands that the README and the manual show, each page's in order, in a copy of the checkout."""

import re
import shutil
import subprocess
import sys
import tomllib
import zipfile
from collections.abc import Callable
from pathlib import Path

import pytest
from trees import BUILD, HOTSPOT_HOME, ROOT, TOOLS_PATH

PAGES = sorted(path.relative_to(ROOT) for pattern in ("*.md", "docs/*.md") for path in ROOT.glob(pattern))
SLOW_PAGES = ("barriers.md", "installing.md", "performance.md")
BRIEFLY = "--invocations 1 --size small"


def one_point_of(match: re.Match[str]) -> str:
    study = match[1].replace("NAME", "quick")
    workload = next(iter(tomllib.loads((ROOT / study).read_text())["workloads"]))
    return f"winnow-lab run {study} {match[2]} {BRIEFLY} --workloads {workload}"


# A command that takes long, or needs root or a profiler, is run in the form that the first matching rule gives it.
REDUCTIONS: list[tuple[str, str | Callable[[re.Match[str]], str]]] = [
    (r"scripts/run", rf"\g<0> {BRIEFLY} --workloads list"),
    (r"(scripts/(test|lint|package|fuzz)|\.ci/run)\b.*", r"test -x \1 && bash -n \1"),
    (r"sudo apt install (.*)", r"apt install --simulate \1"),
    (r"cmake --build build-release", r"\g<0> -- -n"),
    (r"cmake --install build-release (.*)", r"cmake --install build \1"),
    (r"python3 -m pip install (.*)", rf"{sys.executable} -m pip wheel --no-build-isolation --no-deps \1"),
    (r".* -m pytest .*", r"\g<0> --collect-only"),
    (r"ctest .*", r"\g<0> --show-only | grep 'Test *#'"),
    (r".*/unit/\w+_tests\b.*", r"\g<0> --gtest_list_tests | grep '^  '"),
    (r"\S*winnow-lab run (\S+) (.*)", one_point_of),
    (r"(\S*winnow-lab compare .*?)( -- .*)", r"\1 --invocations 1\2"),
    (r"\S*winnow-lab compare .*", rf"\g<0> {BRIEFLY}"),
    (r"\S*winnow-lab check-collector .*", r"\g<0> --only 'weak -Xint'"),
    (r"valgrind (?:--\S+ )*(.*)", r"\1"),
    (r"(.*workloads.jar) --scale \d+( .*)", r"\1 -s small\2"),
    (r"(.*workloads.jar)( -n \d+ \w+)", r"\1 -s small\2"),
]


def commands(page: Path) -> list[str]:
    """Those in blocks of shell, and those in the text that run tests."""
    text = (ROOT / page).read_text("utf-8").replace("\\\n", "")
    found = re.findall(r"^```sh\n(.*?)^```|`((?:/usr/bin/python3|ctest|ninja) [^`]*)`", text, re.MULTILINE | re.DOTALL)
    lines = [re.sub(r"(^|\s+)#.*", "", line) for block, span in found for line in (block or span).splitlines()]
    return [line for line in lines if line]


def reduced(command: str) -> str:
    for pattern, form in REDUCTIONS:
        if re.fullmatch(pattern, command):
            return re.sub(pattern, form, command, count=1)
    return command


def is_not_source(folder: str, names: list[str]) -> list[str]:
    return [name for name in names if Path(folder) == ROOT and re.match(r"build|\.git$|.*_cache|results", name)]


@pytest.fixture(scope="module")
def app(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """Stands for the reader's own program."""
    folder = tmp_path_factory.mktemp("app")
    (folder / "Main.java").write_text("class Main { public static void main(String[] arguments) { System.gc(); } }")
    subprocess.run([HOTSPOT_HOME / "bin/javac", folder / "Main.java"], check=True)
    with zipfile.ZipFile(folder / "app.jar", "w") as jar:
        jar.writestr("META-INF/MANIFEST.MF", "Main-Class: Main\n")
        jar.write(folder / "Main.class", "Main.class")
    return folder / "app.jar"


@pytest.mark.parametrize("page", [page for page in PAGES if commands(page)], ids=str)
def test_the_commands_succeed(page: Path, app: Path, tmp_path: Path, request: pytest.FixtureRequest) -> None:
    if page.name in SLOW_PAGES and not request.config.getoption("--full"):
        pytest.skip("only under --full")
    checkout = shutil.copytree(ROOT, tmp_path / "winnow", symlinks=True, ignore=is_not_source)
    script = "\n".join(map(reduced, commands(page)))
    inputs = [BUILD, app]
    if ".deb" in script:
        inputs += request.getfixturevalue("packages").glob("winnow*.*")
    for path in inputs:
        (checkout / ("build" if path == BUILD else path.name)).symlink_to(path)
    variables = {"PATH": f"{BUILD}/bin:{HOTSPOT_HOME}/bin:{TOOLS_PATH}", "HOME": str(tmp_path),
                 "JAVA_HOME": str(HOTSPOT_HOME), "LC_ALL": "C.UTF-8"}
    result = subprocess.run(["bash", "-euxo", "pipefail", "-c", script], cwd=checkout, env=variables, timeout=1800,
                            stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    assert result.returncode == 0, result.stdout[-6000:]


@pytest.mark.parametrize("page", PAGES, ids=str)
def test_the_links_and_paths_lead_somewhere(page: Path) -> None:
    text = re.sub("```.*?```", "", (ROOT / page).read_text("utf-8"), flags=re.DOTALL)
    for link, heading in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        target = (ROOT / page).parent / (link or page.name)
        assert target.exists()
        if heading:
            titles = re.findall("^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert heading in [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles]
    folders = "|".join(path.parent.name for path in ROOT.glob("*/CMakeLists.txt"))
    paths = re.findall(rf"`((?:{folders}|docs|scripts|papers)/[a-z0-9_/.-]*)`", text)
    assert [path for path in paths if not (ROOT / path).exists() and "/studies/jdk-" not in path] == []
