"""Comparisons with the best of several peers, on results whose true ratios are known."""
import pytest

from winnow_lab.dataset import Dataset
from winnow_lab.jvm import Jvm
from winnow_lab.plan import Plan
from winnow_lab.report.analysis import Analysis
from winnow_lab.report.intervals import Estimate
from winnow_lab.report.quotable import quotable, relation
from winnow_lab.report.tables import all_tables
from winnow_lab.report.writer import as_markdown
from winnow_lab.results import Result
from winnow_lab.study_file import parse_study

# Total pause and wall time of mine, old and new. None is out of memory.
FIGURES = {
    "trees": [(10, 100), (40, 400), (80, 200)],
    "cache": [(10, 100), None, (5, 50)],
    "graph": [(10, 100), None, None],
    "list": [(10, 100), (100, 100), (100, 100)],
    "weak": [None, (10, 100), (10, 100)],
    "arrays": [(0, 100), (10, 100), (10, 100)],
}


@pytest.fixture
def data(lab):
    study = parse_study({
        "invocations": 3, "configs": {"mine": {}, "old": {}, "new": {}}, "workloads": dict.fromkeys(FIGURES, {}),
        "comparisons": [{"config": "mine", "peers": ["old", "new"], "goals": {"pause_total_ms": 0.75}}],
        "groups": {"tuned": ["trees", "cache", "graph"], "held out": ["list", "weak", "arrays"],
                   "both": ["tuned", "held out"]},
    }, "invented", lab.root, lab.installation)
    plan = Plan(study, dict.fromkeys(study.configs, Jvm("other", "", [], [], None)), {}, {}, "")
    machine = dict.fromkeys(("cpu", "cpus", "memory_mb", "kernel", "load"), 2)
    results = []
    for run in plan.runs:
        figures = FIGURES[run.point.workload][list(study.configs).index(run.config)]
        noise = 1 + (run.invocation - 2) / 100
        metrics = {metric: value * noise for metric, value in zip(("pause_total_ms", "wall_ms"), figures or ())}
        metrics |= {"measured_ms": 1000} if figures else {}
        results.append(Result(run, "ok" if figures else "oom", metrics, machine=machine))
    return Dataset(plan, results)


@pytest.fixture
def tables(data):
    return {table.name: table for table in all_tables(Analysis(data))}


def test_the_best_peer_is_chosen_for_each_point_and_metric(tables):
    trees = tables["ratios-by-point"].rows[0][1]
    assert [(cell.text, cell.note) for cell in (trees[0], trees[3])] == [("0.25", "old"), ("0.50", "new")]


def test_each_group_has_its_own_mean_and_worst_point(tables):
    assert list(tables["ratios"].sections.values()) == ["tuned", "held out", "both"]
    assert [cells[0].text for _, cells in tables["ratios"].rows] == ["0.71", "0.10", "0.37"]
    assert [(cells[0].text, cells[0].note) for _, cells in tables["worst"].rows] == [
        ("2.00", "cache (1)"), ("0.10", "list (0)")]


def test_a_goal_survives_failed_peers_but_not_a_failure_of_its_own(tables):
    assert [[cell.text for cell in cells[2:]] for _, cells in tables["goals"].rows[:2]] == [
        ["2 of 3", "0.75: met"], ["1 of 3", "0.75: not judged"]]


def test_every_point_that_is_left_out_is_listed_with_its_reason(tables):
    reasons = {reason: points for (_, reason, points), _ in tables["left-out"].rows}
    assert reasons["Kept, without old, which failed"] == "cache"
    assert reasons["Left out of total pause and wall time: it ran where every peer failed"] == "graph"
    assert reasons["Left out: it failed where a peer ran"] == "weak"
    assert reasons["Left out of total pause: its figure is zero in some run"] == "arrays"


def test_the_text_of_a_paper_gets_the_interval_that_the_table_has(data, tables):
    numbers = quotable(Analysis(data))
    estimate = numbers["held-out/mine/peers/pause_total_ms/estimate"]
    assert estimate.startswith("0.10 [0.09")
    assert f"| **held out** |{' |' * 7}\n| mine / old or new | {estimate} |" in as_markdown(tables["ratios"])
    assert numbers["tuned/mine/old+new/pause_total_ms/words"] == "29% lower than"
    assert numbers["study/failures"] == "12 ran out of memory"
    assert numbers["config/mine/peers"] == "the better of old and new"


@pytest.mark.parametrize("ratio, words", [
    (Estimate(0.5, 0.2, 1.01), "indistinguishable from"), (Estimate(1.3, 1.2, 1.4), "30% higher than"),
    (Estimate(2.46, 2, 3), "2.5 times as high as"), (Estimate(0.004, 0.003, 0.005), "99.6% lower than"),
    (Estimate(0.5, float("nan"), float("nan")), "indistinguishable from"), (None, "at no point comparable with")])
def test_comparative_words_follow_the_interval(ratio, words):
    assert " ".join(relation(ratio)) == words
