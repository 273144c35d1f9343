import pytest

from edge.memory import Memory


@pytest.fixture(scope="session")
def teach(teach_features):
    return teach_features


@pytest.fixture
def a(tmp_path):
    return Memory(tmp_path / "a.edge")


@pytest.fixture
def b(tmp_path):
    return Memory(tmp_path / "b.edge")
