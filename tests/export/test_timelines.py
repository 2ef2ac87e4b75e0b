"""A timeline in each export, and under each check."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageSequence

from stepmotion.core import open_document
from stepmotion.core.frames.exploding import Explosion
from stepmotion.export import annotate, snapshot
from support.commands import run
from support.contracts import at, continuous, first
from support.glb import Glb
from support.linkages import entry
from support.made_steps import write_sidecar
from support.models import clip_script, copy_of
from support.pictures import differs, extent, painted, pixels
from support.timelines import copy_with, key

SMALL = {"width": 160, "height": 120}
STAGED = [
    {"time": 0, "explode": 0, "opacity": {"#fore": 1}, "camera": {"azimuth": 0, "elevation": 20}},
    key(1, "hold", elbow=30),
    {"time": 2, "explode": 0.5, "opacity": {"#fore": 0}, "camera": {"azimuth": 90}, "values": {"elbow": 90}},
]
BALL = [
    entry("shoulder", "#base", "#upper", (0, 0, 0), kind="spherical"),
    entry("slide", "#fore", "#upper", (0, 0, 0), (1, 0, 0), "slider"),
]
MOTIONS = {
    "tree": ("two-link-arm", {}),
    "loop": ("four-bar", {}),
    "staged": ("two-link-arm", {"clips": [{"id": "run", "keys": STAGED}]}),
    "ball": (
        "two-link-arm",
        {
            "ground": ["#base"],
            "mates": BALL,
            "poses": {},
            "clips": [
                {
                    "id": "run",
                    "keys": [
                        key(0, slide=0, **{"shoulder.rx": 0}),
                        key(2, slide=30, **{"shoulder.rx": 400, "shoulder.rz": 50}),
                    ],
                }
            ],
        },
    ),
}


def test_the_manuals_timeline_plays_on_its_model(tmp_path):
    manual = (Path(__file__).parents[2] / "docs/timelines.md").read_text(encoding="utf-8")
    path = copy_of("arm", tmp_path)
    Path(f"{path}.mech.json").write_text(manual.split("```json")[1].split("```")[0])
    with open_document(path) as document:
        assert (document.issues, document.frame(None, "cycle", 2.5).values["yaw"]) == ((), (35 + 90) / 2)


def drawn(document, clip, time):
    frame = document.frame(None, clip, time)
    return Explosion(document.assembly).apply(frame, frame.explode) if frame.explode else frame


@pytest.mark.parametrize("name", MOTIONS)
def test_an_annotated_step_plays_the_timeline_as_a_script(name, tmp_path):
    model, keys = MOTIONS[name]
    with open_document(copy_with(model, tmp_path, **keys)) as source:
        warnings = annotate(source, tmp_path / "out.step", inherit=True)["warnings"]
        assert any("camera keys" in one for one in warnings) == (name == "staged")
        with open_document(tmp_path / "out.step") as copy:
            assert [(one.id, one.duration, one.loop) for one in copy.clips.values()] == [
                (one.id, one.duration, one.loop) for one in source.clips.values()
            ]
            for clip in source.clips.values():
                for time in [*np.linspace(0, clip.duration, 14), 1]:
                    ours, theirs = drawn(source, clip.id, time), copy.frame(None, clip.id, time)
                    assert theirs.delta == pytest.approx(ours.delta, abs=1e-3)
                    assert theirs.opacity == pytest.approx(ours.opacity, abs=1e-4)
                    assert theirs.visible.tolist() == ours.visible.tolist()


def test_an_annotated_step_keeps_the_scripts_that_the_model_had(tmp_path):
    path = copy_with("two-link-arm", tmp_path)
    write_sidecar(path, animation={"language": "javascript", "source": clip_script("") + " // the end"})
    annotate(path, tmp_path / "out.step", inherit=True)
    with open_document(tmp_path / "out.step") as copy:
        assert (list(copy.clips), copy.issues) == (["run", "cycle", "wave"], ())
        assert "export const clips" not in copy.sidecar.animation.source  # or cadgen would know only `run`


@pytest.mark.parametrize(
    ("model", "clip", "names"),
    [("two-link-arm", "cycle", {"shoulder", "elbow"}), ("four-bar", "turn", {"crank pivot", "knee", "rocker pivot"})],
)
def test_a_glb_names_its_pivots_for_their_joints_and_never_as_a_part(model, clip, names, tmp_path):
    assert run("glb", "build", copy_with(model, tmp_path), tmp_path / "a.glb", "--animation", clip).code == 0
    assert {node["name"] for node in Glb(tmp_path / "a.glb").nodes if "cadPivot" in node.get("extras", ())} == names


def test_a_glb_explodes_as_the_timeline_does(tmp_path):
    path = copy_with(
        "two-link-arm", tmp_path, clips=[{"id": "run", "keys": [{"time": n, "explode": n} for n in (0, 1)]}]
    )
    assert run("glb", "build", path, tmp_path / "a.glb", "--animation", "run").code == 0
    with open_document(path) as document:
        expected = drawn(document, "run", 0.5).delta[-1] @ document.assembly.placements[-1]
        assert expected[0, 3] > 10
        assert Glb(tmp_path / "a.glb").matrix(document.leaves[-1].id, 0.5) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("up", ["z", "y"])
def test_a_picture_follows_the_camera_keys_unless_a_camera_is_given(up, tmp_path):
    shot = {"azimuth": 60, "elevation": 30, "target": [90, 5, 0], "halfHeight": 120}
    keys = [{"time": 0, "camera": shot | {"azimuth": 0}}, {"time": 1, "camera": shot}]
    with open_document(copy_with("two-link-arm", tmp_path, up=up, clips=[{"id": "run", "keys": keys}])) as document:

        def picture(**options):
            snapshot(document, tmp_path / "a.png", **SMALL, **options)
            return pixels(tmp_path / "a.png")

        same = {"preset": "60:30", "target": shot["target"], "orthographicHalfHeight": 120}
        assert not differs(picture(animation="run", time=1), picture(camera=same)).any()
        assert not differs(picture(animation="run", time=1, camera="top"), picture(camera="top")).any()


def test_a_turntable_video_goes_round_and_keeps_the_model_in_the_picture(tmp_path):
    keys = [{"time": 0, "camera": {"azimuth": 90}}, {"time": 1, "camera": {"azimuth": 450}, "ease": "linear"}]
    path = copy_with("two-link-arm", tmp_path, clips=[{"id": "run", "keys": keys}])
    snapshot(path, tmp_path / "a.gif", animation="run", video={"fps": 4}, **SMALL)
    with Image.open(tmp_path / "a.gif") as video:
        frames = [np.asarray(one.convert("RGB")).astype(int) for one in ImageSequence.Iterator(video)]
    lefts, _, rights, _ = np.transpose([extent(painted(frame)) for frame in frames])
    assert (lefts > 0).all() and (rights < 160).all()
    assert (rights - lefts > 100).tolist() == [False, True, False, True]


@pytest.mark.parametrize(("allowed_mm", "result"), [(181, "proved"), (179, "violated")])
def test_a_continuous_claim_on_a_timeline_of_a_tree_is_decided(allowed_mm, result, tmp_path):
    """The tip is 180 mm from the shoulder just as the elbow passes through straight."""
    keys = [key(0, shoulder=0, elbow=-70), key(0.7, "through", shoulder=30), key(2, shoulder=80, elbow=40)]
    path = copy_with("two-link-arm", tmp_path, clips=[{"id": "run", "keys": keys}])
    claim = continuous(at("base"), at("fore", 180), interval_s=[0, 2], max_gap_mm=allowed_mm)
    assert first(path, claim)["continuous"]["result"] == result
