import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--full", action="store_true", help="run every combination, not a quick slice")
    parser.addoption("--soak-minutes", type=int, default=0, help="how long each soak test runs")
