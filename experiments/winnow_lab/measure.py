"""Makes one run, and turns what it leaves behind into a Result."""
import math
import tempfile
from pathlib import Path

from . import program_output
from .gc_log import parse_gc_log
from .jvm import Jvm
from .provenance import describe_machine
from .results import Pause, Point, Result, Run
from .study import THREADS_PLACEHOLDER, Config, Workload
from .supervisor import Exit, Supervisor
from .winnow_statistics import add_statistics

_KEPT_OUTPUT = 8000


def measure(supervisor: Supervisor, run: Run, workload: Workload, config: Config, jvm: Jvm) -> Result:
    # Rhino, Xalan and Clojure lose the error in a handler, and then fail in ways that do not name it.
    full_heap_flags = ["-XX:+ExitOnOutOfMemoryError"] if workload.bundled else []
    launch = [*config.wrapper, config.java, *_sizing_flags(run.point), *full_heap_flags, *config.flags]
    program = [argument.replace(THREADS_PLACEHOLDER, str(run.point.threads)) for argument in workload.java_args]
    machine = describe_machine()
    with tempfile.TemporaryDirectory(prefix="winnow-lab-") as scratch:
        output_file, log_file, statistics_file = (Path(scratch, name) for name in ("output", "gc.log", "stats.json"))
        private_files = jvm.telemetry_flags(log_file, statistics_file)
        if workload.bundled:
            # A run that is killed cannot delete its own scratch folder.
            private_files.append(f"-Djava.io.tmpdir={scratch}")
        end = supervisor.run(launch + private_files + program, workload.directory, config.env, output_file,
                             workload.timeout_s)
        output = program_output.read_output(output_file)
        result = Result(run, program_output.classify(end, output, must_pass=workload.bundled),
                        metrics={"wall_ms": end.wall_ms, "cpu_ms": end.cpu_ms, "peak_rss_mb": end.peak_rss_mb},
                        command=launch + program, status=end.status, machine=machine)
        if result.ok:
            period_ns = _measured_period(workload, output)
            result.metrics["measured_ms"] = (period_ns[1] - period_ns[0]) / 1e6 if period_ns else end.wall_ms
            if statistics_file.exists() and statistics_file.stat().st_size:
                pauses = add_statistics(result, statistics_file, period_ns)
                _add_pauses(result, pauses, collections=len(pauses))
            elif log_file.exists():
                _add_log(result, log_file.read_text(errors="replace"), end, period_ns)
            _add_printed_figures(result, output)
            if "pause_total_ms" in result.metrics:
                result.metrics["mutator_ms"] = result.metrics["measured_ms"] - result.metrics["pause_total_ms"]
        else:
            result.output = output if len(output) < 2 * _KEPT_OUTPUT else (
                f"{output[:_KEPT_OUTPUT]}\n[...]\n{output[-_KEPT_OUTPUT:]}")
    result.metrics = {name: round(value, 3) for name, value in result.metrics.items()}
    return result


def _sizing_flags(point: Point) -> list[str]:
    flags = [f"-Xms{point.heap_mb}m", f"-Xmx{point.heap_mb}m"] if point.heap_mb else []
    return flags + ([f"-XX:ParallelGCThreads={point.gc_threads}"] if point.gc_threads else [])


def _measured_period(workload: Workload, output: str) -> tuple[int, int] | None:
    """What the program printed, on the monotonic clock. None is the whole process, as when there is no warm-up."""
    return None if workload.bundled and workload.iterations == 1 else program_output.measured_period_ns(output)


def _add_log(result: Result, log_text: str, end: Exit, period_ns: tuple[int, int] | None) -> None:
    """The VM's uptime is taken to begin with the process. In fact it begins a few milliseconds later."""
    log = parse_gc_log(log_text)
    start_ms = (period_ns[0] - end.started_ns) / 1e6 if period_ns else 0
    end_ms = start_ms + result.metrics["measured_ms"]
    measured = [(collection, pause) for collection, pause in log.pauses if start_ms <= pause.end_ms <= end_ms]
    _add_pauses(result, [pause._replace(end_ms=round(pause.end_ms - start_ms, 3)) for _, pause in measured],
                collections=len({collection for collection, _ in measured}))
    if log.stalls:
        result.metrics["stall_total_ms"] = sum(stall for ended, stall in log.stalls if start_ms <= ended <= end_ms)


def _add_pauses(result: Result, pauses: list[Pause], collections: int) -> None:
    result.pauses = [pause._replace(duration_ms=round(pause.duration_ms, 3)) for pause in pauses]
    durations = sorted(pause.duration_ms for pause in pauses) or [0]
    result.metrics |= {"gc_count": collections, "pause_total_ms": sum(durations), "pause_max_ms": durations[-1],
                       "pause_p99_ms": durations[math.ceil(0.99 * len(durations)) - 1]}
    if not result.phases_ms:
        for pause in pauses:
            result.phases_ms[pause.kind] = result.phases_ms.get(pause.kind, 0) + pause.duration_ms


def _add_printed_figures(result: Result, output: str) -> None:
    result.latency_ms = program_output.latency_ms(output)
    if "fixed-rate" in result.latency_ms:
        result.metrics["latency_p999_ms"] = result.latency_ms["fixed-rate"]["p99.9"]
    if (iteration_ms := program_output.iteration_ms(output)) is not None:
        result.metrics["iteration_ms"] = iteration_ms
    mmtk = program_output.mmtk_statistics(output)
    if not result.pauses and not result.statistics and {"GC", "time.other", "time.stw"} <= mmtk.keys():
        # MMTk gives only totals, and leaves HotSpot's log empty.
        result.statistics = mmtk
        result.metrics.pop("pause_max_ms", None)
        result.metrics.pop("pause_p99_ms", None)
        result.metrics |= {"gc_count": mmtk["GC"], "pause_total_ms": mmtk["time.stw"],
                           "measured_ms": mmtk["time.other"] + mmtk["time.stw"]}
