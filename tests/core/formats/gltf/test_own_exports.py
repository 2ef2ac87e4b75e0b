"""What `glb build` writes plays back as the clip that it came from."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from PIL import Image

from stepmotion.core import info, open_document
from stepmotion.core.frames.posed import world_matrices
from stepmotion.core.model.geometry import apply
from stepmotion.export import build_glb
from support.commands import run, run_process
from support.glb_builder import corners_mm
from support.models import expected, model


def exported(name, folder, **animation):
    out = folder / f"{name}.glb"
    build_glb(model(name), out, animation=animation)
    return open_document(out)


@pytest.fixture(scope="module")
def gearbox(tmp_path_factory):
    with open_document(model("gearbox")) as source:
        clip = next(iter(source.clips))
        yield source, exported("gearbox", tmp_path_factory.mktemp("gearbox"), clip=clip), clip


def test_the_tree_labels_and_colours_come_back_without_the_pivots(gearbox):
    source, played = (info(document) for document in gearbox[:2])
    assert played["occurrences"] == source["occurrences"]
    assert [part["color"] for part in played["parts"].values()] == [part["color"] for part in source["parts"].values()]
    assert not played["issues"]


def test_rigid_parts_are_where_the_clip_had_them_at_keys_and_between(gearbox):
    source, played, clip = gearbox
    assert played.clips[clip].duration == source.clips[clip].duration
    for time in (0, 0.5, 1.2345, source.clips[clip].duration - 0.01):
        ours, theirs = (world_matrices(one.assembly, one.frame(None, clip, time)) for one in (played, source))
        assert_allclose(ours, theirs, atol=1e-4)


def test_the_commands_take_a_glb(gearbox, tmp_path):
    _, played, clip = gearbox
    delta = run("pose", played.path, "--animation", clip, "--time", 0.5, "--json").json["delta"]
    assert_allclose(list(delta.values()), played.frame(None, clip, 0.5).delta.reshape(-1, 16))
    out = tmp_path / "still.png"
    ran = run_process("snapshot", played.path, out, "--animation", clip, "--time", 0.5, "--width", 160, "--height", 120)
    assert ran.code == 0, ran.err
    pixels = np.asarray(Image.open(out))
    assert (pixels != pixels[0, 0]).any(axis=2).mean() > 0.2


def test_a_morph_bends_the_tendon_as_its_clip_did(tmp_path):
    tolerance_mm = 0.2
    played = exported("tendon", tmp_path, clip="flex", deform="morph", deformTolerance=tolerance_mm)
    assert [one.label for one in played.occurrences] == [one["label"] for one in expected("tendon")["occurrences"]]
    cord = played.find("#cord").leaf_range.start
    with open_document(model("tendon")) as source:
        first = source.frame(None, "flex", 0)
        assert_allclose(first.delta[cord], np.eye(4), atol=1e-9)
        as_written = corners_mm(played, cord).reshape(-1, 3)[::25]  # the clip starts from the rest shape
        for time in (0.7, 1.9, 3.33):
            frame = source.frame(None, "flex", time)
            meant = apply(frame.delta[cord], frame.shapes[cord].carry(as_written))
            reached = corners_mm(played, cord, "flex", time).reshape(-1, 3)[::25]
            assert np.linalg.norm(reached - meant, axis=1).max() < tolerance_mm
            assert np.linalg.norm(reached - as_written, axis=1).max() > 10 * tolerance_mm
