"""The tarball and the .deb, made from the narrow and the wide build that scripts/test has, and the lab under pip."""

import json
import re
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest
from trees import BUILD, HOTSPOT_HOME, ROOT, TOOLS_PATH

MANUAL = (ROOT / "docs/installing.md").read_text()
CATALOG = (ROOT / "experiments/workloads/resources/winnow/workloads/catalog.txt").read_text()
WORKLOADS = "share/winnow/workloads.jar"
SYSTEM_LIBRARIES = {"ld-linux-x86-64.so.2", "libc.so.6", "libdl.so.2", "libm.so.6"}


class User:
    """Runs commands in a home folder of its own, with one installation on the PATH."""

    def __init__(self, prefix: Path, home: Path) -> None:
        self.prefix = prefix
        self.home = home

    def __call__(self, *command: str | Path, status: int = 0, **variables: str) -> str:
        variables = {"PATH": f"{self.prefix}/bin:{TOOLS_PATH}", "HOME": str(self.home),
                     "JAVA_HOME": str(HOTSPOT_HOME), "LC_ALL": "C.UTF-8"} | variables
        result = subprocess.run(command, cwd=self.home, env=variables, stdout=subprocess.PIPE,
                                stderr=subprocess.STDOUT, encoding="utf-8", timeout=900, check=False)
        assert result.returncode == status, result.stdout
        return result.stdout


@pytest.fixture(scope="module")
def tarball(packages: Path, tmp_path_factory: pytest.TempPathFactory) -> User:
    folder = packages / "déjà vu"
    folder.mkdir()
    subprocess.run(["tar", "-xzf", *packages.glob("*.tar.gz"), "-C", folder], check=True)
    return User(*folder.iterdir(), tmp_path_factory.mktemp("home"))


@pytest.fixture(scope="module")
def deb(packages: Path, tmp_path_factory: pytest.TempPathFactory) -> User:
    subprocess.run(["dpkg-deb", "--extract", *packages.glob("*.deb"), packages / "root"], check=True)
    return User(packages / "root/usr", tmp_path_factory.mktemp("home"))


@pytest.fixture(params=["tarball", "deb"])
def user(request: pytest.FixtureRequest) -> User:
    return request.getfixturevalue(request.param)


def test_it_holds_what_the_manual_lists(user: User) -> None:
    rows = re.findall(r"^\| (`.*?) \|", MANUAL.split("## What is installed")[1].split("##")[0], re.MULTILINE)
    paths = re.findall("`(.*?)`", "".join(rows))
    assert len(paths) > 9 and [path for path in paths if not (user.prefix / path).exists()] == []
    assert "zlib" in (user.prefix / "share/doc/winnow/licences/libasmjit-dev.txt").read_text().lower()
    assert user("winnow", "--version").split()[1] == user("winnow-lab", "--version").split()[1]


def test_a_comparison_runs_and_leaves_the_installation_alone(user: User) -> None:
    before = set(user.prefix.rglob("*"))
    user("winnow-lab", "compare", "--gc", "region", "--hotspot", "parallel", "--heap", "64", "--workloads", "rhino",
         "--size", "small", "--invocations", "1", "--out", "out")
    assert (user.home / "out/results.csv").read_text().count(",ok,") == 2
    assert set(user.prefix.rglob("*")) == before


def test_the_deb_uses_debians_jdk_and_libraries_but_its_own_cxx_runtime(deb: User, packages: Path) -> None:
    home = deb("winnow", "--print-java-home", JAVA_HOME="/no/such/jdk").strip()
    assert Path(home) == deb.prefix / "lib/winnow/jdk"
    assert not [path for path in Path(home).glob("lib/*.so") if not path.is_symlink()]
    depends = deb("dpkg-deb", "--field", *packages.glob("*.deb"), "Depends")
    for package in ("openjdk-17-jdk-headless", "libtbb12", "libjemalloc2", "libnuma1", "python3-rich", "libh2-java"):
        assert package in depends
    assert f"calling init: {home}/bin/../lib/bundled/libstdc++.so.6" in deb("winnow", "-version", LD_DEBUG="libs")


def test_the_tarball_needs_only_what_the_manual_says(tarball: User) -> None:
    files = list(tarball.prefix.rglob("*"))
    assert all(path.resolve().is_relative_to(tarball.prefix) for path in files)
    binaries = [path for path in files if path.is_file() and path.read_bytes().startswith(b"\x7fELF")]
    headers = tarball("objdump", "--private-headers", *binaries)
    carried = {path.name for path in binaries}
    assert set(re.findall(r"NEEDED +(\S+)", headers)) - carried == SYSTEM_LIBRARIES
    newest = max(re.findall(r"GLIBC_([\d.]+)", headers), key=lambda text: list(map(int, text.split("."))))
    assert set(re.findall(r"glibc (\d[\d.]*\d)", MANUAL)) == {newest}

    for command in (["winnow", "-version"], ["winnow", "-Xmx32g", "-version"],
                    [tarball.prefix / "lib/winnow/gc_tests", "--help"]):
        trace = tarball(*command, LD_DEBUG="libs", LD_LIBRARY_PATH="/usr/lib/x86_64-linux-gnu")
        loaded = [Path(path) for path in re.findall("calling init: (.*)", trace) if Path(path).name in carried]
        assert {"libtbb.so.12", "libstdc++.so.6"} <= {path.name for path in loaded}
        assert all(path.resolve().is_relative_to(tarball.prefix) for path in loaded)


@pytest.mark.parametrize("name", re.findall(r"^(\w+) +apps .*\s+/usr/", CATALOG, re.MULTILINE))
def test_the_tarball_carries_the_application(tarball: User, name: str, pytestconfig: pytest.Config) -> None:
    if name != "fop" and not pytestconfig.getoption("--full"):  # it has the most jars
        pytest.skip("only under --full")
    log = tarball("winnow", "-verbose:class", "-jar", tarball.prefix / WORKLOADS, "-s", "small", name)
    assert "PASSED" in log and "/applications/" in log and "/usr/share/" not in log


@pytest.mark.parametrize(("command", "variables", "is_wide"), [
    ("java -Xmx32766m", {}, False),
    ("java -Xmx32767m", {}, True),
    ("java -XX:MaxHeapSize=40G -server -client", {}, True),
    ("java -Xms33g", {}, True),
    ("java -Xmx40g -Xmx1g", {}, False),
    ("java -XX:-UseCompressedOops", {"LD_LIBRARY_PATH": f"{HOTSPOT_HOME}/lib/server"}, True),
    ("java -XX:-UseCompressedOops -XX:+UseCompressedOops", {}, False),
    ("java @wide", {}, True),
    ("java", {"JAVA_TOOL_OPTIONS": "-Dx='a b' '-Xmx40g'"}, True),
    ("java -Xmx1g", {"JAVA_TOOL_OPTIONS": "-Xmx40g"}, False),
    ("java", {"JDK_JAVA_OPTIONS": "@wide"}, True),
    ("java -Xmx1g", {"_JAVA_OPTIONS": "-Xmx40g"}, True),
    ("javap -J-Xmx40g -J-server", {}, True),
    ("javap", {"JAVA_TOOL_OPTIONS": "-XX:-UseCompressedOops"}, True),
])
def test_the_launcher_picks_the_width(tarball: User, command: str, variables: dict[str, str], is_wide: bool) -> None:
    (tarball.home / "wide").write_text("-XX:-UseCompressedOops\n")
    tool, *options = command.split()
    show = "-XX:+PrintFlagsFinal" if tool == "java" else "-J-XX:+PrintFlagsFinal"
    flags = tarball(tarball.prefix / "lib/winnow/jdk/bin" / tool, show, *options, "-version", **variables)
    assert re.search(r"UseCompressedOops += (\w+)", flags)[1] == str(not is_wide).lower()


def test_a_programs_arguments_do_not_pick_the_width(tarball: User) -> None:
    flags = tarball("winnow", "-XX:+PrintFlagsFinal", "Missing", "-XX:-UseCompressedOops", "-J-Xmx40g", status=1)
    assert re.search("UseCompressedOops += true", flags)


def test_a_plugin_for_the_wide_vm(tarball: User) -> None:
    """tests/plugins builds one for the narrow VM."""
    tarball("winnow-lab", "new-collector", "mine")
    tarball("cmake", "-S", "mine", "-B", "mine/wide", "-DWINNOW_WIDE_REFS=ON")
    log = tarball("cmake", "--build", "mine/wide", "--verbose")
    assert "mold" not in log and "libfmt" not in log and str(ROOT) not in log
    plugin = "mine/wide/libmine.so"
    assert "-DWINNOW_WIDE_REFS=OFF" in tarball("winnow", f"-XX:GC={plugin}", "-version", status=1)
    assert "PASSED" in tarball("winnow", f"-XX:GC={plugin}", "-Xmx33g", "-XX:GCStress=1m", "-XX:StatsFile=stats.json",
                               "-jar", tarball.prefix / WORKLOADS, "-s", "small", "list")
    assert json.loads((tarball.home / "stats.json").read_text())["gc"]["count"] > 0
    assert "passed" in tarball("winnow-lab", "check-collector", plugin, "--flag=-XX:-UseCompressedOops", "--only",
                               "RandomMutators")


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="this is no checkout")
def test_the_source_archive_holds_every_tracked_file(deb: User) -> None:
    with tarfile.open(deb.prefix / "share/winnow/winnow-source.tar.gz") as archive:
        assert {member.uname for member in archive} == {""}
        held = {name.partition("/")[2] for name in archive.getnames()}
    tracked = subprocess.check_output(["git", "ls-files", "-z"], cwd=ROOT, encoding="utf-8").split("\0")[:-1]
    assert set(tracked) - held == set()


def test_a_package_without_the_wide_vm_is_refused(deb: User) -> None:
    if (BUILD / "jdk/lib/wide").exists():
        pytest.skip("this build has both widths")
    assert "scripts/package" in deb("cpack", "--config", BUILD / "CPackConfig.cmake", "-G", "TGZ", status=1)


def test_the_lab_installs_with_pip(deb: User, tmp_path: Path) -> None:
    source = shutil.copytree(ROOT / "experiments", tmp_path / "experiments", symlinks=True)
    deb(sys.executable, "-m", "pip", "install", "--no-build-isolation", "--no-index", "--no-deps", "--no-compile",
        "--target", tmp_path / "site", source)

    def files(parent: Path) -> set[Path]:
        return {path.relative_to(parent) for path in parent.glob("winnow_lab/**/*") if "__pycache__" not in path.parts}

    assert files(tmp_path / "site") == files(source)
    shutil.rmtree(source)
    lab, site = tmp_path / "site/bin/winnow-lab", str(tmp_path / "site")
    deb(lab, "compare", "--gc", "cms", "--heap", "64", "--workloads", "list", "--size", "small", "--invocations", "1",
        "--out", "pip", PYTHONPATH=site)
    assert "cms" in deb(lab, "status", "pip", PYTHONPATH=site, PATH="/no/winnow")
    assert "no winnow on the PATH" in deb(lab, "minheap", "--workloads", "list", status=2, PYTHONPATH=site,
                                          PATH="/no/winnow")
