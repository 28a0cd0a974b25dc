"""What a `java` user types, and what comes back."""

import json
import os
import shutil
from pathlib import Path

import pytest
from launcher_support import HOTSPOT, JAVA_HOME, output, run
from trees import HOTSPOT_HOME, WINNOW


@pytest.mark.parametrize(
    "arguments",
    [
        "Missing",
        "java.lang.Object",
        "-jar missing.jar",
        "-jar Probe.class",
        "-Xmx1k Probe echo",
        "-Xms64m -Xmx32m Probe echo",
        "-Xmxlots Probe echo",
        "--add-modules missing Probe echo",
        "Probe echo -XXaltjvm=mine @file",
        "Probe exit 7",
        "Probe halt 9",
        "Probe throw",
        "Probe open",
        "Probe signal",
        "--add-opens java.base/java.lang=ALL-UNNAMED Probe open",
        "-XX:MaxDirectMemorySize=512k Probe direct",
        "-Xss2m -Dx=1 -ea Probe arguments",
        "-Dempty -Dx=a=b -Dx=ç=d Probe properties empty x java.class.path java.vm.specification.version",
        "-ea Probe assertions Probe java.util.List",
        "-esa -da:java.util... -ea:java.util.Map Probe assertions java.lang.Long java.util.Map java.util.zip.CRC32",
        "-ea:... -da:Crash -ea:java... Probe assertions Probe Crash java.util.List",
        "-XX:Unheard=1 -Xunheard -XX:+IgnoreUnrecognizedVMOptions Probe echo ok",
        "-Xverify:all -Xdebug -Xshare:off -Xrs -Xmn8m -Xms32m Probe echo ok",
    ],
)
def test_same_as_hotspot(programs: Path, arguments: str) -> None:
    ours, theirs = (run(java, *arguments.split(), cwd=programs) for java in (WINNOW, HOTSPOT))
    assert ours.returncode == theirs.returncode

    def telling_lines(text: str) -> list[str]:
        heading = "Error occurred during initialization of VM"
        return [line.removeprefix("Error: ").split(" @")[0] for line in text.splitlines() if line != heading]

    assert telling_lines(ours.stdout + ours.stderr) == telling_lines(theirs.stdout + theirs.stderr)


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("-XX:+VerifyHaep", "'VerifyHaep'. Did you mean 'VerifyHeap'?"),
        ("-Xcmop", "-Xcmop. Did you mean '-Xcomp'?"),
        ("-XX:+UseG1GC", "-XX:GC=NAME"),
        ("-XX:ParallelGCThreads=many", "expected a whole number"),
        ("-XX:ObjectAlignmentInBytes=16", "ObjectAlignmentInBytes=16"),
        ("-Xmx100000t", "Could not reserve enough space"),
        (f"-XXaltjvm={HOTSPOT_HOME}/lib/server", "runs no other VM"),
        ("-Xss1k", "-Xss"),
        ("-Xlog:cg", "Did you mean 'gc'?"),
        ("-javaagent:agent.jar", "does not support Java agents"),
        ("-agentlib:jdwp", "does not support JVMTI agents"),
        ("-XX:StartFlightRecording", "does not support JDK Flight Recorder"),
        ("-XX:+StartAttachListener", "does not support the attach mechanism"),
        ("-Xshare:on", "does not support class-data sharing"),
    ],
)
def test_bad_option_is_named(option: str, message: str) -> None:
    result = run(WINNOW, option, "-version")
    assert result.returncode == 1
    assert message in result.stdout + result.stderr


@pytest.mark.parametrize(("collector", "idle"), [("region", []), ("scavenge", ["MaxGCPauseMillis"])])
def test_option_that_the_collector_does_not_use_is_named(collector: str, idle: list[str]) -> None:
    result = run(WINNOW, f"-XX:GC={collector}", "-XX:MaxGCPauseMillis=5", "-XX:SurvivorRatio=4", "-version")
    assert result.returncode == 0
    assert [line.split()[-1] for line in result.stderr.splitlines() if line.startswith("Warning")] == idle


@pytest.mark.parametrize(
    ("action", "error"),
    [("fill", "java.lang.OutOfMemoryError: Java heap space"), ("recurse", "java.lang.StackOverflowError")],
)
def test_exhaustion_is_a_java_error(programs: Path, action: str, error: str) -> None:
    result = run(WINNOW, "-Xmx16m", "Probe", action, cwd=programs)
    assert result.returncode == 1
    assert result.stderr.startswith(f'Exception in thread "main" {error}\n\tat ')


@pytest.mark.parametrize(
    ("action", "error"),
    [("huge-thread", "OutOfMemoryError: unable to create native thread"), ("suspend", "not support Thread.suspend")],
)
def test_refusal_can_be_caught(programs: Path, action: str, error: str) -> None:
    caught, after = output(WINNOW, "Probe", action, cwd=programs)
    assert error in caught
    assert after == "carried on"


@pytest.mark.parametrize("size", ["-Xss256k", "-Xss4m"])
def test_main_thread_has_the_same_stack_as_others(programs: Path, size: str) -> None:
    main, other = map(int, output(WINNOW, "-Xint", size, "Probe", "depths", cwd=programs))
    assert main == pytest.approx(other, rel=0.05)


@pytest.mark.parametrize("java", [WINNOW, JAVA_HOME / "bin/java"])
def test_it_is_winnow_and_never_hotspot(programs: Path, java: Path) -> None:
    hostile = {"LD_LIBRARY_PATH": f"{HOTSPOT_HOME}/lib/server:{HOTSPOT_HOME}/lib", "JAVA_HOME": str(HOTSPOT_HOME)}
    hostile["JDK_ALTERNATE_VM"] = f"{HOTSPOT_HOME}/lib/server"
    for variables in ({}, hostile):
        name, home = output(java, "Probe", "properties", "java.vm.name", "java.home", cwd=programs, **variables)
        assert "Winnow" in name
        assert Path(home) == JAVA_HOME
        maps = output(java, "Probe", "maps", cwd=programs, **variables)
        assert {line.split(maxsplit=5)[5] for line in maps if "libjvm" in line} == {f"{JAVA_HOME}/lib/server/libjvm.so"}


def test_stray_copy_of_the_launcher_refuses_to_run(tmp_path: Path) -> None:
    result = run(shutil.copy(WINNOW, tmp_path), "-version", LD_LIBRARY_PATH=f"{HOTSPOT_HOME}/lib")
    assert result.returncode == 1
    assert "not in the bin folder of a built Winnow JDK" in result.stderr


def test_jemalloc_serves_malloc() -> None:
    bindings = run(WINNOW, "-version", LD_DEBUG="bindings", LD_BIND_NOW="1").stderr.splitlines()
    for library in ("libjvm.so", "libjava.so"):
        (binding,) = (line for line in bindings if f"/{library} [0] to " in line and "symbol `malloc'" in line)
        assert "libjemalloc" in binding


def test_java_home_in_an_awkward_path(programs: Path, tmp_path: Path) -> None:
    home = shutil.copytree(JAVA_HOME, tmp_path / "mön jdk", symlinks=True)
    assert output(home / "bin/java", "-cp", programs, "Probe", "properties", "java.home") == [str(home)]


def test_options_from_files_and_variables(programs: Path, tmp_path: Path) -> None:
    (tmp_path / "options").write_bytes(f'# comment\r\n-cp "{programs}"\r\n-Dfile="from file"\r\n'.encode())
    result = run(
        *(WINNOW, "@options", "-Dboth=line", "Probe", "properties", "file", "tool", "jdk", "both"),
        cwd=tmp_path,
        JAVA_TOOL_OPTIONS="-Dtool='two wörds'  -Dboth=variable",
        JDK_JAVA_OPTIONS="-Djdk=1",
    )
    assert result.stdout.splitlines() == ["from file", "two wörds", "1", "line"]
    assert "Picked up JAVA_TOOL_OPTIONS" in result.stderr


def test_jar_tool_jars_and_the_boot_path(programs: Path, tmp_path: Path) -> None:
    jar = tmp_path / "my äpp.jar"
    output(JAVA_HOME / "bin/jar", "--create", "--file", jar, "--main-class", "Probe", "-C", programs, ".")
    assert output(WINNOW, "-jar", jar, "echo", "é", "a b") == ["é", "a b"]
    assert output(WINNOW, "-cp", f"{tmp_path}/*", "Probe", "echo", "wildcard") == ["wildcard"]
    assert output(WINNOW, f"-Xbootclasspath/a:{jar}", "Probe", "echo", "boot", cwd=tmp_path) == ["boot"]

    os.truncate(jar, jar.stat().st_size // 2)
    result = run(WINNOW, "-jar", jar)
    assert (result.returncode, result.stderr) == (1, f"Error: Invalid or corrupt jarfile {jar}\n")


@pytest.mark.parametrize("tool", ["jar", "javac", "javap", "jdeps", "jshell", "keytool"])
def test_tools_run_on_winnow(tool: str) -> None:
    assert "Winnow" in run(JAVA_HOME / "bin" / tool, "-J-showversion", "--help").stderr


def test_management_agent_starts(programs: Path) -> None:
    result = run(WINNOW, "-Dcom.sun.management.config.file=missing.properties", "Probe", "echo", cwd=programs)
    assert result.returncode == 1
    assert "Config file not found: missing.properties" in result.stderr


def test_source_file_mode(tmp_path: Path) -> None:
    source = tmp_path / "Script.java"
    source.write_text('class Script { public static void main(String[] a) { System.out.println(a[0] + "!"); } }')
    assert output(WINNOW, source, "hello") == ["hello!"]


@pytest.mark.parametrize("ending", ["echo", "exit 3", "halt 4", "throw"])
def test_statistics_are_written_on_every_way_out(programs: Path, tmp_path: Path, ending: str) -> None:
    run(WINNOW, f"-XX:StatsFile={tmp_path}/stats.json", "-Xmx40m", "Probe", *ending.split(), cwd=programs)
    assert json.loads((tmp_path / "stats.json").read_text())["options"]["MaxHeapSize"] == 40 << 20


@pytest.mark.parametrize("ending", ["return", "exit"])
@pytest.mark.parametrize("collector", ["scavenge", "cms"])
def test_ending_among_busy_threads(programs: Path, tmp_path: Path, collector: str, ending: str) -> None:
    statistics = tmp_path / "stats.json"
    output(WINNOW, "-Xmx16m", f"-XX:GC={collector}", f"-XX:StatsFile={statistics}", "BusyExit", ending, cwd=programs)
    assert json.loads(statistics.read_text())["gc"]["count"] > 0


def test_flags_show_effective_values() -> None:
    lines = output(WINNOW, "-XX:+PrintFlagsFinal", "-Xmn8m", "-Xint", "-version")
    values = {words[1]: words[3] for words in map(str.split, lines[1:])}
    assert (values["NewSize"], values["ExecutionMode"]) == (str(8 << 20), "interpreted")
    assert int(values["MaxHeapSize"]) > 0


def test_many_short_threads_leave_memory_flat(programs: Path) -> None:
    assert output(WINNOW, "-Xms16m", "-Xmx16m", "-XX:+AlwaysPreTouch", "ManyThreads", cwd=programs) == ["240000 flat"]


def test_help_and_version_are_winnows_own() -> None:
    version = output(WINNOW, "--version")
    name, number = version[0].split()
    assert name == "Winnow" and f"(build {number}," in version[-1]
    assert output(JAVA_HOME / "bin/java", "--version") == version[1:]
    help_lines = output(WINNOW, "--help")
    assert help_lines[0] == version[0] and any("-XX:GC=NAME" in line for line in help_lines)
    assert "--module-path" in run(WINNOW, "-help").stderr


@pytest.mark.skipif((JAVA_HOME / "lib/wide").exists(), reason="this build has both widths")
@pytest.mark.parametrize("option", ["-Xmx32g", "-XX:-UseCompressedOops"])
def test_the_way_to_wide_references_is_named(option: str) -> None:
    result = run(WINNOW, option, "-version")
    assert result.returncode == 1
    assert "scripts/build release" in result.stderr
