import numpy as np
import pytest

from stepmotion.core import Mechanism, open_document
from stepmotion.export import to_pyvista
from support.made_steps import Step, mate, write_sidecar
from support.models import model

CLIP = """export const clips = { fade: { duration: 2, update(t, m) {
  m.get("o1.1").opacity(0.2); m.get("o1.3").visible(false);
} } };"""


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """Three 10 mm cubes: a red one, one on a slider, and its mirrored namesake. And a circle."""
    step = Step()
    root, red = step.product("root"), step.box()
    step.paint(red.item, "#FF0000")
    step.place(step.product("底", red), root, "底")
    step.place(cube := step.product("cube", step.box()), root, "cube", at=(30, 0, 0))
    step.place(cube, root, "cube", transform=step.operator(x=(-1, 0, 0)))
    step.attach(wire := step.product("wire"), step.circle(5))
    step.place(wire, root, "wire")
    path = step.write(tmp_path_factory.mktemp("made") / "made.step")
    kinematics = {"mates": [mate("lift", "o1.1", "o1.2", "slider")]}
    write_sidecar(path, kinematics=kinematics, animation={"language": "javascript", "source": CLIP})
    return path


def test_blocks_have_names_colours_and_their_posed_places(made):
    blocks = to_pyvista(made, kinematics={"lift": 7})

    assert blocks.keys() == ["底", "cube #o1.2", "cube #o1.3", "Unnamed o1.4"]
    assert dict(blocks[0].user_dict) == {"id": "o1.1", "name": "底"}
    assert blocks[1].bounds == pytest.approx((30, 40, 0, 10, 7, 17))
    assert (blocks["底"]["rgba"] == (255, 0, 0, 255)).all()
    assert blocks[3].compute_cell_sizes()["Length"].sum() == pytest.approx(10 * np.pi, rel=0.01)


def test_faces_and_normals_point_outwards_even_in_a_mirrored_part(made):
    for block in list(to_pyvista(made, hide="#o1.4")):
        a, b, c = (block.points - block.center)[block.regular_faces.T]
        assert np.einsum("ti,ti", a, np.cross(b, c)) / 6 == pytest.approx(block.volume) == pytest.approx(1000)
        assert np.einsum("vi,vi->v", block["Normals"], block.points - block.center) == pytest.approx(5)


def test_a_clip_fades_hides_and_bends(made):
    blocks = to_pyvista(made, animation="fade", time=1, hide="#o1.4")
    assert (blocks.keys(), blocks[0]["rgba"][0, 3]) == (["底", "cube #o1.2"], 51)

    with open_document(model("tendon")) as tendon:
        straight, bent = (to_pyvista(tendon, animation="flex", time=time)["cord"] for time in (0, 1))
    assert np.abs(np.subtract(straight.bounds, bent.bounds)).max() > 1


def test_a_document_gives_its_own_pose_and_is_not_changed_through_the_blocks(made):
    with open_document(made) as document:
        mechanism = Mechanism(document)
        mechanism.pose({"lift": 3})
        to_pyvista(mechanism.document)[1].points[:] = 0
        assert to_pyvista(mechanism.document)[1].bounds == pytest.approx((30, 40, 0, 10, 3, 13))
