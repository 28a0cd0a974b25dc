"""Log parsing and the field's metrics."""
import random

import numpy as np
import pytest

from winnow_lab.gc_log import parse_gc_log
from winnow_lab.minheap import MinimumHeap, search
from winnow_lab.report.intervals import Bootstrap, Estimate, geometric_mean
from winnow_lab.report.overhead import lower_bound_overhead
from winnow_lab.report.utilization import Timeline
from winnow_lab.results import Pause, Point, Result, Run


def pauses(log):
    return [pause for _, pause in parse_gc_log(log).pauses]


def test_a_pause_line_gives_its_end_length_kind_and_occupancy():
    assert pauses("[0.004s][info][gc] Using G1\n"
                  "[0.412s][info][gc] GC(7) Pause Young (Normal) (G1 Evacuation Pause) 96M->12M(256M) 3.104ms\n"
                  "[0.500s][info][gc] GC(8) Concurrent Mark Cycle 40.000ms\n"
                  "[0,600s][info][gc] GC(8) Pause Remark 20M->20M(256M) 0,250ms\n"
                  "[0.700s][info][gc] GC(9) Pause You") == [
        Pause(412, 3.104, "Pause Young", 96, 12), Pause(600, 0.25, "Pause Remark", 20, 20)]


def test_a_full_pause_nested_in_a_young_one_counts_once():
    nested = ("[1.0s][info][gc] GC(6) Pause Full (Allocation Failure) 90M->40M(96M) 50.000ms\n"
              "[1.0s][info][gc] GC(5) Pause Young (Allocation Failure) 90M->40M(96M) 52.000ms\n")
    assert [pause.duration_ms for pause in pauses(nested)] == [52]
    assert [pause.duration_ms for pause in pauses(nested.replace("GC(5)", "GC(7)"))] == [50, 52]


def test_zgc_has_pauses_by_generation_and_stalls():
    log = parse_gc_log("[0.199s][info][gc,phases] GC(0) Y: Pause Mark Start (Major) 0.012ms\n"
                       "[0.223s][info][gc       ] Allocation Stall (main) 5.440ms\n")
    assert log.pauses == [(0, Pause(199, 0.012, "Pause Mark Start", None, None))]
    assert log.stalls == [(223, 5.44)]


def test_a_hundred_thousand_pauses_are_all_counted():
    log = "".join(f"[{n}.000s][info][gc] GC({n}) Pause Young 2M->1M(4M) 0.010ms\n" for n in range(100_000))
    assert len(pauses(log)) == 100_000


def test_lower_bound_overhead_of_a_known_case():
    costs = {"a": (108.33, 4.46), "b": (108.12, 2.75), "c": (218.72, 0.03)}
    overheads = lower_bound_overhead({name: np.array([[total, total - gc]]) for name, (total, gc) in costs.items()})
    assert [draws[0] for draws in overheads.values()] == pytest.approx([1.043, 1.041, 2.106], abs=5e-4)


def test_an_overhead_lies_inside_its_interval_when_many_baselines_are_close():
    noise, bootstrap = np.random.default_rng(0), Bootstrap()
    costs = {cell: bootstrap.mean(np.outer(noise.uniform(50, 150, 3), [1, 0.9])) for cell in range(20)}
    estimates = [Estimate.of(draws) for draws in lower_bound_overhead(costs).values()]
    assert all(estimate.low - 1e-9 <= estimate.value <= estimate.high + 1e-9 for estimate in estimates)


def test_utilization_of_a_known_case():
    timeline = Timeline([(10, 20), (30, 40)], 100)
    assert [timeline.mmu(window) for window in (10, 20, 30, 100)] == pytest.approx([0, 1 / 2, 1 / 3, 0.8])
    assert timeline.bmu(20) == pytest.approx(1 / 3)


def test_utilization_without_pauses_and_with_overlapping_ones():
    assert (Timeline([], 50).mmu(10), Timeline([], 50).bmu(10)) == (1, 1)
    assert Timeline([(10, 20), (19, 29)], 100).mmu(40) == pytest.approx(0.5)


@pytest.mark.parametrize("seed", range(10))
def test_utilization_agrees_with_trying_every_window(seed):
    length = 60
    edges = sorted(random.Random(seed).sample(range(length + 1), 12))
    spans = list(zip(edges[::2], edges[1::2]))
    running = [not any(start <= tick < end for start, end in spans) for tick in range(length)]
    mmu = [min(sum(running[start:start + window]) / window for start in range(length - window + 1))
           for window in range(1, length + 1)]
    timeline = Timeline(spans, length)
    assert [timeline.mmu(window + 1) for window in range(length)] == pytest.approx(mmu)
    assert [timeline.bmu(window + 1) for window in range(length)] == pytest.approx(
        [min(mmu[window:]) for window in range(length)])


def test_intervals_from_five_invocations_cover_the_truth_95_times_in_100():
    noise, bootstrap = np.random.default_rng(0), Bootstrap()
    estimates = [Estimate.of(bootstrap.mean(noise.normal(100, 10, 5))) for _ in range(600)]
    assert 0.92 <= np.mean([estimate.low <= 100 <= estimate.high for estimate in estimates]) <= 0.98


def test_intervals_are_repeatable_and_absent_for_one_invocation():
    assert Estimate.of(Bootstrap().mean([1, 2, 4])) == Estimate.of(Bootstrap().mean([1, 2, 4]))
    single = Estimate.of(geometric_mean([Bootstrap().mean([2]), Bootstrap().mean([8])]))
    assert single.value == pytest.approx(4) and not single.has_interval


def test_the_search_for_a_minimum_heap_keeps_time_outs_apart_from_out_of_memory():
    def attempt(heap_mb, _):
        outcome = "oom" if heap_mb < 300 else "timeout" if heap_mb < 400 else "ok"
        return Result(Run(0, Point("w", heap_mb), "c", 1), outcome, {"wall_ms": 1})

    assert search(attempt, 600, 4096) == MinimumHeap(400, "timeout")
