import subprocess
from pathlib import Path

import pytest
from trees import BUILD, WIDE_BUILD


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--full", action="store_true", help="run every combination, not a quick slice")
    parser.addoption("--soak-minutes", type=int, default=0, help="how long each soak test runs")


@pytest.fixture(scope="session")
def packages(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """The tarball and the .deb. Their wide VM is the one that scripts/test has built, not the one that is shipped."""
    folder = tmp_path_factory.mktemp("packages")
    subprocess.run(["cpack", "--config", BUILD / "CPackConfig.cmake", "-B", folder, "-D",
                    f"CPACK_INSTALL_CMAKE_PROJECTS={BUILD};Winnow;ALL;/;{WIDE_BUILD};Winnow;wide_half;/",
                    "-D", "CPACK_DEBIAN_COMPRESSION_TYPE=none"], check=True)
    return folder
