from dataclasses import replace

import numpy as np
import pytest

from stepmotion.core.model.mesh import Mesh
from stepmotion.viewer import rigid, topology
from stepmotion.viewer.actors import ActorParts
from stepmotion.viewer.instancing import plan_blocks
from support.crowds import crowd, view_of
from support.pictures import differs, painted

FLAT = {"surfaces": {"style": "flat"}, "edges": {"enabled": False}}


def stirred(frame):
    """Every copy moves by itself, and some are hidden."""
    random, delta = np.random.default_rng(3), frame.delta.copy()
    delta[:, :3, 3] = random.uniform(-4, 4, (len(delta), 3))
    return replace(frame, delta=delta, visible=random.random(len(delta)) > 0.15)


def stored_share(renderer):
    """Return the cells that VTK holds, over those that it draws."""
    drawn = [actor.GetMapper() for actor in renderer.GetActors() if actor.GetVisibility()]
    stored, total = (sum(one.GetInput().GetNumberOfCells() for one in mappers) for mappers in (set(drawn), drawn))
    return stored / total


@pytest.mark.parametrize("seed", range(20))
def test_blocks_hold_each_leaf_once_in_few_draws_and_store_few_copies(seed):
    random = np.random.default_rng(seed)
    copies = np.exp(random.uniform(0, 8, random.integers(1, 40))).astype(int)
    sizes, block_size = random.choice([0, 12, 500, 9000], len(copies)), random.choice([1000, 50_000])
    kinds = random.permutation(np.repeat(np.arange(len(copies)), copies))

    blocks = plan_blocks(kinds, sizes[kinds], block_size)

    assert sorted(np.concatenate([block.ravel() for block in blocks])) == list(range(len(kinds)))
    assert all((kinds[block] == kinds[block[0]]).all() for block in blocks)
    assert sum(len(block) for block in blocks) <= 2 * (sizes @ copies) / block_size + 1
    stored = sum(sizes[kinds[block[0]]].sum() for block in blocks)
    assert stored <= (sizes.sum() + 2 * block_size) * (1 + np.log2(copies.max()))


def test_ten_thousand_copies_of_one_part_are_stored_as_one_block():
    (block,) = plan_blocks(np.zeros(10_000, int), np.full(10_000, 5000), 200_000)
    assert block.shape == (250, 40)


@pytest.mark.parametrize("extras", [{}, {"clip": {"axis": "y", "offset": 0.55}}], ids=["whole", "cut"])
def test_instances_draw_the_same_pixels_as_plain_actors(monkeypatch, extras):
    monkeypatch.setattr(rigid, "LARGEST_BLOCK", 100)
    with view_of(crowd(), FLAT | extras) as canvas:
        canvas.scene.frame = stirred(canvas.scene.frame)
        instanced = canvas.draw().astype(int)
        assert canvas.scene.issue is None
        assert stored_share(canvas.scene.renderer) < 0.6
        canvas.scene.draw_with(ActorParts)
        plain = canvas.draw().astype(int)

    assert painted(plain).mean() > 0.04
    assert differs(instanced, plain).mean() < 0.0005


@pytest.mark.parametrize("display", ["solid", "render"])
def test_instances_are_lit_outlined_shadowed_and_faded_like_copies_that_are_all_stored(monkeypatch, display):
    def picture():
        with view_of(assembly, display) as canvas:
            frame = stirred(canvas.scene.frame)
            canvas.scene.frame = replace(frame, opacity=np.where(np.arange(len(frame.opacity)) % 17, 1, 0.5))
            return canvas.draw().astype(int), stored_share(canvas.scene.renderer)

    assembly = crowd()
    assembly.colors[5::9, 3] = 0.4
    merged, all_stored = picture()
    monkeypatch.setattr(rigid, "LARGEST_BLOCK", 100)
    instanced, few_stored = picture()

    assert few_stored < all_stored == 1
    assert differs(instanced, merged, by=2).mean() < 0.0005


@pytest.mark.parametrize("display", ["solid", "render"])
def test_parts_that_have_no_meshes_yet_draw_nothing(display):
    assembly, points, cells = crowd(), np.zeros((0, 3), np.float32), np.zeros((0, 3), np.int32)
    nothing = Mesh(points, points, cells, np.zeros(1, int), np.zeros(0, int))
    with view_of(replace(assembly, meshes=(nothing,) * 3), {"mode": display, "floor": {"enabled": False}}) as canvas:
        canvas.scene.is_moving, canvas.scene.error_px = True, 2
        canvas.draw()
        canvas.scene.build()
        assert not painted(canvas.draw().astype(int)).any()
        assert canvas.scene.issue is None


def test_another_scene_of_the_same_meshes_does_not_study_them_again(monkeypatch):
    assembly = crowd()
    with view_of(assembly, "solid") as canvas:
        first = canvas.draw().astype(int)
    monkeypatch.setattr(topology, "places_of", None)
    with view_of(replace(assembly), "solid") as canvas:
        assert not differs(canvas.draw().astype(int), first, by=0).any()
