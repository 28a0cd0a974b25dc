"""Each program in the folders here must print what it prints on HotSpot, and end with the same status.

A source file with a `main` method is a program. Comment lines in it may say how to run it:

    // flags: -Xmx32m -Xss256k                 for both VMs
    // winnow-flags: -XX:CompileThreshold=10   for Winnow alone
    // stress: 8m                              collect this often; the default is 512k
    // arguments: 1 100                        for `main`
    // full-arguments: 1 10000                 in their place, under --full
"""

import functools
import re
import subprocess
from pathlib import Path

import pytest
from java_support import TIERS, Cell, compiled, matrix, run, slice_of_matrix
from trees import HOTSPOT_HOME

SOURCES = sorted(Path(__file__).parent.glob("*/*.java"))
PROGRAMS = [source for source in SOURCES if "\n  public static void main(" in source.read_text().replace("    ", "  ")]
EXPORTS = [f"--add-exports=java.base/jdk.internal.{name}=ALL-UNNAMED" for name in ("org.objectweb.asm", "misc")]


def class_path() -> Path:
    modules = "--add-modules=jdk.incubator.foreign,jdk.incubator.vector"
    options = ["-encoding", "UTF-8", "-g", "-parameters", "-nowarn", modules, *EXPORTS]
    return compiled("java-classes", tuple(SOURCES), *options)


def setting(program: Path, name: str) -> list[str]:
    return " ".join(re.findall(rf"^// {name}:(.*)", program.read_text(), re.MULTILINE)).split()


def command_line(program: Path, full: bool) -> list[str | Path]:
    arguments = (full and setting(program, "full-arguments")) or setting(program, "arguments")
    return [*setting(program, "flags"), *EXPORTS, "-cp", class_path(), program.stem, *arguments]


@functools.cache
def on_hotspot(program: Path, full: bool) -> subprocess.CompletedProcess[str]:
    # Its optimising compiler would otherwise drop the messages and stack traces of frequent exceptions.
    return run(HOTSPOT_HOME / "bin/java", "-XX:-OmitStackTraceInFastThrow", *command_line(program, full))


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    cases = [
        pytest.param(program, cell, id=f"{program.stem}-{cell}")
        for number, program in enumerate(PROGRAMS)
        for cell in (matrix() if metafunc.config.getoption("full") else slice_of_matrix(number, list(TIERS)))
    ]
    metafunc.parametrize("program, cell", cases)


def test_program(program: Path, cell: Cell, pytestconfig: pytest.Config) -> None:
    full = pytestconfig.getoption("full")
    expected = on_hotspot(program, full)
    # A program that dies early on both VMs would test nothing.
    assert expected.stdout and 'Exception in thread "main"' not in expected.stderr, expected.stderr

    stress = (setting(program, "stress") or ["512k"])[0]
    actual = cell.run(stress, *setting(program, "winnow-flags"), *command_line(program, full))
    assert actual.status == expected.returncode, str(actual)
    assert actual.stdout.splitlines() == expected.stdout.splitlines(), str(actual)
    assert actual.collections > 0, str(actual)
