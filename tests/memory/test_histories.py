import pytest
from histories import run


@pytest.mark.parametrize("seed", [*range(12), 206, 696])
def test_any_history_agrees_with_a_plain_model(tmp_path, seed):
    assert run(tmp_path, seed)
