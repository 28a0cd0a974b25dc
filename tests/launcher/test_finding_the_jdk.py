"""A Winnow that meets its JDK only when it runs, as the tarball's does."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from launcher_support import JAVA_HOME, output, run
from trees import HOTSPOT_HOME, WINNOW


@pytest.fixture
def java(tmp_path: Path) -> Path:
    home = tmp_path / "wïnnow jdk"
    for name in ("bin/java", "bin/javap", "lib/jvm.cfg", "lib/server/libjvm.so"):
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(JAVA_HOME / name, home / name)
    shutil.copytree(JAVA_HOME / "lib/bundled", home / "lib/bundled")
    return home / "bin/java"


@pytest.fixture
def variables(tmp_path: Path) -> dict[str, str]:
    return {"JAVA_HOME": str(HOTSPOT_HOME), "HOME": str(tmp_path / "my home"), "TMPDIR": str(tmp_path)}


def joined(java: Path, variables: dict[str, str]) -> Path:
    return Path(*output(java, "--print-java-home", **variables))


def fake_jdk(home: Path, version: str) -> Path:
    """Enough for the launcher to accept it."""
    (home / "lib").mkdir(parents=True, exist_ok=True)
    (home / "release").write_text(f'JAVA_VERSION="{version}"\n')
    for name in ("modules", "libjava.so", "libjli.so"):
        (home / "lib" / name).touch()
    return home


def test_it_and_its_children_are_winnow(programs: Path, java: Path, variables: dict[str, str]) -> None:
    name, home = output(java, "Probe", "properties", "java.vm.name", "java.home", cwd=programs, **variables)
    assert "Winnow" in name
    assert Path(home).parent == Path(variables["HOME"], ".cache/winnow")
    assert "Winnow" in run(f"{home}/bin/java", "-version").stderr
    assert "Winnow" in run(java.with_name("javap"), "-J-showversion", "--help", **variables).stderr
    assert sorted(os.listdir(java.parents[1] / "lib")) == ["bundled", "jvm.cfg", "server"]
    assert list(Path(home).glob("lib/*/libjvm.so")) == [Path(home, "lib/server/libjvm.so")]


def test_java_home_may_be_winnow(java: Path, variables: dict[str, str]) -> None:
    home = joined(java, variables)
    assert joined(java, variables | {"JAVA_HOME": str(home)}) == home


@pytest.mark.parametrize(("version", "fault"), [("21.0.2", "is Java 21.0.2"), ("1.8.0_412", "is Java 1.8.0_412"),
                                                ("", "is not a JDK"), (None, "does not exist")])
def test_wrong_jdk_is_named(java: Path, tmp_path: Path, version: str | None, fault: str) -> None:
    jdk = tmp_path / "other jdk"
    if version is not None:
        fake_jdk(jdk, version)
    result = run(java, "-version", JAVA_HOME=str(jdk))
    assert result.returncode == 1
    assert f"JAVA_HOME={jdk} {fault}" in result.stderr and "Set JAVA_HOME" in result.stderr
    assert run(WINNOW, "-version", JAVA_HOME=str(jdk)).returncode == 0


def test_updates_are_followed(java: Path, variables: dict[str, str], tmp_path: Path) -> None:
    jdk = fake_jdk(tmp_path / "jdk", "17.0.1")
    variables["JAVA_HOME"] = str(jdk)
    before = joined(java, variables)
    (fake_jdk(jdk, "17.0.2") / "lib/libnew.so").touch()
    after = joined(java, variables)
    assert after != before and (after / "lib/libnew.so").exists()
    os.utime(java, (0, 0))
    assert joined(java, variables) not in (before, after)

    # Its links now lead to another Java, so it looks for a JDK as a folder without links does.
    fake_jdk(jdk, "21")
    assert "Winnow" in run(after / "bin/java", "-version", **variables | {"JAVA_HOME": str(HOTSPOT_HOME)}).stderr


def test_many_start_at_once(java: Path, variables: dict[str, str]) -> None:
    with ThreadPoolExecutor(16) as pool:
        (home,) = set(pool.map(lambda _: joined(java, variables), range(16)))
    assert list(home.parent.iterdir()) == [home]


@pytest.mark.parametrize("part", ["bin/java", "lib/modules", "lib/server/libjvm.so"])
def test_damaged_folder_is_made_again(java: Path, variables: dict[str, str], part: str) -> None:
    (joined(java, variables) / part).unlink()
    assert (joined(java, variables) / part).exists()


def test_without_a_home_it_takes_a_private_folder(java: Path, variables: dict[str, str], tmp_path: Path) -> None:
    Path(variables["HOME"]).touch()
    folder = joined(java, variables).parent
    assert folder == tmp_path / f"winnow-{os.geteuid()}"
    folder.chmod(0o777)
    result = run(java, "-version", **variables)
    assert result.returncode == 1
    assert "not a private folder" in result.stderr and "XDG_CACHE_HOME" in result.stderr
