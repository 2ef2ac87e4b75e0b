"""A frame is one instant of a model. The window and every export draw the same frames, so they cannot disagree."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from ..clips.protocol import Sample, Shot
from ..kinematics.forward import Kinematics
from ..model.geometry import Bools, Floats, identities
from ..model.shape import Shape


@dataclass(frozen=True, eq=False)
class Frame:
    """A frame has arrays over a document's leaves, in the order of `Document.leaves`."""

    values: Mapping[str, float]  # the effective value of each DOF
    delta: Floats  # (n, 4, 4) world motion from the placement as written
    opacity: Floats  # (n,) what the clip set; it multiplies the base opacity
    visible: Bools  # (n,)
    shapes: Mapping[int, Shape] = field(default_factory=dict)  # by leaf, for the few that are deformed
    explode: float | None = None  # how far a clip draws the parts apart, which `delta` leaves out
    shot: Shot | None = None  # where a clip puts the camera
    explode_depth: int | None = None  # how many levels of the tree `explode` reaches; None is all


def as_written(leaf_count: int) -> Frame:
    return Frame({}, identities(leaf_count), np.ones(leaf_count), np.ones(leaf_count, bool))


def make_frame(kinematics: Kinematics, own_values: Mapping[str, float], sample: Sample | None = None) -> Frame:
    """Pose the model, then let the clip act on top of the pose."""
    sample = sample or Sample()
    effective = kinematics.effective({**own_values, **sample.values} if sample.values else own_values)
    delta = kinematics.deltas(effective) if sample.motion is None else kinematics.deltas_then(effective, sample.motion)
    return Frame(
        values=kinematics.named(effective),
        delta=delta,
        opacity=np.ones(len(delta)) if sample.opacity is None else sample.opacity,
        visible=np.ones(len(delta), bool) if sample.visible is None else sample.visible,
        shapes=sample.shapes,
        explode=sample.explode,
        explode_depth=sample.explode_depth,
        shot=sample.shot,
    )
