import pytest

from lab_support import Lab


@pytest.fixture
def lab(tmp_path, monkeypatch, capfd):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    bench = Lab(tmp_path / "l'étude des \"tas\"", capfd)
    monkeypatch.chdir(bench.root)
    yield bench
    bench.end_processes()
