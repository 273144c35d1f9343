import pytest

from edge.memory import Memory, file


@pytest.fixture(autouse=True)
def unflushed(monkeypatch):
    """Flushing shows only when the power is cut, and these tests write thousands of times."""
    monkeypatch.setattr(file, "SETTINGS", (*file.SETTINGS, "synchronous = OFF"))


@pytest.fixture(scope="session")
def teach(teach_features):
    return teach_features


@pytest.fixture
def a(tmp_path):
    return Memory(tmp_path / "a.edge")


@pytest.fixture
def b(tmp_path):
    return Memory(tmp_path / "b.edge")
