"""Geometry that is written far from its own origin is as exact as it would be near it."""

import numpy as np
import pytest

from stepmotion.core import clash, info, open_document
from support.made_steps import Step
from support.solids import box

pytestmark = pytest.mark.usefixtures("kernel_reads")

FAR = np.array([5e6, -3e6, 1e5])
SIZE = (10.01, 20.02, 0.03)


def test_a_far_part_keeps_its_size_its_faces_and_its_own_frame(tmp_path):
    step = Step()
    step.place(step.product("shim", step.box(SIZE, at=FAR)), step.product("site"), "shim", at=(7, 0, 0), x=(0, 1, 0))
    low = np.array([7 - FAR[1] - SIZE[1], FAR[0], FAR[2]])
    high = np.add(low, (SIZE[1], SIZE[0], SIZE[2]))

    with open_document(step.write(tmp_path / "a.step")) as document:
        report, top = info(document), document.selectors.feature("#shim.f6")

    np.testing.assert_allclose(list(report["bounds"].values()), [low, high], rtol=0, atol=1e-5)
    np.testing.assert_allclose(top.centroid, [*(low + high)[:2] / 2, high[2]], rtol=0, atol=1e-5)
    assert report["parts"]["o1.1"]["placement"][:12] == pytest.approx([0, -1, 0, 7, 1, 0, 0, 0, 0, 0, 1, 0], abs=1e-8)


def test_a_slight_overlap_far_away_is_found_with_its_volume(tmp_path):
    step = Step()
    site = step.product("site")
    step.place(step.product("plate", step.box((100, 100, 10), at=FAR[::-1])), site)
    step.place(step.product("block", step.box((20, 20, 20), at=np.add(FAR[::-1], (30, 30, 9.9)))), site)

    (pair,) = clash(step.write(tmp_path / "a.step"), volumes=True)["interference"]["pairs"]

    assert pair["ranges"][0]["volume"] == pytest.approx(40, abs=0.01)


def test_a_text_stl_keeps_its_digits_far_away(tmp_path):
    positions, triangles = box(FAR, FAR + SIZE)
    loops = ("".join(f"vertex {x!r} {y!r} {z!r}\n" for x, y, z in corners) for corners in positions[triangles].tolist())
    facets = "".join(f"facet normal 0 0 0\nouter loop\n{loop}endloop\nendfacet\n" for loop in loops)
    (tmp_path / "a.stl").write_text(f"solid\n{facets}endsolid\n")

    bounds = info(tmp_path / "a.stl")["bounds"]

    np.testing.assert_allclose(list(bounds.values()), [FAR, FAR + SIZE], rtol=0, atol=1e-5)
