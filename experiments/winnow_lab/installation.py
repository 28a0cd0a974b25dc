"""Where Winnow's files are, in a build tree or in an installation."""
import shutil
import subprocess
from functools import cached_property
from pathlib import Path

from .errors import LabError

# The folder from which this package is imported.
PACKAGE_PARENT = Path(__file__).resolve().parent.parent

_INSTALLED = Path("lib/winnow")


class Installation:
    """What is not given is looked for on first use, so that reading results needs neither Winnow nor a JDK."""

    def __init__(self, build: Path | None = None, hotspot_home: Path | None = None) -> None:
        self._build = build
        self._hotspot_home = hotspot_home

    @cached_property
    def build(self) -> Path:
        """The build tree, or the prefix of the installation."""
        if self._build:
            return self._build
        winnow = shutil.which("winnow")
        if not winnow:
            raise LabError("there is no winnow on the PATH: install Winnow, and add its bin folder to the PATH")
        parent = Path(winnow).resolve().parents[2]
        return parent.parents[1] if parent.match(str(_INSTALLED)) else parent

    @cached_property
    def hotspot_home(self) -> Path:
        """The JDK whose class library Winnow runs."""
        if self._hotspot_home:
            return self._hotspot_home
        answer = subprocess.run([self.winnow_home / "bin" / "java", "--print-java-home"], capture_output=True,
                                text=True, errors="surrogateescape")
        if answer.returncode != 0:
            raise LabError(answer.stderr.strip().removeprefix("Error: "))
        return Path(answer.stdout.removesuffix("\n"), "lib", "modules").resolve().parents[1]

    @property
    def is_build_tree(self) -> bool:
        return not (self.build / _INSTALLED).is_dir()

    @property
    def winnow_home(self) -> Path:
        return self.build / "jdk" if self.is_build_tree else self.build / _INSTALLED / "jdk"

    @property
    def workloads_jar(self) -> Path:
        return self.build / "share" / "winnow" / "workloads.jar"

    @property
    def source_archive(self) -> Path:
        """Only an installation has one. Its members are below winnow-VERSION/."""
        return self.build / "share" / "winnow" / "winnow-source.tar.gz"

    @property
    def cmake_package(self) -> Path:
        return self.build / "lib" / "cmake" / "Winnow"

    @property
    def has_second_width(self) -> bool:
        return (self.winnow_home / "lib" / "wide").exists()

    @property
    def mock_host_replay(self) -> Path:
        return self.build / ("tests/model" if self.is_build_tree else _INSTALLED) / "gc_replay"

    def mock_host_tests(self, is_wide: bool) -> Path:
        is_second = is_wide and self.has_second_width
        if self.is_build_tree:
            return self.build / ("wide" if is_second else "") / "tests" / "unit" / "gc_tests"
        return self.build / _INSTALLED / ("gc_tests-wide" if is_second else "gc_tests")
