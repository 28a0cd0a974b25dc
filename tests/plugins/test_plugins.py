"""Plug-ins: the template, the tutorial's collector, and the files that are refused."""

import json
import re
import subprocess
from pathlib import Path

import pytest
from trees import BUILD, ROOT, WINNOW

LAB = BUILD / "bin/winnow-lab"
STRESS = ["-Xmx64m", "-XX:+VerifyHeap", "-XX:GCStress=1m"]
WORKLOAD = ["-jar", BUILD / "share/winnow/workloads.jar", "-s", "small", "refarray"]


def run(*command: str | Path, cwd: Path, status: int | None = 0) -> str:
    result = subprocess.run(command, cwd=cwd, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8",
                            errors="replace", timeout=600, check=False)
    assert status in (None, result.returncode), result.stdout
    return result.stdout


def build(folder: Path, name: str, edits: list[tuple[str, str]], lab: Path = LAB) -> Path:
    run(lab, "new-collector", name, cwd=folder)
    source = folder / name / "collector.cpp"
    text = source.read_text()
    for old, new in edits:
        assert text.count(old) == 1, old
        text = text.replace(old, new)
    source.write_text(text)
    run("cmake", "-S", name, "-B", f"{name}/build", "-DCMAKE_CXX_FLAGS=-Werror", cwd=folder)
    run("cmake", "--build", f"{name}/build", cwd=folder)
    return folder / name / f"build/lib{name}.so"


def tutorial_edits() -> list[tuple[str, str]]:
    def side(diff: str, sign: str) -> str:
        return "".join(line[1:] + "\n" for line in diff.splitlines() if line[0] in (" ", sign))

    page = (ROOT / "docs/writing-a-collector.md").read_text()
    return [(side(diff, "-"), side(diff, "+")) for diff in re.findall(r"^```diff\n(.*?)^```", page, re.M | re.S)]


def statistics_of(java: Path, *flags: str, cwd: Path) -> dict:
    assert "PASSED" in run(java, *flags, *STRESS, "-XX:StatsFile=statistics.json", *WORKLOAD, cwd=cwd)
    return json.loads((cwd / "statistics.json").read_text())


@pytest.fixture(scope="module")
def folder(tmp_path_factory: pytest.TempPathFactory) -> Path:
    return tmp_path_factory.mktemp("plug-ins") / "déjà vu"


@pytest.fixture(scope="module")
def tutorial(folder: Path) -> Path:
    folder.mkdir()
    return build(folder, "mygc", tutorial_edits())


def test_the_template_runs_on_an_installed_winnow(tmp_path: Path) -> None:
    run("cmake", "--install", BUILD, "--prefix", "prefix", cwd=tmp_path)
    plugin = build(tmp_path, "first", [], tmp_path / "prefix/bin/winnow-lab")
    assert str(BUILD) not in (tmp_path / "first/CMakeLists.txt").read_text()
    assert len((tmp_path / "first/collector.cpp").read_text().splitlines()) <= 150
    statistics = statistics_of(tmp_path / "prefix/bin/winnow", "-XX:+AlwaysCompactFully", f"-XX:GC={plugin.name}",
                               cwd=plugin.parent)
    assert statistics["options"]["AlwaysCompactFully"] is True
    assert statistics["gc"]["count"] > 0 and statistics["plugin"]["marked_bytes"] > 0


@pytest.mark.parametrize("tier", ["-Xint", "-Xcomp"])
def test_the_tutorial_collector_logs_and_evacuates(tutorial: Path, folder: Path, tier: str) -> None:
    gc = statistics_of(WINNOW, tier, f"-XX:GC={tutorial}", cwd=folder)["gc"]
    assert gc["phases"]["evacuate"]["count"] > 0 and gc["barriers"]["logged_entries"] > 0


def test_the_tutorial_collector_passes_on_the_mock_host(tutorial: Path, folder: Path) -> None:
    output = run(LAB, "check-collector", "mygc/build/libmygc.so", "--only", "mock host", cwd=folder)
    assert "RandomMutators" in output and "passed" in output


def test_a_broken_barrier_is_named_and_can_be_repeated(tmp_path: Path) -> None:
    plugin = build(tmp_path, "broken", [*tutorial_edits(), ("kind_of(holder) != kYoung", "kind_of(holder) == kYoung")])
    output = run(LAB, "check-collector", plugin, "--only", "RandomMutators", cwd=tmp_path, status=1)
    assert "an old slot holds a young object unremembered" in output
    command = output.split("To repeat it:\n")[1]
    assert "unremembered" in run("sh", "-c", command, cwd=tmp_path, status=None)


# The barrier logs to one list for all threads, and two of them can claim the same place in it.
RACING_BARRIER = [
    ("struct MyBarriers :", "Slot* shared_log[1 << 22];\nSlot** log_top = shared_log;\n\nstruct MyBarriers :"),
    ("Remembered::Buffer::log(ops, remembered, slot);", """
        const Word top = ops.load64(reinterpret_cast<uintptr_t>(&log_top));
        ops.store64(top, slot);
        ops.store64(reinterpret_cast<uintptr_t>(&log_top), top + sizeof(Slot*));"""),
    ("world) override {", "world) override {\nremembered_.consume({shared_log, std::exchange(log_top, shared_log)});"),
]


def test_a_planted_race_is_found_and_repeats_from_its_seed(tmp_path: Path) -> None:
    plugin = build(tmp_path, "racing", [*tutorial_edits(), *RACING_BARRIER])
    output = run(LAB, "check-collector", plugin, "--only", "replay", cwd=tmp_path, status=1)
    assert "an old slot holds a young object unremembered" in output
    repeats = [run("sh", "-c", output.split("To repeat it:\n")[1], cwd=tmp_path, status=1) for _ in range(3)]
    endings = {re.search(r"^FAILED .* schedule .*", repeat, re.M)[0] for repeat in repeats}
    assert len(endings) == 1 and " 1 mutators" not in endings.pop()
    assert all("unremembered" in repeat for repeat in repeats)
    # With no switch inside the barrier, the same seed passes: the fault is the race, and nothing else.
    command = repeats[0].split("To repeat it:\n")[1]
    assert "PASSED" in run("sh", "-c", command.replace("-scheduled.so", ".so"), cwd=tmp_path)


def test_a_study_names_a_plugin_by_a_relative_path(tutorial: Path, folder: Path, tmp_path: Path) -> None:
    (folder / "study.toml").write_text('invocations = 1\nsize = "small"\nheap_mb = [32]\n[workloads.trees]\n'
                                       '[configs.mine]\nflags = ["-XX:GC=mygc/build/libmygc.so"]\n')
    run(LAB, "run", folder / "study.toml", "--out", "out", cwd=tmp_path)
    assert ",ok," in (tmp_path / "out/results.csv").read_text()


def restamped(plugin: Path, word: int) -> bytes:
    """As if built for another version, width of references or set of headers."""
    content = plugin.read_bytes()
    stamp = re.search(rb"winnow-plugin-stamp [^\0]+", content)[0]
    words = stamp.split()
    words[word] = b"9" * len(words[word])
    return content.replace(stamp, b" ".join(words))


def test_what_is_no_plugin_for_this_vm_is_refused(tutorial: Path, tmp_path: Path) -> None:
    for content, reason in [
        (None, "No such file"),
        (b"", "not a shared library"),
        (b"INPUT(-lc)\n", "not a shared library"),
        (tutorial.read_bytes()[:20000], "cut short"),
        ((BUILD / "jdk/lib/libjli.so").read_bytes(), "no Winnow plug-in"),
        (restamped(tutorial, 1), "built for Winnow 999"),
        (restamped(tutorial, 2), "built for 99-bit references"),
        (restamped(tutorial, 3), "built against other headers"),
    ]:
        if content is not None:
            (tmp_path / "libbad.so").write_bytes(content)
        assert reason in run(WINNOW, "-XX:GC=libbad.so", "-version", cwd=tmp_path, status=1)
    assert "not a file" in run(WINNOW, "-XX:GC=./", "-version", cwd=tmp_path, status=1)
    itself = f"-XX:GC={BUILD}/jdk/lib/server/libjvm.so"
    assert "but defines 0" in run(WINNOW, itself, "-version", cwd=tmp_path, status=1)


def test_new_collector_overwrites_nothing(tutorial: Path, folder: Path) -> None:
    assert "exists" in run(LAB, "new-collector", "mygc", cwd=folder, status=2)
    assert "MyBarriers" in (folder / "mygc/collector.cpp").read_text()
    assert "no name" in run(LAB, "new-collector", "my gc", cwd=folder, status=2)
