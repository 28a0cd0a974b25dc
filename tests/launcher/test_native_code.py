"""JNI, the invocation API, signals and crashes."""

import signal
import subprocess
from pathlib import Path

import pytest
from launcher_support import ENVIRONMENT, HOTSPOT, JAVA_HOME, NATIVE, output, run
from trees import HOTSPOT_HOME, WINNOW

LIBRARY_PATH = f"-Djava.library.path={NATIVE}"


@pytest.fixture(scope="module")
def hotspot_jni_output(programs: Path) -> list[str]:
    return output(HOTSPOT, LIBRARY_PATH, "JniFunctions", cwd=programs)


@pytest.mark.parametrize(
    "options",
    [
        "-Xint -XX:GC=scramble -XX:+VerifyHeap",
        "-Xcomp -XX:GC=scramble",
        "-XX:GC=scavenge -XX:GCStress=64k -XX:Locking=thin",
        "-XX:GC=semispace -XX:Locking=fat",
        "-XX:GC=cms -XX:GCStress=256k",
        "-XX:GC=region -XX:GCStress=256k",
    ],
)
def test_jni_functions(programs: Path, hotspot_jni_output: list[str], options: str) -> None:
    assert output(WINNOW, "-Xmx32m", *options.split(), LIBRARY_PATH, "JniFunctions", cwd=programs) == hotspot_jni_output


@pytest.mark.parametrize("exit_status", [[], ["5"]])
def test_embedding(exit_status: list[str]) -> None:
    libraries = (home / "lib/server/libjvm.so" for home in (JAVA_HOME, HOTSPOT_HOME))
    ours, theirs = (run(NATIVE / "embedding", library, *exit_status) for library in libraries)
    assert "greeting=hello" in ours.stdout
    assert (ours.stdout, ours.returncode) == (theirs.stdout, theirs.returncode)


def test_stock_launcher_can_load_winnow() -> None:
    assert "Winnow" in run(HOTSPOT, f"-XXaltjvm={JAVA_HOME}/lib/server", "-version").stderr


def test_crash_report(programs: Path) -> None:
    result = run("prlimit", "--core=0", WINNOW, LIBRARY_PATH, "-Xmx32m", "Crash", cwd=programs)
    assert result.returncode == -signal.SIGABRT
    for part in ("SIGSEGV at address 0x10", "GC phase: none", "-Xmx32m", "Java_Crash_storeTo", "Crash.main", "line 9"):
        assert part in result.stderr


def test_crash_report_when_native_code_overruns_its_stack(programs: Path) -> None:
    result = run("prlimit", "--core=0", WINNOW, LIBRARY_PATH, "Crash", "overrun", cwd=programs)
    assert result.returncode == -signal.SIGABRT
    assert "at Crash.overrunStack" in result.stderr


def test_every_function_that_the_jdk_imports_is_exported() -> None:
    def symbols(*arguments: str | Path) -> set[str]:
        names = output("nm", "--dynamic", "--just-symbols", "--without-symbol-versions", *arguments)
        return {name for name in names if name.startswith(("JVM_", "jio_"))}

    libraries = (path for path in (HOTSPOT_HOME / "lib").glob("*.so") if path.exists())
    imported = symbols("--undefined-only", *libraries)
    assert "JVM_GetManagement" in imported
    assert imported - symbols("--defined-only", JAVA_HOME / "lib/server/libjvm.so") == set()


def test_thread_dump_then_orderly_end(programs: Path) -> None:
    command = ["timeout", "--foreground", "60", str(WINNOW), "Probe", "deadlock"]  # timeout passes signals on
    with subprocess.Popen(command, cwd=programs, env=ENVIRONMENT, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout is not None
        assert process.stdout.readline() == "ready\n"
        process.send_signal(signal.SIGQUIT)
        dump = ""
        while (line := process.stdout.readline()) not in ("Heap\n", ""):
            dump += line
        process.terminate()
        assert process.stdout.read().endswith("hook ran\n")
    assert process.returncode == 128 + signal.SIGTERM

    (left,) = (entry for entry in dump.split("\n\n") if entry.startswith('"left" #'))
    assert "BLOCKED (on object monitor)" in left
    assert '(a java.util.ArrayList) owned by "right"' in left
    assert "- locked" in left
    assert "(Probe.java:" in left
    assert dump.count("Found one Java-level deadlock") == 1
