"""A model's own joints, from its sidecar and its mechanism file, written as a sidecar."""

import json

import pytest

from stepmotion import export
from stepmotion.base.issues import NOWHERE
from stepmotion.core import open_document
from stepmotion.core.attaching import with_mech
from stepmotion.export.annotating.building import sidecar_losses
from stepmotion.sidecar.mech.reading import mech_from
from support.gear_trains import mesh
from support.made_steps import mate, write_sidecar
from support.models import codes, model, sidecar_of


def joint(name, parent, child, kind="revolute", at=(0, 0, 0), **others):
    axis = {"origin": list(at), "dir": [0, 0, 1]}
    return {"name": name, "kind": kind, "parent": parent, "child": child, "axis": axis, **others}


def exported(path, out, **mech):
    """Return the model with joints that are not saved, what was written of it, and the codes of the losses."""
    document = open_document(path)
    if mech:
        document = with_mech(document, mech_from({"version": 1, **mech}, NOWHERE))
    losses = sidecar_losses(document)
    assert export.annotate(document, out, inherit=True)["warnings"] == list(map(str, losses))
    copy = open_document(out)
    assert codes(copy) == []
    return document, copy, [issue.code.removeprefix("portable.") for issue in losses]


def assert_alike(document, copy, request, its_request=None):
    assert copy.frame(its_request or request).delta == pytest.approx(document.frame(request).delta, abs=1e-6)


def test_a_sidecar_is_kept_whole(out):
    document, copy, losses = exported(model("nested"), out)
    assert (losses, copy.clips.keys(), copy.sidecar.assignments) == (
        [],
        document.clips.keys(),
        document.sidecar.assignments,
    )
    assert [(dof.name, dof.limits) for dof in copy.dofs.values()] == [
        (d.name, d.limits) for d in document.dofs.values()
    ]
    for name in document.poses:
        assert_alike(document, copy, name)


def test_a_tree_is_put_so_that_cadgen_follows_it(rig, out):
    limits = {"limits": [-90, 90]}
    mates = [
        joint("lift", "world", "#arm", **limits),
        joint("wrist", "#upper", "#hand", at=(5, 5, 0), **limits),
        joint("backwards", "#tool", "#o1.3", at=(9, 0, 0), **limits),
        joint("stay", "world", "#lower", "fastened"),
    ]
    document, copy, losses = exported(rig, out, mates=mates, ground=[])
    assert losses == []
    assert_alike(document, copy, {"lift": 30, "wrist": -40, "backwards": 25})
    ends = [(one["parent"], one["child"]) for one in json.loads(sidecar_of(out).read_bytes())["kinematics"]["mates"]]
    assert ends == [("#rig", "#arm"), ("#arm", "#hand"), ("#hand", "#tool"), ("#rig", "#lower")]


def test_gears_and_screws_become_couplings(rig, out):
    mates = [
        joint("small", "#base", "#hand", limits=[-400, 400]),
        joint("large", "#base", "#tool", at=(30, 0, 0), limits=[-100, 100]),
        joint("rack", "#base", "#arm", "slider"),
        joint("bolt", "#base", "#pin_1", "screw", pitch=2, limits={"turn": [0, 720]}),
    ]
    couplings = [
        {"name": "mesh", "kind": "gear", "from": "small", "to": "large", "teeth": [20, 40]},
        {"name": "feed", "kind": "ratio", "from": "large", "to": "rack", "ratio": 0.1},
    ]
    document, copy, losses = exported(
        rig, out, mates=mates, couplings=couplings, poses={"p": {"large": 20, "bolt.travel": 1}}
    )
    assert (losses, copy.dofs["mesh"].limits, copy.dofs["rack"].limits) == ([], (-200, 200), (-10, 10))
    assert_alike(document, copy, {"small": 90, "bolt.turn": 450}, {"mesh": 90, "bolt_thread": 450})
    assert copy.poses["p"] == pytest.approx({"mesh": -40, "bolt_thread": 180})


def test_an_epicyclic_train_gets_a_coupling_for_each_freedom(rig, out):
    mates = [joint(name, "#base", f"#{name}", limits=[-300, 300]) for name in ("hand", "tool", "arm")]
    mates += [joint(name, "#arm", f"#{name}", at=(x, 0, 0)) for name, x in (("pin_1", 30), ("pin_2", -30))]
    meshes = [one for pin in ("pin_1", "pin_2") for one in (mesh("hand", pin, 15, 12), mesh(pin, "tool", 12, 39, True))]
    turned = {"hand": 100, "tool": -20}
    document, copy, losses = exported(
        rig, out, mates=mates, couplings=meshes, drivers=list(turned), poses={"p": turned}
    )
    assert (losses, copy.poses["p"]) == ([], pytest.approx({"hand_pin_1_hand": 100, "hand_pin_1_tool": -20}))
    assert_alike(document, copy, "p")
    assert_alike(document, copy, dict.fromkeys(turned, 0) | {"hand": 300}, {"hand_pin_1_hand": 300})

    meshes[0]["teeth"] = [15, 13]
    mates[1] = joint("tool", "#base", "#tool", "fastened")
    assert "coupling" in exported(rig, out, mates=mates, couplings=meshes)[2]


def test_a_sidecars_coupling_takes_on_what_is_geared_to_it(rig, out):
    write_sidecar(
        rig, kinematics={"mates": [mate("a", "o1.1", "o1.3")], "couplings": [{"name": "go", "gears": {"a": 90}}]}
    )
    belt = {"name": "belt", "kind": "belt", "from": "a", "to": "b", "radii": [1, 2]}
    document, copy, losses = exported(
        rig, out, mates=[joint("b", "#base", "#tool", limits=[-90, 90])], couplings=[belt]
    )
    assert losses == []
    assert_alike(document, copy, {"go": 0.5})


def test_what_a_sidecar_cannot_hold_is_named_and_presets_still_stand_right(rig, out):
    limits = {"limits": [-180, 180]}
    mates = [
        joint("crank", "#base", "#hand"),
        joint("elbow", "#hand", "#tool", at=(15, 0, 0), **limits),
        joint("knee", "#tool", "#arm", at=(41, 30, 0), **limits),
        joint("rocker", "#base", "#arm", at=(45, 0, 0), **limits),
        joint("ball", "#hand", "#pin_1", "spherical"),
        joint("lift", "#base", "#pin_2", "slider", limits=[-20, 20]),
    ]
    cam = {"name": "lobe", "kind": "cam", "from": "crank", "to": "lift", "law": {"kind": "harmonic", "amplitude": 5}}
    points = {"tip": {"part": "#tool", "point": [0, 0, 0]}}
    document, copy, losses = exported(
        rig, out, mates=mates, couplings=[cam], points=points, poses={"up": {"crank": 90}}
    )
    assert losses == ["loop", "kind", "cam", "limits", "points"]
    assert copy.dofs["crank"].limits == (-360, 360)
    assert_alike(document, copy, "up")


def test_a_preset_is_written_as_it_poses_where_the_mechanism_file_only_narrows_a_limit(out):
    document, copy, _ = exported(model("arm"), out, limits={"yaw": [-5, 5]}, poses={"far": {"yaw": 60}})
    assert copy.poses["far"] == {"yaw": 5}
    assert_alike(document, copy, "far")
