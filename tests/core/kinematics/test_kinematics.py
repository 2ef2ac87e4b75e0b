"""Forward kinematics against closed forms."""

from math import cos, radians, sin

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stepmotion.core import UserError, open_document, pose
from support.made_steps import mate, rig, write_sidecar

BASE, ARM, UPPER, LOWER, HAND, TOOL = "o1.1", "o1.2", "o1.2.1", "o1.2.2", "o1.3", "o1.4"
PINS = [f"o1.{index}" for index in range(5, 11)]


@pytest.fixture(scope="module")
def rigged(tmp_path_factory):
    step = rig().write(tmp_path_factory.mktemp("rig") / "rig.step")

    def rigged(*mates, couplings=(), poses=None):
        document = open_document(
            write_sidecar(step, kinematics={"mates": mates, "couplings": couplings, "poses": poses})
        )
        assert document.issues == ()
        return document

    return rigged


@pytest.fixture(scope="module")
def train(rigged):
    """`crank` alone drives `first` and `slide`; `second` is geared by it and by `trim`."""
    return rigged(
        mate("first", BASE, HAND, limits=(-90, 90)),
        mate("second", BASE, TOOL),
        mate("slide", BASE, ARM, "slider", limits=(-1000, 1000)),
        couplings=[
            {"name": "crank", "gears": {"first": -30, "second": 600, "slide": 2.5}, "limits": [-2, 4]},
            {"name": "trim", "gears": {"second": 10, "first": 0}, "limits": [-1, 1]},
        ],
        poses={"far": {"second": 720, "crank": 1}, "rest": {}},
    )


def where(document, values, part, point):
    return pytest.approx(pose(document, kinematics=values, probes=[(part, point)])["probes"][0], abs=1e-9)


def moved(document, values):
    deltas = document.frame(values).delta
    return [leaf.id for leaf, delta in zip(document.leaves, deltas, strict=True) if not np.allclose(delta, np.eye(4))]


def test_a_revolute_turns_by_the_right_hand_about_its_origin(rigged):
    document = rigged(mate("tilt", BASE, HAND, origin=(0, 0, 40), towards=(0, 7, 0)))

    assert where(document, {"tilt": 30}, HAND, (10, 5, 40)) == [10 * cos(radians(30)), 5, 35]
    assert moved(document, {"tilt": 30}) == [HAND]


def test_a_slider_moves_along_its_direction_whatever_its_origin(rigged):
    document = rigged(mate("slide", BASE, HAND, "slider", origin=(9, 9, 9), towards=(3, 0, -4)))

    assert where(document, {"slide": 10}, HAND, (1, 2, 3)) == [7, 2, -5]


def test_a_cylindrical_mate_turns_and_travels(rigged):
    document = rigged(mate("drill", BASE, TOOL, "cylindrical", origin=(10, 0, 0), towards=(0, 0, -2)))

    assert where(document, {"drill.turn": 90, "drill.travel": 6}, TOOL, (11, 0, 0)) == [10, -1, -6]


@given(st.floats(-360, 360), st.floats(-360, 360), st.permutations(range(3)))
def test_a_chain_carries_its_axes_along_in_any_order_and_a_fastened_part_rides_on_it(rigged, shoulder, elbow, order):
    mates = [
        mate("shoulder", BASE, UPPER),
        mate("elbow", UPPER, LOWER, origin=(100, 0, 0)),
        mate("grip", LOWER, HAND, "fastened"),
    ]
    document = rigged(*(mates[index] for index in order))

    first, both = radians(shoulder), radians(shoulder + elbow)
    tip = [100 * cos(first) + 60 * cos(both), 100 * sin(first) + 60 * sin(both), 0]
    assert where(document, {"shoulder": shoulder, "elbow": elbow}, HAND, (160, 0, 0)) == tip


def test_a_part_inside_two_nested_targets_moves_once_with_the_nearest(rigged):
    lift = mate("lift", BASE, ARM, "slider")
    chained = rigged(lift, mate("reach", ARM, LOWER, "slider", towards=(1, 0, 0)))
    grounded = rigged(lift, mate("stay", BASE, LOWER, "fastened"))

    assert where(chained, {"lift": 5, "reach": 3}, LOWER, (0, 0, 0)) == [3, 0, 5]
    assert where(chained, {"lift": 5, "reach": 3}, UPPER, (0, 0, 0)) == [0, 0, 5]
    assert moved(grounded, {"lift": 5}) == [UPPER]


def test_a_child_follows_the_group_that_its_parent_lies_in_however_the_ends_are_spelt(rigged):
    document = rigged(
        mate("lift", BASE, ARM, "slider") | {"child": "#arm"},
        mate("on group", ARM, HAND, "fastened"),
        mate("on member", LOWER, TOOL, "fastened"),
    )

    assert moved(document, {"lift": 5}) == [UPPER, LOWER, HAND, TOOL]
    assert document.kinematics.leaves_of("lift").nonzero()[0].tolist() == [1, 2, 3, 4]


def test_o1_1_does_not_cover_o1_10(rigged):
    assert moved(rigged(mate("turn", HAND, BASE)), {"turn": 5}) == [BASE]


def test_limits_that_exclude_zero_still_open_as_written(rigged):
    document = rigged(mate("turn", BASE, HAND, limits=(10, 20)))

    assert moved(document, None) == moved(document, {"turn": 0}) == []
    assert document.frame({"turn": 5}).values == {"turn": 10}


def test_couplings_add_to_own_values_across_units_and_the_sum_is_not_clamped(train):
    values = train.frame({"first": 5, "second": 1, "crank": 4, "trim": -0.5}).values

    assert values == {"first": 5 - 120, "second": 1 + 2400 - 5, "slide": 10, "crank": 4, "trim": -0.5}


def test_own_values_are_clamped_with_a_warning_in_a_preset_too(train):
    report = pose(train, kinematics="far")

    assert report["values"]["second"] == 360 + 600
    assert [(warning["code"], warning["subject"]) for warning in report["warnings"]] == [("dof.clamped", "second")]
    assert train.frame({"crank": 100}).values["slide"] == 10
    assert moved(train, "rest") == []


@pytest.mark.parametrize(
    ("request_", "code", "words"),
    [
        ("fra", "pose.unknown", "Did you mean 'far'?"),
        ({"frist": 1}, "dof.unknown", "Did you mean 'first'?"),
        ({"first": "1"}, "pose.invalid", "finite number"),
        ({"first": True}, "pose.invalid", "finite number"),
        ('{"first": NaN}', "pose.invalid", "finite number"),
        ({"first": 10**400}, "pose.invalid", "finite number"),
        ("{first: 1}", "json.syntax", "column 2"),
        ([1, 2], "pose.invalid", "not a pose"),
    ],
)
def test_a_request_that_means_nothing_is_refused(train, request_, code, words):
    with pytest.raises(UserError) as refused:
        train.frame(request_)

    assert (refused.value.issue.code, words in str(refused.value)) == (code, True)


def test_only_a_dof_with_exactly_one_gear_that_is_not_zero_is_driven(train):
    assert [dof.driven_by for dof in train.dofs.values()] == ["crank", None, "crank", None, None]


def test_moving_a_driven_dof_turns_its_coupling_and_leaves_its_own_value(train):
    kinematics = train.kinematics

    own = kinematics.drive("first", -50, {"first": 10})

    assert own == {"first": 10, "crank": 2}
    assert (kinematics.shown_value("first", own), kinematics.shown_value("slide", own)) == (-50, 5)


def test_back_driving_stops_at_the_limits_of_the_dof_and_of_the_coupling(train):
    assert train.kinematics.drive("first", -500, {}) == {"crank": 3}
    assert train.kinematics.drive("first", 90, {}) == {"crank": -2}


def test_a_dof_geared_twice_shows_and_sets_its_own_value(train):
    own = train.kinematics.drive("second", 45, {"crank": 1})

    assert (own, train.kinematics.shown_value("second", own)) == ({"crank": 1, "second": 45}, 45)


@given(st.floats(-20, 20), st.floats(-70, 40))
def test_a_driven_dof_lands_where_it_is_put(train, own, target):
    values = train.kinematics.drive("first", target, {"first": own})

    assert train.frame(values).values["first"] == pytest.approx(target, abs=1e-9)


def screw(origin, direction, turn_deg, travel):
    """Rodrigues' formula, as a map of points."""
    axis, angle = np.divide(direction, np.linalg.norm(direction)), radians(turn_deg)

    def move(point):
        arm = np.subtract(point, origin)
        turned = arm * cos(angle) + np.cross(axis, arm) * sin(angle) + axis * axis.dot(arm) * (1 - cos(angle))
        return turned + origin + travel * axis

    return move


VECTORS = st.tuples(*[st.integers(-50, 50)] * 3)
JOINTS = st.tuples(st.integers(0, 99), VECTORS, VECTORS.filter(any), st.floats(-360, 360), st.floats(-360, 360))


@given(st.lists(JOINTS, min_size=1, max_size=len(PINS)), st.randoms(use_true_random=False))
def test_any_tree_moves_each_part_through_the_joints_between_it_and_the_ground(rigged, joints, random):
    mates, values, chains = [], {}, {BASE: []}
    for pin, (choice, origin, direction, turn, travel) in zip(PINS, joints, strict=False):
        name, parent = pin.replace(".", "_"), list(chains)[-1 - choice % len(chains)]
        mates.append(mate(name, parent, pin, "cylindrical", origin=origin, towards=direction))
        values |= {f"{name}.turn": turn, f"{name}.travel": travel}
        chains[pin] = [screw(origin, direction, turn, travel), *chains[parent]]
    random.shuffle(mates)
    document = rigged(*mates)

    for part, chain in chains.items():
        point = np.array([3.0, -4, 5])
        for move in chain:
            point = move(point)
        assert where(document, values, part, (3, -4, 5)) == point.tolist()
