import pytest
from scenes import clip

from edge import Recogniser


@pytest.fixture(scope="session")
def shared(tmp_path_factory):
    path = tmp_path_factory.mktemp("memory") / "test.edge"
    recogniser = Recogniser(path)
    for name in ("mug", "bottle"):
        recogniser.teach(name, clip(name))
    return recogniser, path, path.read_bytes()


@pytest.fixture
def path(shared):
    return shared[1]


@pytest.fixture
def knows_two(shared):
    recogniser, path, taught = shared
    path.write_bytes(taught)
    recogniser.refresh()
    recogniser.caution = 0.5
    return recogniser


@pytest.fixture
def blank(knows_two, path):
    path.unlink()
    knows_two.save()
    knows_two.refresh()
    return knows_two
