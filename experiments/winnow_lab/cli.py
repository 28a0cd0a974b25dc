"""The command line."""
import argparse
import signal
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from . import commands
from .ad_hoc import HOTSPOT_COLLECTORS
from .catalog import SIZES
from .check_collector import check_collector
from .errors import LabError, unknown
from .installation import Installation
from .new_collector import new_collector
from .pack import pack
from .progress import say
from .reproduce import reproduce
from .version import VERSION

T = TypeVar("T")

_UNUSABLE_INPUT = 2


def main(arguments: list[str], installation: Installation) -> int:
    options = _parser().parse_args(arguments)
    try:
        return int(options.command(options, installation))
    except LabError as error:
        say(f"winnow-lab: {error}")
    except BrokenPipeError:
        return 128 + signal.SIGPIPE
    except OSError as error:
        say(f"winnow-lab: {error.filename}: {error.strerror}" if error.filename else f"winnow-lab: {error}")
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    return _UNUSABLE_INPUT


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="winnow-lab", description="Compares collectors and Java virtual machines.")
    parser.add_argument("--version", action="version", version=f"%(prog)s {VERSION}")
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")

    def add(command: Callable[[argparse.Namespace, Installation], int], summary: str) -> argparse.ArgumentParser:
        name = command.__name__.replace("_", "-")
        subparser = subparsers.add_parser(name, help=summary, description=summary[0].upper() + summary[1:] + ".")
        subparser.set_defaults(command=command)
        return subparser

    compare = add(commands.compare, "compare collectors on any program, with no study file")
    _add_program_options(compare, default_collectors="all of Winnow's")
    heaps = compare.add_mutually_exclusive_group()
    heaps.add_argument("--heap", type=_list_of(int), metavar="MB,...", help="heap sizes")
    heaps.add_argument("--heap-factor", type=_list_of(float), metavar="F,...", help="multiples of G1's minimum heap")
    compare.add_argument("--invocations", type=int, metavar="N", help="runs of each collector (default 5)")
    compare.add_argument("--out", type=Path, metavar="DIR", help="keep the results, for a report")

    minheap = add(commands.minheap, "find and cache the least heap in which a program runs")
    _add_program_options(minheap, default_collectors="HotSpot's G1")

    run = add(commands.run, "run a study, or resume it")
    run.add_argument("study", type=Path, metavar="STUDY", help="a TOML file")
    run.add_argument("--out", type=Path, metavar="DIR", required=True, help="the folder for the results")
    _add_run_options(run)
    run.add_argument("--size", choices=SIZES, help="in place of the study's")

    add(commands.status, "print a study's progress and its results so far").add_argument(
        "folder", type=Path, metavar="DIR")
    add(commands.report, "write a web page, figures and tables about a study's results").add_argument(
        "folder", type=Path, metavar="DIR")

    packing = add(pack, "write one archive of a study's results and source, to publish")
    packing.add_argument("folder", type=Path, metavar="DIR")
    packing.add_argument("--out", type=Path, metavar="FILE", help="the archive (default DIR.tar.xz)")
    packing.add_argument("--brief", action="store_true", help="leave out the raw data that the report does not use")
    source = packing.add_mutually_exclusive_group()
    source.add_argument("--source", type=_named_path, action="append", default=[], metavar="NAME=DIR",
                        help="the source of winnow, or of a plug-in such as libmine.so, if the lab cannot find it")
    source.add_argument("--no-source", action="store_true", help="only the results, as to keep beside the source")

    reproducing = add(reproduce, "rebuild the report from an archive, and with --rerun measure again")
    reproducing.add_argument("archive", type=Path, metavar="ARCHIVE")
    reproducing.add_argument("--out", type=Path, metavar="DIR", help="where to unpack it (default: its name, here)")
    reproducing.add_argument("--rerun", action="store_true", help="run the archive's commands, and compare the ratios")
    reproducing.add_argument("--path", type=_named_path, action="append", default=[], metavar="NAME=PATH",
                             help="where something that the study needs is on this machine, such as jdk-25")
    _add_run_options(reproducing)

    add(new_collector, "write a CMake project that holds a working collector").add_argument("name", metavar="NAME")
    check = add(check_collector, "check a collector under stress, on the mock host and on Java programs")
    check.add_argument("collector", metavar="NAME_OR_PATH", help="what you would give -XX:GC")
    check.add_argument("--flag", dest="flags", action="append", default=[], metavar="OPTION",
                       help="an option for it, as in --flag=-XX:+StickyMarks")
    check.add_argument("--only", default="", metavar="TEXT", help="only the checks with this in their names")
    check.add_argument("--seed", type=int, default=1, metavar="N", help="for the random choices (default 1)")
    return parser


def _add_run_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--slurm", action="store_true", help="submit the runs to Slurm, and wait")
    parser.add_argument("--workloads", type=_list_of(str), metavar="NAME,...", help="only these of its workloads")
    parser.add_argument("--invocations", type=_count, metavar="N", help="in place of the study's")
    parser.add_argument("--timeout", type=_count, metavar="SECONDS", help="for each run, in place of the study's")


def _add_program_options(parser: argparse.ArgumentParser, default_collectors: str) -> None:
    parser.add_argument("java_args", nargs="*", metavar="JAVA_ARGUMENT", help="what you would give java, after --")
    parser.add_argument("--workloads", type=_list_of(str), default=[], metavar="NAME,...",
                        help="bundled workloads, in place of a program")
    parser.add_argument("--size", choices=SIZES, help="of the bundled workloads")
    parser.add_argument("--gc", type=_list_of(str), default=[], metavar="NAME,...",
                        help=f"Winnow's collectors (with no --gc or --hotspot: {default_collectors})")
    parser.add_argument("--hotspot", type=_list_of(_hotspot_collector), default=[], metavar="NAME,...",
                        help=f"HotSpot's collectors, under C1: {', '.join(HOTSPOT_COLLECTORS)}")
    parser.add_argument("--timeout", type=float, metavar="SECONDS", help="for each run (default 600)")


def _list_of(convert: Callable[[str], T]) -> Callable[[str], list[T]]:
    def parse(text: str) -> list[T]:
        try:
            return [convert(item) for item in text.split(",")]
        except ValueError as error:
            raise argparse.ArgumentTypeError(f"expected numbers separated by commas, not '{text}'") from error
    return parse


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"expected a positive whole number, not '{text}'")
    return int(text)


def _named_path(text: str) -> tuple[str, Path]:
    name, _, path = text.partition("=")
    if not name or not path:
        raise argparse.ArgumentTypeError(f"expected NAME=PATH, not '{text}'")
    return name, Path(path).expanduser()


def _hotspot_collector(name: str) -> str:
    if name not in HOTSPOT_COLLECTORS:
        raise argparse.ArgumentTypeError(unknown("collector", name, HOTSPOT_COLLECTORS))
    return name
