"""The figures and words that a paper's text quotes, by key. docs/reproducing.md lists the keys."""
import re
from collections import Counter
from collections.abc import Iterator

from ..dataset import Dataset
from ..formatting import in_words, number, ratio_number, slug
from ..results import LARGE_PAUSE_MS
from ..study import Ratio
from .analysis import Analysis
from .comparisons import Comparison, compare, difference
from .intervals import Estimate
from .table import MISSING, cell

_OUTCOMES = {"oom": "ran out of memory", "timeout": "timed out", "crash": "crashed", "wrong": "gave a wrong result",
             "failed": "failed otherwise"}


def quotable(analysis: Analysis) -> dict[str, str]:
    data = analysis.data
    sections = [(("study",), _study(data)), (("machine",), _machine(data)), *_groups(analysis),
                *((("config", name), _config(analysis, name)) for name in data.configs)]
    return {"/".join(map(slug, (*prefix, key))): text for prefix, values in sections for key, text in values.items()}


def relation(ratio: Estimate | None) -> tuple[str, str]:
    """Completes "its time is ... ... that of its peer". The first part can stand alone."""
    kind = difference(ratio)
    if ratio is None:
        return "at no point comparable", "with"
    if kind not in ("lower", "higher"):
        return "indistinguishable", "from"
    if ratio.value >= 2:
        return f"{ratio.value:.1f} times as high", "as"
    percent = abs(100 * (ratio.value - 1))
    return f"{percent:.{0 if 1 <= percent <= 99 else 1}f}% {kind}", "than"


def _count(amount: int, noun: str) -> str:
    return f"{amount:,} {noun}{'s' * (amount != 1)}"


def _shared_flags(data: Dataset) -> list[str]:
    first, *others = data.plan.study.configs.values()
    return [flag for flag in first.flags if all(flag in other.flags for other in others)]


def _study(data: Dataset) -> dict[str, str]:
    study = data.plan.study
    outcomes = Counter(result.outcome for result in data.results if not result.ok)
    failures = [f"{count:,} {_OUTCOMES[outcome]}" for outcome, count in outcomes.most_common()]
    if missing := len(data.plan.runs) - len(data.results):
        failures.append(f"{missing:,} gave no result")
    timeouts = sorted({workload.timeout_s for workload in study.workloads.values()})
    heaps = sorted(point.heap_mb for point in data.plan.points if point.heap_mb)
    times = sorted(result.metrics["wall_ms"] / 1000 for result in data.results if result.ok)
    return {
        "runs": _count(len(data.plan.runs), "run"), "invocations": _count(study.invocations, "invocation"),
        "workloads": _count(len(study.workloads), "workload"), "failures": in_words(failures) or "none failed",
        "heap-factors": in_words(f"{factor:g}" for factor in data.heap_factors) or MISSING,
        "timeout": in_words((f"{timeout:g}" for timeout in timeouts), "or") + " s",
        "heaps": f"{heaps[0]:,} to {heaps[-1]:,} MB" if heaps else MISSING,
        "gc-threads": in_words(map(str, study.gc_threads)) or "the default number of",
        "flags": " ".join(_shared_flags(data)) or MISSING, "large-pause": f"{LARGE_PAUSE_MS} ms",
        "median-run": f"{times[len(times) // 2]:.1f} s" if times else MISSING,
    }


def _machine(data: Dataset) -> dict[str, str]:
    return {"cpu": in_words(map(str, data.machine("cpu"))), "cpus": in_words(map(str, data.machine("cpus"))),
            "memory": in_words(dict.fromkeys(f"{size / 1024:.0f} GB" for size in data.machine("memory_mb"))),
            "kernel": in_words(map(str, data.machine("kernel"))), "load": number(max(data.machine("load")))}


def _config(analysis: Analysis, name: str) -> dict[str, str]:
    data = analysis.data
    failed = sum(bool(data.failures(point, name)) for point in data.plan.points)
    jvm = data.plan.jvms[name]
    flags = [flag for flag in data.plan.study.configs[name].flags if flag not in _shared_flags(data)]
    values = {"flags": " ".join(flags),
              "failed-points": f"{failed or 'none'} of the {_count(len(data.plan.points), 'point')}",
              "version": jvm.release or MISSING, "commit": re.sub(r"[0-9a-f]{30}\b", "", jvm.commit or MISSING)}
    if peers := next((ratio.baselines for ratio in data.plan.study.ratios if ratio.config == name), None):
        values["peers"] = {1: "", 2: "the better of "}.get(len(peers), "the best of ") + in_words(peers)
    limits = analysis.limits.get(name)
    serial = limits and limits.median_serial_percent
    return values | {"projected-speedup": str(cell(limits.speedup if limits else None)),
                     "limiting-phase": limits.limiting_phase if limits else MISSING,
                     "serial-share": MISSING if serial is None else f"{serial:.1f}%"}


def _groups(analysis: Analysis) -> Iterator[tuple[tuple[str, ...], dict[str, str]]]:
    data = analysis.data
    for group, points in data.groups.items():
        workloads = dict.fromkeys(point.workload for point in points)
        yield ("group", group), {"workloads": _count(len(workloads), "workload"), "names": in_words(workloads),
                                 "goals": _goals([compare(analysis, ratio, points) for ratio in data.ratios
                                                  if ratio.goal is not None])}
        # In reverse, so that "peers" is the first comparison that names a configuration.
        named: list[tuple[str, Ratio]] = [("peers", ratio) for ratio in reversed(data.ratios)]
        for against, ratio in named + [("+".join(ratio.baselines), ratio) for ratio in data.ratios + data.standings]:
            yield (group, ratio.config, against, ratio.metric), _comparison(data, compare(analysis, ratio, points))


def _goals(found: list[Comparison]) -> str:
    return f"{sum(each.goal.endswith(': met') for each in found)} of {_count(len(found), 'goal')}"


def _comparison(data: Dataset, comparison: Comparison) -> dict[str, str]:
    mean, worst = comparison.mean, comparison.worst
    by_heap = map(comparison.mean_over, data.by_heap_factor(list(comparison.draws)).values())
    return {"ratio": cell(mean, ratio_number).text, "estimate": str(cell(mean, ratio_number)),
            "words": " ".join(relation(mean)), "alone": relation(mean)[0],
            "by-heap": in_words(cell(each, ratio_number).text for each in by_heap) or MISSING,
            "points": comparison.coverage, "worst": cell(comparison.at(worst), ratio_number).text,
            "worst-point": data.short_label(worst) if worst else "no point",
            "losses": f"{comparison.losses or 'none'} of {_count(len(comparison.draws), 'point')}"}
