"""What is left out to save time must not show."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from stepmotion.core.frames.frame import Frame
from stepmotion.core.model.appearance import own_appearance, parse_color
from stepmotion.core.model.geometry import identities
from stepmotion.viewer import rigid
from stepmotion.viewer.camera import Camera
from stepmotion.viewer.display import read_display
from stepmotion.viewer.offscreen import OffscreenView
from stepmotion.viewer.topology import is_solid
from support.made_assemblies import assembly_of, rod
from support.pictures import differs, painted

ROD = rod(length=40, radius=10)
NO_EDGES = {"edges": {"enabled": False}}
FROM_THE_FAR_END = Camera(np.array([20.0, 0, 0]), (1, -0.2, 0.1), half_height_mm=30)


def inside_out(mesh):
    return replace(mesh, triangles=mesh.triangles[:, ::-1], normals=-mesh.normals)


def without_its_far_end(mesh):
    starts = mesh.face_starts[:-1]
    return replace(mesh, triangles=mesh.triangles[: starts[-1]], face_starts=starts, face_slots=mesh.face_slots[:-1])


def with_a_clear_far_end(mesh):
    return replace(mesh, face_slots=np.array([0, 0, 1]), palette=np.array([[1, 1, 1, 0.1]]))


def side_by_side(one, other):
    return replace(
        one,
        positions=np.vstack([one.positions, other.positions + np.float32([0, 30, 0])]),
        triangles=np.vstack([one.triangles, other.triangles + len(one.positions)]),
    )


def picture(mesh, camera=FROM_THE_FAR_END, display=NO_EDGES, delta=None, **settings):
    assembly = assembly_of(["rod"], mesh)
    document = SimpleNamespace(assembly=assembly, appearance=own_appearance(assembly, ()), up="z")
    frame = Frame({}, identities(1) if delta is None else delta[None], np.ones(1), np.ones(1, bool))
    with OffscreenView(document, frame, (120, 120), samples=0) as canvas:
        vars(canvas.scene).update(camera=camera, display=read_display(display), **settings)
        return canvas.draw().astype(int)


@pytest.mark.parametrize(
    ("mesh", "wanted"),
    [
        (ROD, True),
        (side_by_side(ROD, ROD), True),
        (without_its_far_end(ROD), False),
        (inside_out(ROD), False),
        (side_by_side(ROD, inside_out(rod(radius=2))), False),
        (replace(ROD, triangles=np.vstack([ROD.triangles[:1, ::-1], ROD.triangles[1:]])), False),
    ],
)
def test_a_solid_is_closed_and_faces_outwards_everywhere(mesh, wanted):
    assert is_solid(mesh) is wanted


@pytest.mark.parametrize(
    "case",
    [
        {"mesh": ROD},
        {"mesh": without_its_far_end(ROD)},
        {"mesh": with_a_clear_far_end(ROD)},
        {"mesh": ROD, "display": NO_EDGES | {"surfaces": {"opacity": 0.4}}},
        {"mesh": ROD, "delta": np.diag([1.0, -1, 1, 1])},
        {"mesh": ROD, "camera": replace(FROM_THE_FAR_END, half_height_mm=2, focal_length_mm=20)},
    ],
    ids=["solid", "open", "window", "faded", "mirrored by a clip", "from within"],
)
def test_leaving_out_the_backs_of_solids_never_shows(case, monkeypatch):
    quick = picture(**case)
    monkeypatch.setattr(rigid, "is_solid", lambda mesh: False)
    whole = picture(**case)
    assert differs(whole, 255 * np.array(parse_color(read_display().backdrop))).mean() > 0.05
    assert differs(quick, whole, by=2).mean() < 0.001


def test_edges_thin_where_they_crowd_but_not_in_a_line_drawing():
    """Two rods look alike but for the edges on their far sides. The one edge that faces us is measured."""

    def ink(sides, display):
        mesh = rod(length=40, radius=10, sides=sides)
        longer = np.column_stack([np.arange(sides), np.arange(sides) + sides])
        hidden = longer[mesh.positions[:sides, 1] < -5]
        camera = Camera(np.array([20.0, 10, 0]), (0, 1, 0), half_height_mm=30)
        bare, lined = (
            picture(replace(mesh, edges=edges), camera, display) for edges in (hidden, np.vstack([hidden, longer[:1]]))
        )
        return (bare - lined)[55:65, 60, 0].sum()

    assert 0 < ink(192, "solid") < 0.5 * ink(12, "solid")
    assert ink(192, "hidden-line") == pytest.approx(ink(12, "hidden-line"), rel=0.05)


def test_the_gradient_runs_from_top_to_bottom_behind_the_parts():
    plain, graded = picture(ROD), picture(ROD, backdrop="gradient")
    assert not differs(graded, plain, by=0)[painted(plain)].any()
    assert not differs(graded[0], 255 * np.array(parse_color("#F4F6F8")), by=1.5).any()
    assert not differs(graded[-1], 255 * np.array(parse_color("#D9DEE4")), by=1.5).any()
