import pytest

from support.glb_builder import GlbBuilder


@pytest.fixture
def glb(tmp_path):
    return GlbBuilder(tmp_path / "model.glb")
