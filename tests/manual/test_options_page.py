"""docs/options.md against the VM's own list of options."""

import re
import subprocess

import pytest
from trees import ROOT, WINNOW

PAGE = (ROOT / "docs/options.md").read_text()
# What the page shows outside its blocks of code, which hold a mistake.
PROSE = re.sub("```.*?```", "", PAGE, flags=re.DOTALL)
ALREADY_SO = re.findall("`(-X.*?)`", PROSE.split("## Accepted because")[1])


def winnow(*options: str) -> str:
    return subprocess.run([WINNOW, *options, "-version"], env={}, check=True, capture_output=True, text=True).stdout


@pytest.fixture(scope="module")
def defaults() -> dict[str, str]:
    return dict(re.findall(r"^ *\w+ (\w+) += (\S*) ", winnow("-XX:+PrintFlagsFinal"), re.MULTILINE))


def names(text: str) -> list[str]:
    return re.findall(r"-XX:[+-]?(\w+)", text)


def test_the_page_and_the_vm_have_the_same_options(defaults: dict[str, str]) -> None:
    assert set(defaults) - set(names(PROSE)) == set()
    assert set(names(PROSE)) - set(defaults) - set(names(" ".join(ALREADY_SO))) == set()


def test_the_defaults_are_the_vms(defaults: dict[str, str]) -> None:
    """Those that are plain values, and not rules such as "1/4 of memory"."""
    stated = {}
    for options, default in re.findall(r"^\| (`.*?) \| `?(\S+?)`? \|.*\|$", PROSE, re.MULTILINE):
        if size := re.fullmatch(r"(\d+)([kmg])", default):
            default = str((int(size[1]) << 10 * (1 + "kmg".index(size[2]))) // (1024 if "KILOBYTES" in options else 1))
        if names(options) and default != "processors":
            stated[names(options)[0]] = {"on": "true", "off": "false"}.get(default, default)
    assert len(stated) > 20
    assert stated == {name: defaults[name] for name in stated}


def test_every_option_without_a_value_is_accepted() -> None:
    shown = re.findall("`(-[^`]*)`", "".join(re.findall(r"^\| (`.*?) \|", PROSE, re.MULTILINE)))
    whole = [option for option in shown if re.fullmatch(r"-X[a-z:]*[a-z]|-verbose:\w+|-[de]s?a|--enable-\w+", option)]
    assert len(whole) > 10
    winnow(*whole, *ALREADY_SO, "-Xmixed")
