import pytest

from support.made_steps import rig as made_rig


@pytest.fixture
def rig(tmp_path):
    """o1.1 base, o1.2 arm (upper, lower), o1.3 hand, o1.4 tool, and six called pin: 10 mm boxes, 20 mm apart."""
    return made_rig().write(tmp_path / "rig.step")


@pytest.fixture
def out(tmp_path):
    return tmp_path / "made" / "out.step"
