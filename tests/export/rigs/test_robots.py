"""URDF and MJCF, as MuJoCo and yourdfpy read them."""

from dataclasses import replace
from functools import cache
from math import pi, radians

import numpy as np
import pytest
from numpy.testing import assert_allclose
from pytest import approx

from stepmotion.base.issues import Place, UserError
from stepmotion.core import open_document
from stepmotion.core.attaching import with_mech
from stepmotion.core.frames.posed import world_points
from stepmotion.core.mass.weighing import weigh
from stepmotion.core.model.upright import upright_turn
from stepmotion.export.rigs.robot.naming import Names
from stepmotion.sidecar.mech.reading import mech_from
from stepmotion.sidecar.mech.writing import mech_content
from support import linkages
from support.handed_on import MECHANISMS, constrained_door, export, with_random_presets
from support.linkages import ORIGIN, X, Y, Z, entry, from_file
from support.made_steps import Step, mate, write_sidecar
from support.models import DATA, model
from support.simulators import Simulation, load_urdf, motions_from_zero

FILES = {
    "arm": model("arm"),
    "walker": model("walker"),
    "rough four-bar": DATA / "mechanisms/four-bar/four_bar_rough.step",
    "xbf": DATA / "xbf/lamp.xbf",
}


@cache
def opened(path):
    with open_document(path) as document:
        return document


def both(document, folder, **options):
    export("mjcf", document, folder / "robot.xml", **options)
    export("urdf", document, folder / "robot", **options)
    return Simulation(folder / "robot.xml"), load_urdf(folder / "robot")


def with_keys(mechanism, **keys):
    return with_mech(mechanism.document, mech_from(mech_content(mechanism.document.mech) | keys, Place()))


def urdf_values(simulation, urdf):
    """Return MuJoCo's pose as values of the URDF's own free joints. A ball's three turns are Euler angles."""
    values = {}
    for joint in map(simulation.model.joint, range(simulation.model.njnt)):
        numbers = simulation.data.joint(joint.id).qpos
        if len(numbers) == 1:
            values[joint.name] = numbers[0]
        elif (names := [f"{joint.name.removesuffix('_ball')}_r{letter}" for letter in "xyz"])[0] in urdf.joint_map:
            axes = np.array([urdf.joint_map[name].axis for name in names])
            hand, w, (x, y, z) = np.linalg.det(axes), numbers[0], np.linalg.det(axes) * axes @ numbers[1:]
            first = np.arctan2(2 * (w * x - y * z), 1 - 2 * (x * x + y * y))
            last = np.arctan2(2 * (w * z - x * y), 1 - 2 * (y * y + z * z))
            values.update(zip(names, hand * np.array([first, np.arcsin(2 * (w * y + x * z)), last]), strict=True))
    return {name: values[name] for name in urdf.actuated_joint_names}


@pytest.mark.parametrize("name", [*MECHANISMS, *FILES])
def test_every_link_is_where_ours_is_and_every_equality_holds(tmp_path, name):
    document = with_random_presets(opened(FILES[name]) if name in FILES else MECHANISMS[name]().document)
    document = replace(document, up_override="y" if "reversed" in name else None)
    simulation, urdf = both(document, tmp_path)
    names = Names()
    links = {simulation.body_of(f"{names.unique(leaf.name)}_hull"): at for at, leaf in enumerate(document.leaves)}
    at_zero = {link: simulation.frame(link) for link in links}
    assert len(links) > 1

    for preset in document.poses:
        simulation.go_to(preset)
        urdf.update_cfg(urdf_values(simulation, urdf))
        motions = motions_from_zero(document, preset)
        for link, leaf in links.items():
            assert_allclose(simulation.frame(link), motions[leaf] @ at_zero[link], atol=1e-9)
            assert_allclose(urdf.get_transform(link), motions[leaf] @ at_zero[link], atol=1e-9)
        assert np.abs(simulation.residuals).max(initial=0) < 1e-8
        for dof, value in document.frame(preset).values.items():
            if dof in urdf.joint_map:
                scale = radians(1) if document.dofs[dof].unit == "deg" else 1e-3
                assert simulation.data.joint(dof).qpos == approx(scale * (value - document.graph.rest.get(dof, 0)))


@pytest.mark.parametrize("up", ["z", "-x"])
def test_meshes_masses_and_inertia_are_ours(tmp_path, up):
    document = opened(model("arm"))
    export("mjcf", document, tmp_path / "arm.xml", up=up)
    export("urdf", document, tmp_path / "arm", up=up)
    simulation, urdf = Simulation(tmp_path / "arm.xml"), load_urdf(tmp_path / "arm", with_meshes=True)
    by_way_of_urdf, masses, turn = Simulation(tmp_path / "arm/urdf/arm.urdf"), weigh(document), upright_turn(up)
    assert simulation.model.opt.gravity == approx([0, 0, -9.81])
    for number, leaf in enumerate(document.leaves):
        flags, link = np.arange(len(document.leaves)) == number, simulation.body_of(leaf.name)
        points = np.vstack(list(world_points(document.assembly, document.frame(), flags))) @ turn.T / 1000
        for found in (simulation.vertices(leaf.name), by_way_of_urdf.vertices(f"{leaf.name}_hull")):
            assert_allclose([found.min(0), found.max(0)], [points.min(0), points.max(0)], atol=1e-6)
        kg, center_mm, tensor = masses.of_leaves(document.graph.link_of_leaf == document.graph.link_of(leaf))
        inertial, axes = urdf.link_map[link].inertial, simulation.data.body(link).ximat.reshape(3, 3)
        assert (simulation.model.body(link).mass[0], inertial.mass) == approx((kg, kg), rel=1e-9)
        for centre in (simulation.data.body(link).xipos, (urdf.get_transform(link) @ inertial.origin)[:3, 3]):
            assert centre == approx(turn @ center_mm / 1000, abs=1e-9)
        for found in (axes * simulation.model.body(link).inertia @ axes.T, inertial.inertia):
            assert_allclose(found, turn @ tensor @ turn.T, atol=1e-6 * tensor.max())
    whole = np.vstack(list(world_points(document.assembly, document.frame(), document.assembly.has_geometry))) @ turn.T
    assert_allclose(urdf.scene.bounds, np.array([whole.min(0), whole.max(0)]) / 1000, atol=1e-6)


@pytest.mark.parametrize("name", ["slider-crank", "walker"])
@pytest.mark.parametrize("control", [lambda time_s: 2 * pi * time_s, lambda _: 4 * pi], ids=["steadily", "at once"])
def test_a_driven_linkage_turns_and_stays_closed(tmp_path, name, control):
    export("mjcf", document := opened(model(name)), tmp_path / "robot.xml")
    simulation = Simulation(tmp_path / "robot.xml")
    assert [simulation.model.actuator(at).name for at in range(simulation.model.nu)] == ["crank"]
    assert simulation.run(2, control) < 1e-3
    crank = simulation.data.joint("crank").qpos[0]
    assert 3.5 * pi < crank < 4.01 * pi
    for dof, value in document.frame({"crank": min(np.degrees(crank), 720)}).values.items():
        if document.dofs[dof].unit == "deg":  # it is still on our branch
            assert np.degrees(simulation.data.joint(dof).qpos[0]) == approx(value, abs=0.5)


@pytest.mark.parametrize("name", ["five-bar", "spatial loop", "stewart", "planetary", "scotch yoke", "tied rocker"])
def test_the_actuators_take_it_from_one_preset_to_another(tmp_path, name):
    document = with_random_presets(MECHANISMS[name]().document, 1)
    export("mjcf", document, tmp_path / "robot.xml")
    simulation = Simulation(tmp_path / "robot.xml")
    if simulation.model.nkey > 1:
        simulation.go_to("start")
    goal, simulation.model.opt.gravity = simulation.model.key("pose 0"), 0
    assert simulation.model.nu == document.linkage.mobility - document.linkage.undriven().idle
    assert simulation.run(1, lambda _: goal.ctrl) < 1e-3
    assert simulation.data.actuator_length == approx(goal.ctrl, rel=0.02, abs=5e-4)


def test_constraints_hold_a_free_body_as_ours_do(tmp_path):
    document = with_random_presets(constrained_door().document)
    assert export("mjcf", document, tmp_path / "robot.xml") == []
    simulation = Simulation(tmp_path / "robot.xml")
    assert np.abs(simulation.residuals).max() > 1e-3  # as written, it is out of place
    for preset in ("start", *document.poses):
        simulation.go_to(preset)
        assert np.abs(simulation.residuals).max() < 1e-8
    simulation.model.opt.jacobian = 0  # dense
    simulation.go_to("start")
    freedoms = simulation.model.nv - np.linalg.matrix_rank(simulation.data.efc_J.reshape(-1, simulation.model.nv), 1e-7)
    assert freedoms == document.linkage.mobility
    assert simulation.run(0.3) < 1e-3


def test_a_light_horn_pushes_a_heavy_rocker_without_shaking(tmp_path):
    masses = [{"part": "#crank", "kg": 0.001}, {"part": "#coupler", "kg": 0.001}, {"part": "#rocker", "kg": 5}]
    export("mjcf", with_keys(linkages.four_bar(), masses=masses), tmp_path / "robot.xml")
    simulation = Simulation(tmp_path / "robot.xml")
    assert simulation.run(1, lambda _: 0.3) < 1e-3
    assert simulation.data.joint("crank").qpos == approx(0.3, abs=0.01)


def test_the_arm_holds_a_preset_against_gravity_and_has_its_limits_and_colours(tmp_path):
    document = opened(model("arm"))
    simulation, urdf = both(document, tmp_path)
    simulation.go_to("pick")
    simulation.run(0.5)
    assert simulation.data.qpos == approx(simulation.model.key("pick").qpos, abs=radians(0.5))
    limits, joint = np.radians(document.dofs["elbow"].limits), urdf.joint_map["elbow"]
    assert [*simulation.model.joint("elbow").range, joint.limit.lower, joint.limit.upper] == approx([*limits, *limits])
    color = document.appearance.colors[document.appearance.first_row[document.find("jib").leaf_range.start]]
    assert simulation.model.geom("jib").rgba == approx(color, abs=0.005)
    assert urdf.link_map["jib_link"].visuals[0].material.color.rgba == approx(color, abs=0.005)


def mimics(urdf):
    return {joint.name: (joint.mimic.joint, joint.mimic.multiplier) for joint in urdf.robot.joints if joint.mimic}


def test_a_coupling_is_rigid_unless_a_preset_sets_a_member_or_the_user_says_otherwise(tmp_path):
    gearbox, arm = opened(model("gearbox")), opened(model("arm"))
    assert mimics(both(gearbox, tmp_path)[1])["carrier"] == ("sun", approx(gearbox.dofs["carrier"].gears["drive"]))
    assert mimics(both(gearbox, tmp_path, free="drive")[1]) == {}
    geared = {name: [dof for dof in arm.dofs if name in arm.dofs[dof].gears] for name in ("grip", "reach")}
    assert list(mimics(both(arm, tmp_path)[1])) == geared["grip"][1:]
    assert set(mimics(both(arm, tmp_path, rigid=["reach"])[1])) == {*geared["grip"][1:], *geared["reach"][1:]}
    assert "cannot hold these presets: pick, stow" in export("mjcf", arm, tmp_path / "arm.xml", rigid="reach")[0]
    for options, words in (({"free": "raech"}, "Did you mean 'reach'"), ({"free": "grip", "rigid": "grip"}, "to one")):
        with pytest.raises(UserError, match=words):
            export("urdf", arm, tmp_path / "arm", **options)


def test_every_mimic_follows_the_first_leader_in_its_own_units(tmp_path):
    train = mimics(both(linkages.gear_train(4).document, tmp_path)[1])
    assert train == {"g1": ("g0", approx(-2 / 3)), "g2": ("g0", approx(1)), "g3": ("g0", approx(-2 / 3))}
    assert mimics(both(MECHANISMS["rack"]().document, tmp_path)[1]) == {"rack": ("pinion", approx(0.012))}


def test_gears_that_lock_each_other_cannot_turn(tmp_path):
    ring = linkages.gear_train(3).add_coupling("back", "gear", "g2", "g0", teeth=(20, 20))
    simulation, urdf = both(ring.document, tmp_path)
    assert (simulation.model.neq, simulation.model.nu) == (3, 0)
    assert {(joint.limit.lower, joint.limit.upper) for joint in urdf.robot.joints} == {(0, 0)}


@pytest.mark.parametrize(
    ("make", "in_urdf", "in_mjcf"),
    [
        (linkages.four_bar, "cut open at elbow", None),
        (lambda: linkages.cam({"kind": "harmonic", "amplitude": 5}), "follower of lobe", "follower of lobe"),
        (MECHANISMS["differential"], "mimic only one other", None),
        (MECHANISMS["tied rocker"], "Left out: coupler", None),
        (MECHANISMS["every joint"], "slot8.travel, track10, pointOnCurve11.travel", "slot8.travel, track10"),
        (lambda: MECHANISMS["free body"]().add_constraint("c", "parallel", "base", "hull", (ORIGIN, Z)), ": c", ": c"),
    ],
)
def test_what_a_format_cannot_hold_is_named(tmp_path, make, in_urdf, in_mjcf):
    for format, out, words in (("urdf", "robot", in_urdf), ("mjcf", "robot.xml", in_mjcf)):
        warnings = export(format, make().document, tmp_path / out)
        assert [words in warning for warning in warnings] == [True] * bool(words)


def test_springs_dampers_friction_and_gravity_are_in_the_simulators_units(tmp_path):
    loads = [
        {"name": "coil", "kind": "spring", "dof": "lid", "rate": 0.01, "rest": 30},
        {"name": "oil", "kind": "damper", "dof": "lid", "rate": 0.002},
        {"name": "seal", "kind": "friction", "dof": "lid", "effort": 0.3},
        {"name": "cup", "kind": "payload", "part": "#lid", "point": [1, 2, 3], "kg": 1},
    ]
    document = with_keys(from_file([entry("lid", "box", "lid", ORIGIN)]), loads=loads, gravity=[0, -1.6, 0], up="y")
    simulation, urdf = both(document, tmp_path)
    joint, dynamics = simulation.model.joint("lid"), urdf.joint_map["lid"].dynamics
    assert [*joint.stiffness, *joint.qpos_spring] == approx([0.01 * 180 / pi, pi / 6])
    assert [*joint.damping, *joint.frictionloss] == approx([0.002 * 180 / pi, 0.3])
    assert [float(dynamics.damping), float(dynamics.friction)] == approx([0.002 * 180 / pi, 0.3])
    assert simulation.model.opt.gravity == approx([0, 0, -1.6])
    assert export("mjcf", document, tmp_path / "robot.xml") == ["These loads are left out: cup."]
    assert export("urdf", document, tmp_path / "robot") == ["These loads are left out: cup, coil."]


@pytest.mark.parametrize("mass", [{"kg": 0}, {"kg": 2, "center": [5, 0, 0], "inertia": [[0, 0, 0]] * 3}])
def test_a_link_with_no_mass_or_no_extent_still_runs(tmp_path, mass):
    document = with_keys(from_file([entry("lid", "box", "lid", ORIGIN, Y)]), masses=[{"part": "#lid", **mass}])
    simulation = both(document, tmp_path)[0]
    simulation.run(0.5, lambda _: 1)
    assert simulation.data.qpos == approx([1], abs=0.06)


def test_odd_parts_and_odd_names(tmp_path):
    step, names = Step(), ['a<b>&"c"', "齿轮", "齿轮", "9 Größe", "base", "world", "x" * 300, "--> $(find x) %d"]
    body = step.box((10, 20, 30), (1, 2, 3))
    step.paint(body.faces[0], "#FF0000")
    root, box = step.product("root"), step.product("box", body)
    for number, name in enumerate(names):
        step.place(box, root, name, at=(40 * number, 0, 0), z=X, x=(0, 0, -1))
    step.place(box, root, "mirrored", transform=step.operator(x=(-1, 0, 0), scale=2))
    step.place(step.product("sheet", step.sheet()), root, "sheet")
    step.place(step.product("speck", step.box((0.02, 0.02, 0.02))), root, "speck")
    joints = ["a b", "a_b", "1", "é", "名", "_x", "a<b", "a-b", "m", "s", "k"]
    mates = [mate(name, "o1.1", f"o1.{number}") for number, name in enumerate(joints[:10], 2)]
    document = opened(write_sidecar(step.write(tmp_path / "odd é.step"), kinematics={"mates": mates}))

    assert "Nothing collides with sheet" in export("mjcf", document, tmp_path / "odd é.xml")[-1]
    export("urdf", document, tmp_path / "odd é")
    simulation, urdf = Simulation(tmp_path / "odd é.xml"), load_urdf(tmp_path / "odd é", with_meshes=True)
    assert Simulation(tmp_path / "odd é/urdf/odd_e.urdf").model.njnt == 10
    assert all(name.isascii() and name.isidentifier() for name in (*urdf.link_map, *urdf.joint_map))
    assert (len(urdf.link_map), urdf.joint_map["a_b"].child, urdf.joint_map["_x"].child[:4]) == (
        11,
        "part_link_2",
        "xxxx",
    )
    assert set(names) <= {visual.name for link in urdf.robot.links for visual in link.visuals}
    assert len(list(tmp_path.glob("odd é_meshes/*"))) == 3 + 3 + 1 + 1  # two colours and a hull; the same mirrored
    for number, name in ((0, names[0]), (8, "mirrored")):
        points = next(world_points(document.assembly, document.frame(), np.arange(11) == number)) / 1000
        found = simulation.vertices(f"{name}_hull")
        assert_allclose([found.min(0), found.max(0)], [points.min(0), points.max(0)], atol=1e-7)
    assert urdf.scene.to_mesh().volume > 8 * 6e-6 + 0.9 * 48e-6  # the mirrored one is not inside out


def test_a_model_with_no_joints_is_one_link(tmp_path):
    simulation, urdf = both(linkages.parts("a", "b"), tmp_path)
    assert (simulation.model.nbody, simulation.model.njnt, list(urdf.link_map)) == (2, 0, ["base_link"])
    assert len(urdf.link_map["base_link"].visuals) == 2
    assert len(list(tmp_path.glob("robot/meshes/*"))) == 2  # one mesh and one hull
