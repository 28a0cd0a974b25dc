"""Study files: what is accepted, and what each mistake is told."""
import pytest

from lab_support import REPOSITORY
from winnow_lab.study_file import parse_study, read_toml

CONFIG = "[configs.a]\n"
WORKLOAD = "[workloads.trees]\n"


@pytest.mark.parametrize("study, message", [
    ("invocation = 3\n" + CONFIG + WORKLOAD, "unknown key 'invocation'; the nearest valid one is 'invocations'"),
    (CONFIG + "flag = []\n" + WORKLOAD, "[configs.a]: unknown key 'flag'; the nearest valid one is 'flags'"),
    (CONFIG + "[workloads.lucine]", "unknown bundled workload 'lucine'; the nearest valid one is 'lucene'"),
    (CONFIG + WORKLOAD + "size = 'smal'", "the nearest valid one is 'small'"),
    (CONFIG + "flags = '-Xint'\n" + WORKLOAD, "'flags' must be a list of strings"),
    ("invocations = true\n" + CONFIG + WORKLOAD, "'invocations' must be a positive whole number"),
    ("heap_factors = [2, 2.0]\n" + CONFIG + WORKLOAD, "'heap_factors' must be a list of one or more different"),
    ("timeout_s = nan\n" + CONFIG + WORKLOAD, "'timeout_s' must be a positive number"),
    ("heap_mb = [8]\nheap_factors = [2]\n" + CONFIG + WORKLOAD, "cannot be used together"),
    ("heap_mb = [8]\n" + CONFIG + "flags = ['-Xmx1g']\n" + WORKLOAD, "-Xmx1g conflicts with the heap sizes"),
    ("format = 2\n" + CONFIG + WORKLOAD, "reads only format 1"),
    ("ratios = [{config = 'a', baselines = ['b']}]\n" + CONFIG + WORKLOAD, "unknown config 'b'"),
    ("comparisons = [{config = 'a', peers = []}]\n" + CONFIG + WORKLOAD, "'peers' is empty"),
    ("comparisons = [{config = 'a', peers = ['a'], goals = {wal_ms = 1}}]\n" + CONFIG + WORKLOAD,
     "the nearest valid one is 'wall_ms'"),
    (CONFIG + WORKLOAD + "[groups]\nx = ['tres']", "unknown workload 'tres'; the nearest valid one is 'trees'"),
    (CONFIG + WORKLOAD + "[workloads.list]\n[groups]\nx = ['trees']", "'list' is in no group"),
    (CONFIG + WORKLOAD + "[groups]\nx = ['trees', 'x']", "groups nest only one deep"),
    (CONFIG, "needs at least one"),
    ("[configs]\na = 1\n" + WORKLOAD, "expected a table"),
    ("[configs.a", "is not valid TOML"),
    (CONFIG + "[workloads.list]\nthreads = [2]", "'threads' does not apply"),
    (CONFIG + "[workloads.mine]\njar = 'absent.jar'", "absent.jar does not exist"),
    (CONFIG + "[workloads.mine]\nmain = 'Main'", "'classpath' is missing"),
    (CONFIG + "[workloads.mine]\njava_args = ['{threads}']", "'threads' is missing"),
    (CONFIG + "java_home = 'nowhere'\n" + WORKLOAD, "there is no JVM at"),
    (CONFIG + "flags = ['-XX:+Misspelt']\n" + WORKLOAD, "Unrecognized VM option 'Misspelt'"),
])
def test_a_mistake_is_named_before_anything_runs(lab, study, message):
    answer = lab.run(study)
    assert answer.status == 2
    assert message in answer.err
    assert not lab.results()


def test_a_missing_or_undecodable_study_is_named(lab):
    assert "absent.toml: No such file" in lab("run", "absent.toml", "--out", lab.out).err
    lab.study.write_text(CONFIG, encoding="utf-16")
    assert "is not UTF-8 text" in lab("run", lab.study, "--out", lab.out).err


def test_bom_crlf_and_awkward_names_work_and_paths_are_relative_to_the_study(lab, monkeypatch):
    (lab.root / "mon appli.jar").write_text("jar")
    monkeypatch.chdir("/")
    answer = lab.run("\ufeff" + """
        invocations = 1
        [configs.'=é [bold]"x", y']
        flags = ["-Djournal=journal"]
        [workloads."l'été"]
        classpath = ["mon appli.jar"]
        main = "Main"
        args = ["$HOME; a b"]
        """.replace("\n", "\r\n"))
    assert answer.status == 0
    assert '=é [bold]"x", y' in answer.out
    assert [(row["workload"], row["config"]) for row in lab.rows()] == [("l'été", '\'=é [bold]"x", y')]
    [run] = lab.journal()
    assert run["directory"] == str(lab.root)
    assert run["arguments"][-4:] == ["-cp", "mon appli.jar", "Main", "$HOME; a b"]


@pytest.mark.parametrize("path", sorted(REPOSITORY.glob("experiments/studies/*.toml")), ids=lambda path: path.stem)
def test_the_bundled_studies_are_valid(lab, path):
    study = parse_study(read_toml(path), str(path), path.parent, lab.installation)
    assert len(study.configs) >= 2
    assert all(workload.bundled for workload in study.workloads.values())
