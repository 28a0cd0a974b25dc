"""Where the build put things."""
from dataclasses import dataclass
from pathlib import Path

# The folder from which this package is imported.
PACKAGE_PARENT = Path(__file__).resolve().parent.parent


@dataclass(frozen=True)
class Installation:
    build: Path
    hotspot_home: Path

    @property
    def winnow_home(self) -> Path:
        return self.build / "jdk"

    @property
    def workloads_jar(self) -> Path:
        return self.build / "share" / "winnow" / "workloads.jar"

    @property
    def cmake_package(self) -> Path:
        return self.build / "lib" / "cmake" / "Winnow"

    @property
    def mock_host_tests(self) -> Path:
        return self.build / "tests" / "unit" / "gc_tests"
