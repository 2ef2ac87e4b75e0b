import signal
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from vtkmodules.vtkCommonCore import vtkOutputWindow

from stepmotion.core import open_document
from stepmotion.core.frames.exploding import Explosion
from stepmotion.core.frames.posed import exact_box
from stepmotion.core.model.geometry import screws, unit
from stepmotion.export import snapshot
from stepmotion.resources import FOLDER
from stepmotion.viewer import offscreen, shaded, software
from stepmotion.viewer.actors import ActorParts
from stepmotion.viewer.camera import Camera
from stepmotion.viewer.display import read_display
from stepmotion.viewer.offscreen import OffscreenView
from support.made_steps import Step, write_sidecar
from support.models import clip_script, copy_of, model
from support.pictures import differs, painted

SIZE = (320, 240)
FLAT = {"surfaces": {"style": "flat"}, "edges": {"enabled": False}}


def canvas_of(document, frame=None, display="solid", camera=None):
    canvas = OffscreenView(document, frame or document.frame(), SIZE, samples=0)
    canvas.scene.display = read_display(display)
    canvas.scene.camera = (camera or Camera()).fitted(canvas.scene.points, SIZE[0] / SIZE[1], 0.05)
    return canvas


def picture(*arguments, **options):
    with canvas_of(*arguments, **options) as canvas:
        return canvas.draw().astype(int)


@pytest.mark.parametrize(
    ("name", "motion", "extras"),
    [
        ("gearbox", ("reverse", "explode", 2.5), {}),
        ("nested", ("load", "peck", 0.7), {"clip": {"axis": "y", "offset": 0.55, "invert": True}}),
        ("reveal", (None, "open", 3.5), {}),
        ("tendon", ("raised", "flex", 1.0), {"exploded": {"amount": 0.3}}),
    ],
)
def test_merged_meshes_draw_the_same_pixels_as_plain_actors(name, motion, extras):
    with open_document(model(name)) as document, canvas_of(document, document.frame(*motion), FLAT | extras) as canvas:
        merged = canvas.draw().astype(int)
        assert canvas.scene.issue is None
        canvas.scene.draw_with(ActorParts)
        plain = canvas.draw().astype(int)

    assert painted(plain).mean() > 0.1
    assert differs(merged, plain).mean() < 0.003


def test_a_picture_drawn_in_passes_is_the_same(monkeypatch):
    monkeypatch.setattr(offscreen, "is_software", lambda _: True)
    with open_document(model("reveal")) as document:
        frame = document.frame(None, "open", 3.5)
        at_once = picture(document, frame, "render")
        monkeypatch.setattr(software, "CELLS_A_PASS", document.assembly.triangle_count // 3)
        with canvas_of(document, frame, "render") as canvas:
            assert canvas.scene.is_chunked
            assert not differs(canvas.draw().astype(int), at_once, by=2).any()


def test_ctrl_c_inside_a_render_reaches_the_caller():
    with open_document(model("hinge")) as document, canvas_of(document) as canvas:
        canvas.scene.renderer.AddObserver("StartEvent", lambda *_: signal.raise_signal(signal.SIGINT))
        with pytest.raises(KeyboardInterrupt):
            canvas.draw()
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


def test_the_outermost_parts_alone_give_the_same_framing():
    with open_document(model("gearbox")) as document, canvas_of(document) as canvas:
        scene, random, count = canvas.scene, np.random.default_rng(1), len(document.leaves)
        for _ in range(20):
            axes, origins = unit(random.normal(size=(count, 3))), random.normal(0, 300, (count, 3))
            scene.frame = replace(scene.frame, delta=screws(axes, origins, *random.uniform(0, 360, (2, count))))
            camera = Camera(direction=random.normal(size=3))
            outermost = scene.outermost(camera.axes)
            by_all, by_few = (camera.fitted(partial(scene.points, leaves), 1.5, 0) for leaves in (None, outermost))

            assert outermost.sum() < count
            assert [*by_few.target, by_few.half_height_mm] == pytest.approx([*by_all.target, by_all.half_height_mm])


def test_normals_turn_with_their_parts(tmp_path):
    """Turning the model and the camera together changes nothing, since the light follows the camera."""
    with open_document(copy_of("arm", tmp_path, script=clip_script("m.get('o1').rotate([0, 0, 1], 70)"))) as document:
        turned = picture(document, document.frame(animation="run"), camera=Camera().orbited(70, 0, np.zeros(3)))
        assert differs(picture(document), turned, by=25).mean() < 0.005


def test_a_mirrored_placement_is_lit_like_a_plain_one(tmp_path):
    pictures = []
    for name, x in (("plain", (1, 0, 0)), ("mirrored", (-1, 0, 0))):
        step = Step()
        box, top = step.product("box", step.box(at=(-5, -5, -5))), step.product("top")
        step.place(box, top, transform=step.operator(x=x))
        with open_document(step.write(tmp_path / f"{name}.step")) as document:
            pictures.append(picture(document))
    assert painted(pictures[0]).mean() > 0.3
    assert differs(*pictures).mean() < 0.002


def test_an_open_surface_shows_from_both_sides_and_bare_curves_are_drawn(tmp_path):
    step = Step()
    step.product("things", step.sheet(at=(-5, -5, 0)), step.circle(20))
    with open_document(step.write(tmp_path / "things.step")) as document:
        above, below = (picture(document, camera=Camera(direction=(0, 0, z))) for z in (1, -1))
    assert not differs(above[120, 160], below[120, 160])
    assert painted(above)[120, 160]
    assert painted(above)[:20].any()


def test_a_driver_that_refuses_our_shaders_gets_plain_actors(monkeypatch, capfd):
    sound = shaded.shader_source
    monkeypatch.setattr(shaded, "shader_source", lambda name: sound(name).replace("void main", "no such thing"))
    with open_document(model("hinge")) as document, canvas_of(document) as canvas:
        assert painted(canvas.draw().astype(int)).mean() > 0.1
        assert canvas.scene.issue.code == "drawing.shader_refused"


def test_a_tube_bends_in_the_picture_and_returns_to_rest():
    with open_document(model("tendon")) as document, canvas_of(document, display=FLAT) as canvas:
        at_rest = canvas.draw().astype(int)
        pictures = []
        for frame in (*(document.frame(None, "flex", time) for time in (1, 3)), document.frame()):
            canvas.scene.frame = frame
            pictures.append(canvas.draw().astype(int))
        canvas.scene.frame = document.frame(None, "flex", 3)
        canvas.scene.draw_with(ActorParts)
        afresh = canvas.draw().astype(int)

    assert differs(pictures[0], pictures[1]).mean() > 0.005
    assert differs(pictures[1], afresh).mean() < 0.003
    assert not differs(pictures[2], at_rest).any()


def test_braid_is_a_pattern_that_sticks_to_the_tube(tmp_path):
    """The cord is bent to lie 3 mm higher and the camera follows it, so the same strands must be seen."""
    step = Step()
    step.product("cord", step.box((40, 4, 4), at=(0, -2, -2)))
    path = step.write(tmp_path / "cord.step")
    script = """
        const along = (x) => ({normal: [0, 0, 1], segments: [{kind: "line", start: [x, 0, 0], end: [x + 40, 0, 0]}]});
        const braid = t < 2 ? {braid: {pitch: 12, depth: 0.3, strands: 6}} : {};
        m.get("cord").deformTube({rest: along(0), path: along(3.3 * t), ...braid});
    """
    write_sidecar(path, animation={"language": "javascript", "source": clip_script(script)})
    with open_document(path) as document:
        first, moved, smooth = (picture(document, document.frame(None, "run", time)) for time in (0, 1, 2))

    assert differs(first, smooth).sum() > 0.3 * painted(smooth).sum()
    assert differs(first, moved).mean() < 0.002


def test_picking_finds_the_posed_part_and_passes_through_hidden_ones():
    with open_document(model("reveal")) as document, canvas_of(document, camera=Camera(direction=(0, 0, 1))) as canvas:
        scene = canvas.scene
        centre = scene.leaf_boxes[document.find("o1.6").leaf_range.start].mean(axis=0)
        hits = []
        for time in (0, 1, 2):  # the screws rise by 25 mm in 1.5 s, and then vanish
            scene.frame = document.frame(None, "open", time)
            hits.append(scene.pick(scene.camera.project(centre)))
        assert scene.pick((0.99 * 4 / 3, 0.99)) is None

    assert [document.leaves[hit.leaf].id for hit in hits[:2]] == ["o1.6", "o1.6"]
    assert hits[1].point - hits[0].point == pytest.approx((0, 0, 25 / 1.5))
    assert hits[2] is None or document.leaves[hits[2].leaf].label != "screw"


def test_exploding_follows_the_tree_and_grows_with_the_amount():
    with open_document(model("nested")) as document:
        explosion, frame, assembly = Explosion(document.assembly), document.frame(), document.assembly
        shifts = [explosion.apply(frame, amount).delta[:, :3, 3] for amount in (0, 0.5, 1)]
        sizes = [np.ptp(exact_box(assembly, explosion.apply(frame, a), assembly.has_geometry), axis=0) for a in (0, 1)]
        clamps = [shifts[2][document.find(name).leaf_range] for name in ("clamp_a", "clamp_b")]

    assert not shifts[0].any()
    np.testing.assert_allclose(shifts[2], 2 * shifts[1], atol=1e-9)
    assert (sizes[1] > 1.3 * sizes[0]).all()
    assert np.linalg.norm(clamps[0].mean(axis=0) - clamps[1].mean(axis=0)) > np.ptp(clamps[0], axis=0).max() > 0


@pytest.mark.parametrize("program", ["surface.frag", "caster.vert", "floor_shadow.frag"])
def test_an_export_warns_of_a_refused_shader_even_of_the_shadows(monkeypatch, capfd, tmp_path, program):
    options = {"display": "render", "width": 40, "height": 30}
    sound = shaded.shader_source
    monkeypatch.setattr(shaded, "shader_source", lambda name: sound(name) + "\nno such thing" * (name == program))
    (warning,) = snapshot(model("hinge"), tmp_path / "a.png", **options)["warnings"]
    assert "driver refused a shader" in warning
    messages = vtkOutputWindow.GetInstance()  # pyvista puts one of its own there, which shows no window either
    assert messages.GetDisplayMode() == vtkOutputWindow.NEVER or messages.IsA("vtkStringOutputWindow")
    assert "no such thing" in capfd.readouterr().err


def test_shaders_are_ascii_which_is_all_that_older_glsl_allows():
    assert [path.name for path in (FOLDER / "shaders").iterdir() if not path.read_bytes().isascii()] == []
