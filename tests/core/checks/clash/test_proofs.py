"""Proofs between frames. On seeded random motions, none is `proved` where a clash exists."""

from itertools import pairwise

import numpy as np
import pytest

from stepmotion.core import UserError, clash, sweep
from stepmotion.core.model.geometry import apply, corners, unit
from support.clashes import cube_at, rigged, together
from support.glb_builder import GlbBuilder, as_gltf, turn
from support.linkages import FOUR_BAR, ORIGIN, X, Z, entry, meet, xyz
from support.models import clip_script, copy_of
from support.solids import box, lathe
from support.timelines import key

BLADE = np.array([[20, -0.5, 0], [40, 0.5, 1]])
FAR = cube_at((0, 0, -500), 1)
GRAIN_MM = 0.1


def proof_of(document, **motion):
    check = sweep if "drive" in motion else clash
    return check(document, frames=2, prove=True, **motion)["interference"]["continuous"]


def chain_of_joints(random):
    kinds = random.choice(["revolute", "slider", "spherical"], 3, p=[0.6, 0.2, 0.2])
    parts = ["base", "one", "two", "blade"]
    mates = [
        entry(f"j{n}", parts[n], parts[n + 1], random.normal(0, 15, 3), random.normal(size=3), str(kind))
        for n, kind in enumerate(kinds)
    ]
    dofs = [f"j{n}.rx" if kind == "spherical" else f"j{n}" for n, kind in enumerate(kinds)]
    return mates, dict(zip(dofs, np.where(kinds == "slider", 40, 300).tolist(), strict=True))


def four_bar(random):
    crank = random.uniform(8, 15)
    points = 0, crank, meet(crank, 40, 45, 30), 45
    names = {"frame": "base", "crank": "one", "rod": "blade", "rocker": "two"}
    mates = [
        entry(name, names[a], names[b], xyz(complex(at))) for (name, a, b), at in zip(FOUR_BAR, points, strict=True)
    ]
    return mates, {"crank": 360}


def jointed(make, is_timeline):
    def build(random, folder, grain):
        mates, reaches = make(random)
        solids = {"blade": box(*BLADE), "grain": grain, "base": FAR}
        solids |= {"one": cube_at((0, 0, 3000), 1), "two": cube_at((0, 0, -9000), 1)}
        eases = random.choice(["smooth", "linear", "hold", "through"], 3, p=[0.4, 0.2, 0.1, 0.3]).tolist()
        values = [{dof: random.uniform(-reach, reach) for dof, reach in reaches.items()} for _ in eases]
        if is_timeline:
            keys = [key(n / 2, ease, **own) for n, (ease, own) in enumerate(zip(eases, values, strict=True))]
            document = rigged(folder, solids, mates, clips=[{"id": "run", "keys": keys}])
            return document, {"animation": "run"}, lambda share: document.frame(None, "run", share)
        document, drive = rigged(folder, solids, mates), {dof: (0, end) for dof, end in values[0].items()}
        return document, {"drive": drive}, lambda share: document.frame({k: share * v for k, v in values[0].items()})

    return build


def keyed_nodes(random, folder, grain):
    glb = GlbBuilder(folder / "keyed.glb")
    blade, _ = (
        glb.part(glb.primitive(as_gltf(one[0]), one[1].ravel()), name=name)
        for name, one in (("blade", box(*BLADE)), ("grain", grain))
    )
    carrier = glb.add("nodes", children=[blade], translation=random.normal(0, 0.01, 3).tolist())
    for node, path in ((blade, "rotation"), (carrier, random.choice(["rotation", "translation", "scale"]))):
        kind = random.choice(["LINEAR", "STEP", "CUBICSPLINE"], p=[0.45, 0.1, 0.45])
        values = random.normal(size=(3, 3, 4 if path == "rotation" else 3))
        values[:, 1] = {"rotation": unit(values[:, 1]), "translation": values[:, 1], "scale": 10 + values[:, 1]}[path]
        values *= {"rotation": 1, "translation": 0.02, "scale": 0.1}[path]
        glb.animate(
            node,
            path,
            [0, random.uniform(0.2, 0.8), 1],
            np.vstack(values) if kind == "CUBICSPLINE" else values[:, 1],
            kind,
        )
    document = glb.open()
    return document, {"animation": "run"}, lambda share: document.frame(None, "run", share)


BUILDERS = {
    "a sweep of a chain": jointed(chain_of_joints, False),
    "a timeline of a chain": jointed(chain_of_joints, True),
    "a sweep of a loop": jointed(four_bar, False),
    "a timeline of a loop": jointed(four_bar, True),
    "a GLB": keyed_nodes,
}


def check_soundness(build, seed, folder):
    """A grain sits on the path of one of the blade's corners, and then a little beside it."""
    random = np.random.default_rng([seed, 1])
    document, _, frame_at = build(np.random.default_rng(seed), folder, FAR)
    blade = document.find("blade").leaf_range.start
    corner = corners(written := document.assembly.boxes[blade])[random.integers(8)]
    on_path = apply(frame_at(random.uniform(0.05, 0.95)).delta[blade], corner)
    results = []
    for centre in (on_path, on_path + 0.4 * unit(random.normal(size=3))):
        document, motion, frame_at = build(np.random.default_rng(seed), folder, cube_at(centre, GRAIN_MM))
        proof = proof_of(document, **motion)
        results.append(proof["result"])
        if proof["result"] == "violated":
            at = proof["witness"]["at"]
            if drive := motion.get("drive"):
                share = at / next(iter(drive.values()))[1]
                again = clash(document, kinematics={dof: share * end for dof, (_, end) in drive.items()})
            else:
                again = clash(document, time=at, **motion)
            assert [{pair["a"], pair["b"]} for pair in again["interference"]["pairs"]] == [{"#blade", "#grain"}]
        elif proof["result"] == "proved":
            seen = np.array(
                [apply(np.linalg.inv(frame_at(share).delta[blade]), centre) for share in np.linspace(0, 1, 150)]
            )
            assert not ((seen > written[0]) & (seen < written[1])).all(axis=1).any()
    assert results[0] == "violated"
    return results[1]


@pytest.mark.parametrize("name", BUILDERS)
def test_a_grain_on_the_path_is_found_and_its_witness_reproduces(name, tmp_path):
    assert {check_soundness(BUILDERS[name], seed, tmp_path) for seed in range(3)} <= {"proved", "violated"}


def hinge_with_a_snug_pin(folder, post_mm):
    """The post is a piece of the base, so the hinge's own two parts are the ones that meet."""
    pin = lathe([(0, -1), (2, -1), (2, 4), (0, 4)], 24)
    base = together(box((-50, -50, -3), (50, 50, -1.5)), pin, box((-0.1, post_mm, -1), (0.1, post_mm + 5, 4)))
    arm = together(lathe([(2, 0), (4, 0), (4, 2), (2, 2), (2, 0)], 31), box((4.5, -3, 0), (40, 3, 2)))
    return rigged(folder, {"base": base, "arm": arm}, [entry("pin", "base", "arm", ORIGIN)])


def test_parts_that_slide_are_listed_and_the_rest_of_them_is_proved(tmp_path):
    proof = proof_of(hinge_with_a_snug_pin(tmp_path, 40.2), drive="pin=0:170")
    assert (proof["result"], proof["sampledOnly"]) == ("proved", [{"a": "#base", "b": "#arm"}])
    grazed = proof_of(hinge_with_a_snug_pin(tmp_path, 40.08), drive="pin=0:170")  # by its corners alone
    assert (grazed["result"], abs(grazed["witness"]["at"] - 90)) == ("violated", pytest.approx(4, abs=0.5))


def test_a_pin_in_a_loose_bore_is_proved_at_once(tmp_path):
    solids = {"pin": lathe([(0, -1), (1.97, -1), (1.97, 4), (0, 4)], 64)}
    solids["wheel"] = lathe([(2, 0), (90, 0), (90, 2), (2, 2), (2, 0)], 64)
    proof = proof_of(rigged(tmp_path, solids, [entry("spin", "pin", "wheel", ORIGIN)]), drive="spin=0:720")
    assert (proof["result"], proof["sampledOnly"]) == ("proved", [])


def test_a_part_that_comes_to_rub_on_another_is_undecided_there(tmp_path):
    solids = {"wall": box((50, 0, 0), (60, 5, 5)), "block": box((0, 5, 0), (5, 9, 5))}
    proof = proof_of(rigged(tmp_path, solids, [entry("x", "wall", "block", ORIGIN, X, "slider")]), drive="x=0:100")
    assert (proof["result"], proof["reason"]) == ("undecided", "margin")
    assert np.ravel(proof["open"]) == pytest.approx([45, 60], abs=0.01)


def test_an_overlap_that_never_changes_refutes_a_proof_until_it_is_left_out(tmp_path):
    solids = {"base": FAR, "stud": cube_at((0, 0, -499.5), 1), "blade": box(*BLADE)}
    document = rigged(tmp_path, solids, [entry("turn", "base", "blade", ORIGIN, Z)])
    assert proof_of(document, drive="turn=0:90")["witness"] == {"at": 0, "a": "#base", "b": "#stud"}
    assert proof_of(document, drive="turn=0:90", moving_only=True)["result"] == "proved"


def test_a_timeline_is_tested_on_both_sides_of_a_jump_and_whatever_it_hides(tmp_path):
    solids = {"wall": box((50, 0, 0), (60, 5, 5)), "block": cube_at((0, 2, 2), 1)}
    mates = [entry("x", "wall", "block", ORIGIN, X, "slider")]

    def through(*stops):
        keys = [key(n, "hold", x=x) | {"opacity": {"#wall": 0}} for n, x in enumerate(stops)]
        return proof_of(rigged(tmp_path, solids, mates, clips=[{"id": "run", "keys": keys}]), animation="run")

    assert through(0, 100, 0)["result"] == "proved"
    assert through(0, 55, 100)["witness"] == {"at": 1, "a": "#wall", "b": "#block"}  # wholly inside


def test_a_glb_part_that_pops_into_another_is_found(tmp_path):
    glb = GlbBuilder(tmp_path / "popping.glb")
    for name, (positions, triangles) in {"big": cube_at((0, 0, 0), 10), "small": cube_at((1, 1, 1), 1)}.items():
        node = glb.part(glb.primitive(as_gltf(positions), triangles.ravel()), name=name)
    glb.animate(node, "scale", [0, 0.5, 0.501, 1], [[0] * 3, [1] * 3, [0] * 3, [0] * 3], "STEP")
    glb.animate(node, "rotation", [0, 1], [turn((0, 1, 0), 0), turn((0, 1, 0), 90)])
    assert proof_of(glb.open(), animation="run")["witness"]["at"] == pytest.approx(0.5, abs=0.001)


def test_a_loop_is_undecided_near_a_change_point(tmp_path):
    parts, pins = ("base", "one", "plate", "two"), (0, 20j, 50 + 20j, 50)
    solids = {name: cube_at((0, 0, 10 * n), 2) for n, name in enumerate(parts)}
    ends = [*pairwise(parts), ("base", "two")]
    mates = [entry(f"h{n}", *two, xyz(complex(at))) for n, (two, at) in enumerate(zip(ends, pins, strict=True))]
    proof = proof_of(rigged(tmp_path, solids, mates, changePoints="straight"), drive="h0=60:120")
    assert (proof["result"], proof["reason"]) == ("undecided", "closed_loop")
    assert np.ravel(proof["open"]) == pytest.approx([90, 90], abs=1)


def test_a_script_stays_undecided_and_a_single_pose_is_refused(tmp_path):
    path = copy_of("hinge", tmp_path, script=clip_script(""))
    proof = clash(path, animation="run", frames=2, prove=True, moving_only=True)["interference"]["continuous"]
    assert (proof["result"], proof["reason"], proof["open"]) == ("undecided", "unsupported", [[0, 4]])
    with pytest.raises(UserError, match="single pose"):
        clash(path, prove=True)
