"""Checks a collector under stress and with the heap verifier: on the mock host, and then on Java programs."""
import argparse
import json
import os
import re
import shlex
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from .errors import LabError
from .installation import Installation
from .jvm import absolute_flag, probe
from .study import Config

_TIMEOUT_S = 120
_SHOWN_LINES = 40
_WIDE = "-XX:-UseCompressedOops"
_REPLAY_CHECKS, _SEEDS_IN_A_CHECK = 4, 10
_REPEAT = "To repeat it:"
# A workload, a tier, and the bytes between forced collections. Together they cover every kind of reference access.
_JAVA_CHECKS = (
    ("weak", "-Xint", "1m"), ("refarray", "-Xint", "1m"), ("queues", "-Xint", "1m"),
    ("weak", "-Xmixed", "512k"), ("refarray", "-Xmixed", "512k"), ("queues", "-Xmixed", "512k"),
    ("arrays", "-Xmixed", "1m"), ("cache", "-Xmixed", "1m"), ("concurrent", "-Xmixed", "512k"),
    ("streams", "-Xmixed", "1m"), ("h2", "-Xmixed", "2m"), ("rhino", "-Xmixed", "2m"),
    ("graph", "-Xcomp", "512k"), ("collections", "-Xcomp", "1m"),
)


@dataclass(frozen=True)
class _Check:
    name: str
    command: list[str]
    variables: dict[str, str] = field(default_factory=dict)
    on_java: bool = False

    def __str__(self) -> str:
        return " ".join([*(f"{name}={shlex.quote(value)}" for name, value in self.variables.items()),
                         shlex.join(self.command)])


def check_collector(options: argparse.Namespace, installation: Installation) -> int:
    for flag in options.flags:
        if not flag.startswith("-XX:"):
            raise LabError(f"only -XX: options can be given to a collector, not '{flag}'")
    if options.collector in ("none", "help"):
        raise LabError(f"-XX:GC={options.collector} never collects, so there is nothing to check")
    flags = [absolute_flag(f"-XX:GC={options.collector}", Path.cwd()), *options.flags]
    config = Config(options.collector, str(installation.winnow_home), flags, [], {})
    probe(config)
    checks = [*_replay_checks(flags, options.seed, installation), *_mock_host_checks(flags, options.seed, installation),
              *_java_checks(config, options.seed, installation)]
    checks = [check for check in checks if options.only in check.name]
    if not checks:
        raise LabError(f"no check has '{options.only}' in its name")
    for check in checks:
        _require_built(Path(check.command[0]), installation)
        start = time.monotonic()
        failure = _run(check)
        print(f"{'FAILED' if failure else 'ok':6} {time.monotonic() - start:5.1f} s  {check.name}", flush=True)
        if failure:
            print(f"\n{failure}" if _REPEAT in failure else f"\n{failure}\n\n{_REPEAT}\n  {check}")
            return 1
    print(f"{options.collector} passed {len(checks)} checks")
    return 0


def _require_built(program: Path, installation: Installation) -> None:
    if not program.exists():
        raise LabError(f"there is no {program}: build the targets gc_tests and gc_replay first"
                       + (f", with\n  cmake --build {shlex.quote(str(installation.build))} --target gc_tests gc_replay"
                          if installation.is_build_tree else ", and install again"))


def _replay_checks(flags: list[str], seed: int, installation: Installation) -> Iterator[_Check]:
    """They come first, since what they find repeats exactly. Each --seed has its own run of the scheduler's seeds."""
    if _WIDE in flags and installation.has_second_width:
        print("The seeded scheduler is built for 32-bit references here, so its checks are left out.")
        return
    flags = [flag for flag in flags if flag != _WIDE]
    collector = flags[0].removeprefix("-XX:GC=")
    scheduled = Path(collector.removesuffix(".so") + "-scheduled.so")
    if scheduled.is_absolute() and scheduled.exists():
        collector = str(scheduled)
    elif scheduled.is_absolute():
        print(f"There is no {scheduled}, so the seeded scheduler cannot switch threads inside the plug-in's own code.")
    for index in range(_REPLAY_CHECKS):
        first = (seed % 2**32 * _REPLAY_CHECKS + index) * _SEEDS_IN_A_CHECK
        yield _Check(f"mock host: replay of seeds {first} to {first + _SEEDS_IN_A_CHECK - 1}",
                     [str(installation.mock_host_replay), str(first), str(_SEEDS_IN_A_CHECK)],
                     {"WINNOW_TEST_GC": " ".join([collector, *flags[1:]])})


def _mock_host_checks(flags: list[str], seed: int, installation: Installation) -> Iterator[_Check]:
    """One process for each test, so that a crash has a name."""
    program = installation.mock_host_tests(is_wide=_WIDE in flags)
    flags = [flag for flag in flags if flag != _WIDE]
    _require_built(program, installation)
    variables = {"WINNOW_TEST_GC": " ".join(flags).removeprefix("-XX:GC="), "RC_PARAMS": f"seed={seed}"}
    listing = subprocess.run([program, "--gtest_list_tests", "--gtest_filter=*/given"], env=os.environ | variables,
                             capture_output=True, text=True, check=True).stdout
    for suite, tests in re.findall(r"^On/(\w+)\.\n((?:  .*\n)+)", listing, re.MULTILINE):
        for test in re.findall(r"^  (\w+)/given", tests, re.MULTILINE):
            yield _Check(f"mock host: {suite}.{test}", [str(program), f"--gtest_filter=On/{suite}.{test}/given"],
                         variables)


def _java_checks(config: Config, seed: int, installation: Installation) -> Iterator[_Check]:
    for workload, tier, stress in _JAVA_CHECKS:
        yield _Check(f"java: {workload} {tier}",
                     [config.java, *config.flags, tier, "-Xmx128m", "-XX:+VerifyHeap", f"-XX:GCStress={stress}",
                      f"-XX:GCStressSeed={seed}", "-jar", str(installation.workloads_jar), "-s", "small", workload],
                     on_java=True)


def _run(check: _Check) -> str | None:
    """What went wrong, if anything."""
    with tempfile.TemporaryDirectory(prefix="winnow-lab-") as scratch:
        statistics = Path(scratch, "statistics.json")
        added = [f"-XX:StatsFile={statistics}"] if check.on_java else []
        try:
            end = subprocess.run([check.command[0], *added, *check.command[1:]], env=os.environ | check.variables,
                                 cwd=scratch, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                                 stderr=subprocess.STDOUT, text=True, errors="replace", timeout=_TIMEOUT_S)
        except subprocess.TimeoutExpired:
            return f"It did not end in {_TIMEOUT_S} s."
        if end.returncode != 0 or "PASSED" not in end.stdout:
            # The seeded scheduler gives the command for the one seed that failed.
            output, repeat, command = end.stdout.partition(_REPEAT)
            lines = [line for line in output.splitlines() if line and not re.match(r"\[[ =-]|Note:|Running|ok ", line)]
            ending = signal.strsignal(-end.returncode) if end.returncode < 0 else f"Exit status {end.returncode}"
            return "\n".join([*lines[:_SHOWN_LINES], f"\n{repeat}{command.rstrip()}" if repeat else str(ending)])
        if check.on_java and json.loads(statistics.read_text())["gc"]["count"] == 0:
            return "No collection happened."
    return None
