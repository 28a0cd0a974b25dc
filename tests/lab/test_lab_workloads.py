"""The workloads' jar, on HotSpot."""
import re
import subprocess
import zipfile

import pytest

from lab_support import HOTSPOT, WORKLOADS_JAR
from winnow_lab.catalog import SIZES, read_catalog
from winnow_lab.program_output import iteration_ms, latency_ms

CATALOG = read_catalog(WORKLOADS_JAR)


def java(*arguments, flags=()):
    return subprocess.run([HOTSPOT / "bin/java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", *flags,
                           "-jar", WORKLOADS_JAR, *arguments], capture_output=True, text=True, timeout=300)


@pytest.mark.parametrize("name", CATALOG)
def test_workload_passes_twice_with_any_number_of_threads_and_leaves_no_files(name, tmp_path):
    threads = ["-t", "6"] if CATALOG[name].threaded else []
    scratch = tmp_path / "with space"
    scratch.mkdir()
    done = java("-n", "2", "-s", "small", *threads, name,
                flags=["-Xmx64m", f"-Djava.io.tmpdir={scratch}", "-Duser.language=tr", "-Duser.country=TR"])
    assert (done.returncode, done.stderr) == (0, "")
    assert re.search(r"completed warmup 1 in \d+ msec.*PASSED in \d+ msec", done.stdout, re.DOTALL)
    assert not list(scratch.iterdir())


def test_every_size_of_every_workload_has_a_checksum():
    recorded = zipfile.ZipFile(WORKLOADS_JAR).read("winnow/workloads/recorded.txt").decode()
    assert re.findall(r"^(\w+) +(\w+) +[0-9a-f]+ ", recorded, re.MULTILINE) == [
        (name, size) for name in CATALOG for size in SIZES]


def test_a_wrong_checksum_fails():
    done = java("-s", "small", "--expect", "1234", "list")
    assert done.returncode == 3
    assert "Validation FAILED" in done.stderr and "PASSED" not in done.stdout


@pytest.mark.parametrize("name", ["graph", "queues"])
def test_a_full_heap_ends_the_run_with_out_of_memory(name):
    done = java(name, flags=["-Xmx8m"])
    assert done.returncode == 1
    assert "OutOfMemoryError" in done.stderr


def test_scale_multiplies_the_live_set():
    assert java("-s", "small", "--scale", "2", "list", flags=["-Xmx12m"]).returncode == 0
    assert "OutOfMemoryError" in java("-s", "small", "--scale", "8", "list", flags=["-Xmx12m"]).stderr


def test_at_a_fixed_rate_requests_wait_for_their_arrival_and_queue_when_it_is_too_high():
    def serve(rate):
        output = java("-s", "small", "--rate", str(rate), "--requests", "6400", "cache").stdout
        return latency_ms(output)["fixed-rate"], iteration_ms(output)

    assert serve(16_000)[1] >= 399
    # All arrive at once, so the median request waits for over a thousand others.
    flooded, _ = serve(2_000_000_000)
    assert flooded["p50"] > 0.1


def test_metered_latency_is_never_below_simple_latency_and_sees_a_pause():
    done = java("-s", "small", "-t", "1", "--latency", "cache", flags=["-Xmx8m", "-Xlog:gc"])
    latency = latency_ms(done.stdout)
    assert list(latency) == ["simple", "metered-100ms", "metered-full"]
    simple = list(latency["simple"].values())
    assert 0 < simple[0] and simple == sorted(simple)
    assert all(metered >= plain for metered, plain in zip(latency["metered-full"].values(), simple))
    pauses = sorted(map(float, re.findall(r"Pause .* ([\d.]+)ms", done.stdout)))
    assert latency["simple"]["max"] >= pauses[len(pauses) // 2]


def test_the_harness_and_the_gc_kernels_need_no_method_handles_or_management_beans():
    loaded = java("-s", "small", "trees", flags=["-Xshare:off", "-verbose:class"]).stdout
    assert "PASSED" in loaded
    assert not re.search(r"LambdaForm\$MH|java\.lang\.management", loaded)


@pytest.mark.parametrize("arguments, message", [
    ([], "name a workload"),
    (["tree"], "unknown workload 'tree'"),
    (["-s", "huge", "trees"], "unknown size 'huge'"),
    (["-n", "0", "trees"], "-n needs a positive whole number"),
    (["trees", "-n"], "-n needs a value"),
    (["--fast", "trees"], "unknown option '--fast'"),
    (["-t", "2", "list"], "-t does not apply to list"),
    (["--scale", "2", "h2"], "--scale does not apply to h2"),
    (["--rate", "100", "trees"], "--rate does not apply to trees"),
    (["--latency", "trees"], "--latency does not apply to trees"),
])
def test_bad_usage_names_its_cause(arguments, message):
    done = java(*arguments)
    assert done.returncode == 2
    assert message in done.stderr
