"""The paper builds from its stored results, in a copy of its folder. papers/packages.txt lists what it needs."""
import json
import re
import shutil
import subprocess

import pytest

from lab_support import BUILD, REPOSITORY
from winnow_lab.archive import read_archive
from winnow_lab.study_file import read_toml

PAPER = REPOSITORY / "papers" / "collectors"


def test_the_stored_results_are_of_the_bundled_study_and_hold_no_private_path():
    members = read_archive(PAPER / "results.tar.xz")[1]
    stored = json.loads(members["results/plan.json"].content)["content"]["study"]
    study = read_toml(REPOSITORY / "experiments/studies/collectors.toml")
    assert stored["configs"].keys() == study["configs"].keys() and stored["groups"].keys() == study["groups"].keys()
    folders = {folder for member in members.values() for folder in re.findall(rb'["=]/(\w+/\w+)', member.content)}
    assert folders <= {b"usr/share"}


@pytest.mark.skipif(not shutil.which("latexmk"), reason="install papers/packages.txt")
def test_a_copy_of_the_folder_builds_with_the_figures_of_the_report(tmp_path):
    copy = shutil.copytree(PAPER, tmp_path / "mon résumé", ignore=shutil.ignore_patterns("build"))
    made = subprocess.run(["make", f"LAB={BUILD}/bin/winnow-lab"], cwd=copy, capture_output=True, text=True)
    assert made.returncode == 0, made.stdout + made.stderr
    assert "undefined" not in (copy / "build/paper.log").read_text(errors="replace").lower().replace("font shape", "")

    text = subprocess.run(["pdftotext", "-raw", copy / "build/paper.pdf", "-"], capture_output=True, text=True).stdout
    table = (copy / "build/stored/results/tables/ratios.md").read_text(encoding="utf-8")
    ratio, interval = re.search(r"^\| scavenge / [^|]*\| ([\d.]+)\W* (\[.*?\])", table, re.MULTILINE).groups()
    assert f"a ratio of {ratio} {interval}" in " ".join(text.split())
