"""Packing results, and reproducing them from the archive."""
import io
import json
import lzma
import re
import shutil
import socket
import subprocess
import tarfile

import pytest

from winnow_lab.archive import read_archive
from winnow_lab.report.agreement import verdict
from winnow_lab.report.intervals import Estimate
from winnow_lab.version import VERSION

STUDY = """
invocations = 2
ratios = [{ config = "a", baselines = ["b"], metric = "pause_total_ms" }]
[configs.a]
flags = ["-Dpauses=1,3"]
[configs.b]
flags = ["-Dpauses=8"]
[workloads.trees]
"""
TOP = "winnow-study/"


@pytest.fixture
def archive(lab):
    return lab.root / "données à publier.tar.xz"


def pack(lab, archive, *options):
    answer = lab("pack", lab.out, "--out", archive, *options)
    assert answer.status == 0, answer.err
    return {name: member.content for name, member in read_archive(archive)[1].items()}


def write(folder, texts):
    for name, text in texts.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")


def source_of(members, name):
    prefix = f"source/{name}/"
    return {path.removeprefix(prefix): text.decode() for path, text in members.items() if path.startswith(prefix)}


def rewrite(archive, change):
    """`change` alters the list of headers and contents."""
    with tarfile.open(archive) as tar:
        members = [(header, tar.extractfile(header).read()) for header in tar]
    with tarfile.open(archive, "w:xz") as tar:
        for header, content in change(members):
            header.size = len(content)
            tar.addfile(header, io.BytesIO(content))


def extra(name, kind=tarfile.REGTYPE, target=""):
    header = tarfile.TarInfo(name)
    header.type, header.linkname = kind, target
    return lambda members: [*members, (header, b"x" if kind == tarfile.REGTYPE else b"")]


def edited(name, old, new):
    return lambda members: [(header, content.replace(old, new) if header.name == TOP + name else content)
                            for header, content in members]


def test_even_a_brief_archive_gives_the_same_figures_and_tables_as_its_folder(lab, archive):
    lab.run("heap_mb = [8, 16]" + STUDY)
    lab("report", lab.out)
    whole, brief = (pack(lab, archive, "--no-source", *options)["results/runs/000000.json"]
                    for options in ([], ["--brief"]))
    assert whole.count(b'"Pause Young", 9') == 2 * brief.count(b'"Pause Young", 9') == 12
    assert b"code_bytes" in whole and b"code_bytes" not in brief
    assert lab("reproduce", archive).status == 0
    copy = lab.root / "données à publier" / "results"
    products = [*lab.out.glob("figures/*"), *lab.out.glob("tables/*"), lab.out / "numbers.tex"]
    assert len(products) > 20
    assert all((copy / file.relative_to(lab.out)).read_bytes() == file.read_bytes() for file in products)
    subprocess.run(["sha256sum", "--check", "--quiet", "SHA256SUMS"], cwd=copy.parent, check=True)


@pytest.mark.parametrize("missing, described", [((5, 6, 7), "4 runs, none failed"), ((5,), "8 runs, 1 gave no result")])
def test_a_stopped_study_is_cut_to_whole_invocations_but_one_with_a_gap_is_not(lab, archive, missing, described):
    lab.run(STUDY, "--invocations", 4)
    for number in missing:
        (lab.out / f"runs/{number:06}.json").unlink()
    lab("report", lab.out)
    pack(lab, archive, "--no-source")
    lab("reproduce", archive, "--out", lab.root / "copy")
    numbers = (lab.out / "numbers.tex").read_text()
    assert ", ".join(re.findall(r"{study/(?:runs|failures)}{(.*)}", numbers)) == described
    assert (lab.root / "copy/results/numbers.tex").read_text() == numbers


def test_the_same_results_give_the_same_archive(lab, archive):
    lab.run(STUDY)
    pack(lab, archive, "--no-source")
    assert lab("pack", lab.out, "--no-source").out == f"{lab.out}.tar.xz\n"
    assert archive.read_bytes() == (lab.root / "résultats finaux.tar.xz").read_bytes()


def test_an_archive_names_no_user_home_host_or_environment(lab, archive, tmp_path, monkeypatch):
    home = tmp_path / "maison d'Élise"
    write(home, {"mon appli.jar": "jar"})
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("USER", "elise")
    monkeypatch.setenv("SECRET_TOKEN", "swordfish")
    lab.run(f"""
        invocations = 1
        slurm.options = ["--mail-user=someone@example.org"]
        [configs.a]
        flags = ["-Dcache={home}/.cache", "-Ddata=/scratch/elise/in", "-Downer=elise", "-Dlent=/home/bertrand/x"]
        env = {{ PLAN = "Immix", WHO = "elise" }}
        [configs.chatty]
        wrapper = ["sh", "-c", "env; exit 1"]
        [workloads.trees]
        [workloads.mine]
        jar = "{home}/mon appli.jar"
        args = ["--user", "elise"]
        """)
    assert any("swordfish" in result.output for result in lab.results())
    members = pack(lab, archive, "--no-source")
    everything = lzma.decompress(archive.read_bytes()).decode()
    for private in ("swordfish", "lise", "maison", "bertrand", "someone", "tude des", tmp_path.name,
                    f'"{socket.gethostname()}"'):
        assert private not in everything
    study = json.loads(members["results/plan.json"])["content"]["study"]
    assert study["configs"]["a"]["flags"][:2] == ["-Dcache=<home>/.cache", "-Ddata=/scratch/<user>/in"]
    assert study["configs"]["a"]["env"]["PLAN"] == "Immix"
    assert "| `mon-appli.jar` | an input of mine |" in members["README.md"].decode()
    with tarfile.open(archive) as tar:
        assert {(header.uname, header.gname, header.uid, header.mtime) for header in tar} == {("", "", 0, 0)}


@pytest.mark.parametrize("change, message", [
    (edited("results/runs/000000.json", b'"pause_total_ms": 4', b'"pause_total_ms": 1'), "000000.json' does not match"),
    (lambda members: [member for member in members if "results.csv" not in member[0].name], "results.csv' does not"),
    (lambda members: members[:-1], "it has no SHA256SUMS"),
    (lambda members: members + members[-1:], "holds 'SHA256SUMS' twice"),
    (edited("manifest.json", b'"format": 1', b'"format": 2'), "it is in format 2, and this winnow-lab reads format 1"),
    (extra(TOP + "unlisted"), "'unlisted' does not match"),
    (extra(TOP + "../escaped"), "is not inside"),
    (extra(TOP + "results/../../escaped"), "is not inside"),
    (extra("escaped"), "is not inside"),
    (extra(TOP + "link", tarfile.SYMTYPE, ".."), "is a link or a device"),
    (extra(TOP + "link", tarfile.LNKTYPE, "study.toml"), "is a link or a device"),
    (extra(TOP + "pipe", tarfile.FIFOTYPE), "is a link or a device"),
])
def test_an_altered_archive_is_refused_before_anything_is_written(lab, archive, change, message):
    lab.run(STUDY.replace("invocations = 2", "invocations = 1"))
    pack(lab, archive, "--no-source")
    rewrite(archive, change)
    before = set(lab.root.rglob("*"))
    answer = lab("reproduce", archive, "--out", "unpacked")
    assert answer.status == 2 and message in answer.err
    assert set(lab.root.rglob("*")) == before


def test_a_cut_or_corrupt_archive_is_refused_and_so_is_an_absolute_member(lab, archive):
    lab.run(STUDY)
    pack(lab, archive, "--no-source")
    whole = archive.read_bytes()
    flips = [whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1:] for at in range(0, len(whole), 37)]
    for damaged in (b"", b"not an archive", whole[:len(whole) // 2], whole[:-1], *flips):
        archive.write_bytes(damaged)
        assert "is damaged" in lab("reproduce", archive, "--out", "unpacked").err
    for prefix in ("", TOP):
        archive.write_bytes(whole)
        rewrite(archive, extra(f"{prefix}{lab.root}/escaped"))
        assert "is not inside" in lab("reproduce", archive, "--out", "unpacked").err
    assert not (lab.root / "unpacked").exists() and not (lab.root / "escaped").exists()


def test_a_folder_with_other_files_is_left_alone(lab, archive):
    lab.run(STUDY)
    pack(lab, archive, "--no-source")
    assert "holds something other than this archive" in lab("reproduce", archive, "--out", lab.out).err


def test_an_installation_packs_the_source_that_it_carries(lab, archive):
    lab.run(STUDY)
    assert "Give it with --source winnow=DIR" in lab("pack", lab.out).err
    write(lab.root / "tree", {"CMakeLists.txt": "project", "gc/é.cpp": "code"})
    with tarfile.open(lab.installation.source_archive, "w:gz") as tar:
        tar.add(lab.root / "tree", f"winnow-{VERSION}")
    assert source_of(pack(lab, archive), "winnow") == {"CMakeLists.txt": "project", "gc/é.cpp": "code"}


def test_a_checkout_packs_the_source_that_the_study_ran(lab, archive, monkeypatch):
    checkout = lab.root / "checkout"
    committed = {"CMakeLists.txt": "project", "gc/heap.cpp": "old"}
    write(checkout, committed)
    for command in ("init", "add .", "-c user.name=Test -c user.email=test@example.org commit -m First"):
        subprocess.run(["git", *command.split()], cwd=checkout, check=True, capture_output=True)
    write(checkout, {"gc/mine.cpp": "new", "notes.txt": "private", "out/CMakeCache.txt": "", "out/made.cpp": ""})
    write(lab.installation.build, {"CMakeCache.txt": f"CMAKE_HOME_DIRECTORY:INTERNAL={checkout}\n"})
    monkeypatch.setattr("winnow_lab.jvm.PACKAGE_PARENT", checkout / "experiments")
    lab.run(STUDY)
    assert source_of(pack(lab, archive), "winnow") == committed | {"gc/mine.cpp": "new"}

    write(checkout, {"gc/heap.cpp": "changed since"})
    assert source_of(pack(lab, archive), "winnow") == committed
    shutil.rmtree(checkout / ".git")
    lab.java.write_text(lab.java.read_text() + "# rebuilt\n")
    assert "it has been rebuilt since the study" in lab("pack", lab.out).err
    assert source_of(pack(lab, archive, "--source", f"winnow={checkout}"), "winnow")["gc/heap.cpp"] == "changed since"


def test_a_plug_in_is_packed_as_source_and_built_for_a_rerun(lab, archive):
    project = lab.root / "ramasse-miettes à moi"
    write(project, {"collector.cpp": "code", ".env": "private", "CMakeLists.txt": f"""
        cmake_minimum_required(VERSION 4.4)
        project(mine NONE)
        # {lab.installation.cmake_package}
        configure_file(collector.cpp libmine.so COPYONLY)
        """})
    subprocess.run(["cmake", "-S", ".", "-B", "build"], cwd=project, check=True, capture_output=True)
    lab.run(STUDY.replace('"-Dpauses=1,3"', f'"-Dpauses=1,3", "-XX:GC={project.name}/build/libmine.so"'))
    write(lab.root / "tree", {"CMakeLists.txt": "project"})
    source = source_of(pack(lab, archive, "--source", "winnow=tree"), "libmine")
    assert source.keys() == {"CMakeLists.txt", "collector.cpp"}
    assert "# <prefix>/lib/cmake/Winnow\n" in source["CMakeLists.txt"]

    shutil.rmtree(project)
    answer = lab("reproduce", archive, "--out", "ici", "--rerun")
    assert answer.status == 0, answer.err
    plan = json.loads((lab.root / "ici/rerun/plan.json").read_text())["content"]
    assert plan["study"]["configs"]["a"]["flags"][-1] == f"-XX:GC={lab.root}/ici/plug-ins/libmine/libmine.so"
    assert re.search(r"Total pause +0\.50 \[0\.50, 0\.50\] +0\.50 \[0\.50, 0\.50\] +1 of 1 +agrees", answer.out)


def test_a_rerun_asks_for_what_it_lacks_keeps_the_heaps_and_tells_what_differs(lab, archive):
    shutil.copytree(lab.installation.winnow_home, lab.root / "un autre JDK")
    lab.run("heap_factors = [2]\nreference = 'a'\nflags = ['-Dneeds_mb=3']" + STUDY + """
        [workloads.mine]
        jar = "study.toml"
        [configs.other]
        java_home = "un autre JDK"
        flags = ["-Dvm=Other VM"]
        """)
    pack(lab, archive, "--no-source")
    rerun = ["reproduce", archive, "--out", "ici", "--rerun"]
    assert "--path jdk-17=PATH  for the JDK of other, version 17" in lab(*rerun).err
    assert "the nearest valid one is 'jdk-17'" in lab(*rerun, "--path", "jdk17=x").err
    rerun += ["--path", "jdk-17=un autre JDK"]
    assert "'mine' needs <study>/study.toml" in lab(*rerun, "--path", "study=elsewhere").err

    lab.java.write_text(lab.java.read_text().replace("float(length)", "float(length) ** 0.5"))
    assert lab(*rerun, "--workloads", "trees", "--invocations", "1").status == 0
    agreement = (lab.root / "ici/agreement.md").read_text()
    assert "| 0.50 [0.50, 0.50] | 0.97 | 1 of 1 | disagrees |" in agreement
    assert re.search(r"\| Kernel \|.*\| same \|", agreement)
    assert re.findall(r"SHA-256 of (\w+)'s", agreement) == ["a", "b"]
    assert re.findall(r"^trees,\w+,(\d+)", (lab.root / "ici/rerun/results.csv").read_text(), re.MULTILINE) == ["6"] * 3


@pytest.mark.parametrize("fresh, expected", [
    (Estimate(0.55, 0.1, 0.9), "agrees"), (Estimate(0.7, 0.58, 0.8), "outside, but the intervals overlap"),
    (Estimate(0.3, 0.2, 0.39), "disagrees"), (None, "no point in common")])
def test_a_new_ratio_is_judged_by_the_stored_interval(fresh, expected):
    assert verdict(Estimate(0.5, 0.4, 0.6), fresh) == expected


def test_a_folder_from_before_groups_and_large_pauses_still_opens_and_resumes(lab, archive):
    lab.run(STUDY)
    for file in [lab.out / "plan.json", *lab.out.glob("runs/*.json")]:
        older, changes = re.subn(r', "(groups|large_pauses)": \{.*?\}', "", file.read_text())
        assert changes == 1
        file.write_text(older)
    assert "4 of 4 runs are done" in lab("status", lab.out).out
    assert pack(lab, archive, "--no-source")["results/results.csv"].count(b",ok,") == 4
    assert "4 of 4 runs are already done" in lab.run(STUDY).err


def test_the_version_is_printed(lab, capfd):
    with pytest.raises(SystemExit):
        lab("--version")
    assert capfd.readouterr().out == f"winnow-lab {VERSION}\n"
