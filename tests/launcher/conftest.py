from pathlib import Path

import pytest
from launcher_support import JAVA_HOME, output


@pytest.fixture(scope="session")
def programs(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """The test programs, compiled by javac on Winnow into a folder with a space and an accent in its name."""
    folder = tmp_path_factory.mktemp("launcher") / "café classes"
    output(JAVA_HOME / "bin/javac", "-d", folder, *(Path(__file__).parent / "programs").glob("*.java"))
    return folder
