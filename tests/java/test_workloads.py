"""The bundled workloads check their own results against checksums that were recorded on HotSpot."""

import re

import pytest
from java_support import TIERS, Cell, matrix, slice_of_matrix
from trees import BUILD, ROOT

JAR = BUILD / "share/winnow/workloads.jar"
CATALOG = ROOT / "experiments/workloads/resources/winnow/workloads/catalog.txt"
GROUPS = dict(re.findall(r"^(\w+) +(\w+)", CATALOG.read_text(), re.MULTILINE))
# The mutator kernels hardly allocate.
STRESS = {"gc": "8m", "apps": "4m", "mutator": "512k"}

# A compiler and a database, each through many collections, with every access checked and in both widths.
MANY_COLLECTIONS = {"ecj": "1m", "h2": "256k"}
EXTRA_CELLS = [Cell("scramble", "int"), Cell("scramble", "mixed"), Cell("scavenge", "mixed", wide=True)]


def cells(number: int, name: str, full: bool) -> list[Cell]:
    chosen = matrix() if full else slice_of_matrix(number // len(TIERS), [list(TIERS)[number % len(TIERS)]])
    return list(dict.fromkeys(chosen + (EXTRA_CELLS if name in MANY_COLLECTIONS else [])))


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    cases = [
        pytest.param(name, cell, id=f"{name}-{cell}")
        for number, name in enumerate(GROUPS)
        for cell in cells(number, name, metafunc.config.getoption("full"))
    ]
    metafunc.parametrize("name, cell", cases)


def test_workload(name: str, cell: Cell) -> None:
    outcome = cell.run(MANY_COLLECTIONS.get(name, STRESS[GROUPS[name]]), "-Xmx256m", "-jar", JAR, "-s", "small", name)
    assert outcome.status == 0 and f"Winnow {name} PASSED" in outcome.stdout, str(outcome)
    assert outcome.collections >= (50 if name in MANY_COLLECTIONS else 1), str(outcome)
