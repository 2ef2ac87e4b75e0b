"""So that a flat loop can move, its hinges are made exactly parallel, and whatever lies across them a slider."""

from collections import defaultdict, deque
from collections.abc import Callable, Sequence

import numpy as np

from ...base.lengths import joined
from ..kinematics.joints import JointAxis
from ..model.disjoint_sets import DisjointSets
from ..model.geometry import Floats, unit
from .lines import PARALLEL, are_parallel, commonest_direction
from .verdicts import Guess

_ACROSS = float(np.sqrt(1 - PARALLEL**2))


def shortest_loops(ends: Sequence[tuple[int, int]]) -> dict[int, list[int]]:
    """Return the shortest loop through each joint that is in any. Joints are indices into `ends`, which are links."""
    steps = defaultdict(list)
    for joint, (one, other) in enumerate(ends):
        steps[one].append((joint, other))
        steps[other].append((joint, one))
    loops = {}
    for joint, (start, goal) in enumerate(ends):
        routes, waiting = {start: [joint]}, deque([start])
        while waiting and goal not in routes:
            near = waiting.popleft()
            for step, far in steps[near]:
                if step != joint and far not in routes:
                    routes[far] = [*routes[near], step]
                    waiting.append(far)
        if goal in routes:
            loops[joint] = routes[goal]
    return loops


def flattened(guesses: Sequence[Guess], kept: Sequence[Guess], link_of: Callable[[int], int]) -> list[Guess]:
    """`kept` are the model's own joints. They are not changed, so the others are made parallel to them."""
    joints = [*guesses, *kept]
    loops = shortest_loops([(link_of(one.leaves[0]), link_of(one.leaves[1])) for one in joints])
    planes, sliders = DisjointSets(), {}
    for loop in loops.values():
        if hinges := _hinges_of_flat(joints, loop):
            for joint in loop:
                if joint in hinges:
                    planes.join(hinges[0], joint)
                else:
                    sliders[joint] = hinges[0]
    members = defaultdict(list)
    for joint in loops.keys() - sliders.keys():
        members[planes.lowest(joint)].append(joint)
    normals = {}
    for plane, own in members.items():
        if len(own) > 1:
            own = [joint for joint in own if joint >= len(guesses)][:1] or own
            normals[plane] = commonest_direction(np.array([joints[joint].axis.direction for joint in own]))
    return [
        _in_plane(guess, normals.get(planes.lowest(sliders.get(joint, joint))), joint in sliders)
        for joint, guess in enumerate(guesses)
    ]


def _hinges_of_flat(joints: Sequence[Guess], loop: list[int]) -> list[int]:
    """Return the joints of a loop that turn about parallel axes, if all its others can slide across those."""
    for normal in (joints[one].axis.direction for one in loop if joints[one].kind == "revolute"):
        turning = [one for one in loop if joints[one].kind == "revolute" or joints[one].may_turn]
        hinges = [one for one in turning if are_parallel(normal, joints[one].axis.direction)]
        others = [joints[one] for one in loop if one not in hinges]
        slide = all(
            (one.kind == "slider" or one.may_slide) and abs(one.axis.direction @ normal) < _ACROSS for one in others
        )
        if slide and len(hinges) > 1:
            return hinges
    return []


def _in_plane(guess: Guess, normal: Floats | None, slides: bool) -> Guess:
    if normal is None:
        return guess
    origin, direction = guess.axis
    if slides:
        said = (
            guess.evidence
            if guess.kind == "slider"
            else joined([guess.evidence, "Its loop lets it slide, and not turn."])
        )
        axis = JointAxis(origin, unit(direction - (direction @ normal) * normal))
        return guess._replace(kind="slider", axis=axis, evidence=said, confidence=max(guess.confidence, 0.8))
    said = (
        guess.evidence
        if guess.kind == "revolute"
        else joined([guess.evidence, "Its loop lets it turn, and not slide."])
    )
    return guess._replace(kind="revolute", axis=JointAxis(origin, normal), evidence=said)
