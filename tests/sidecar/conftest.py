import pytest

from support.made_steps import rig


@pytest.fixture
def step(tmp_path):
    return rig().write(tmp_path / "rig.step")
