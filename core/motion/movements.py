"""A movement has every joint's value, velocity and acceleration at some instants of a pose, a sweep or a timeline."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...base.issues import Issue, Place, UserError
from ...base.progress import Progress
from ...base.wording import figure, listing, quote
from ..clips.protocol import Clip, KeyedClip
from ..document import Document
from ..kinematics.dofs import Pose
from ..model.geometry import Floats
from ..solver.stops import Stop
from ..solver.system import SINGULAR
from ..timelines.course import Course, JointRates
from .playing import Motion, SweepClip
from .readings import named_points, pressure_angles_at
from .sweeps import Sweep, check_frame_count

SMOOTH_FRAMES = 181

_FRAMES = (121, 2001)  # of a timeline, unless they are asked for
_FRAMES_BETWEEN_KEYS = 40
_AGREED = 1e-4  # of the largest rate


@dataclass(frozen=True, eq=False)
class Movement:
    document: Document
    times_s: Floats  # (frames,)
    rates: JointRates  # each array is (frames, values)
    motors: tuple[str, ...]  # the DOFs that are driven, and then those that are held
    stop: Stop | None = None
    issues: tuple[Issue, ...] = ()  # about what its accelerations leave out

    def __len__(self) -> int:
        return len(self.times_s)

    def at(self, frame: int) -> JointRates:
        return JointRates(*(rows[frame] for rows in self.rates))

    def of_dof(self, name: str) -> JointRates:
        """Return one DOF's columns."""
        return JointRates(*(rows[:, self.document.kinematics.index[name]] for rows in self.rates))

    @cached_property
    def points(self) -> dict[str, JointRates]:
        """Each named point has its position, velocity and acceleration, as (frames, 3) arrays."""
        kinematics, named = self.document.kinematics, named_points(self.document.kinematics)
        rows = np.empty((len(self.document.graph.points), 3, len(self), 3))
        for frame in range(len(self) if len(rows) else 0):
            values, *rates = self.at(frame)
            motions = kinematics.motions(values)
            flow = kinematics.chain.flow(
                kinematics.coordinates(values), motions, *map(kinematics.coordinate_rates, rates)
            )
            rows[:, :, frame] = np.stack([named.positions(motions), *named.flow(motions, *flow)[:2]], axis=1)
        return {name: JointRates(*own) for name, own in zip(self.document.graph.points, rows, strict=True)}

    @cached_property
    def pressure_angles(self) -> dict[str, Floats]:
        rows = [pressure_angles_at(self.document.kinematics, values) for values in self.rates.values]
        return {name: np.array([row[name] for row in rows]) for name in (rows[0] if rows else ())}


def movement_at(
    document: Document,
    pose: Pose,
    named: Sequence[str] = (),
    velocities: Mapping[str, float] | None = None,
    accelerations: Mapping[str, float] | None = None,
    preferred: Sequence[str] = (),
) -> Movement:
    """Return one instant. A DOF that has a rate has a motor; so has one that is `named`, if it has a freedom left."""
    kinematics, given = document.kinematics, (velocities or {}, accelerations or {})
    driven = [*given[0], *given[1]]
    drivers = [name for name in document.graph.drivers if name in named]
    free, following = _with_freedom(document, driven, [*drivers, *named])
    motors = _with_held(document, [*driven, *free], preferred)
    rates = np.array([kinematics.effective(one) for one in (pose, *given)])
    _follow(document, rates, motors)
    issues = []
    if following:
        message = f"No motor is assumed on {listing(following)}, since the other joints decide where that is."
        issues.append(Issue.warning("loads.follower", message, "To drive it instead, name it alone or give its rate."))
    return Movement(document, np.zeros(1), JointRates(*rates[:, None]), motors, issues=tuple(issues))


def at_rest(document: Document, pose: Pose, motors: tuple[str, ...]) -> Movement:
    values = document.kinematics.effective(pose)[None]
    return Movement(document, np.zeros(1), JointRates(values, 0 * values, 0 * values), motors)


def movement_over(
    document: Document,
    pose: Pose,
    clip: Clip,
    frames: int | None = None,
    progress: Progress | None = None,
) -> Movement:
    """Return evenly spaced instants of a clip on a pose, both ends included. A sweep keeps its own frames."""
    progress = progress or Progress()
    if isinstance(clip, SweepClip):
        return _of_played_sweep(document, pose, clip, progress)
    if not (isinstance(clip, KeyedClip) and (course := Motion(document, pose, clip).course)):
        message = f"The clip {quote(clip.id)} moves parts directly, so it has no joint values to find loads from."
        raise UserError("loads.no_joint_values", message, "Make a timeline, or sweep a joint.", Place(clip=clip.id))
    if frames is None:
        spans_s = np.diff(np.unique([0.0, *clip.curve.keys_s]))
        frames = int(np.clip(round(_FRAMES_BETWEEN_KEYS * clip.duration / spans_s.min()) + 1, *_FRAMES))
    check_frame_count(frames, 3 * len(document.kinematics.names))
    times_s, rows = np.linspace(0, clip.duration, frames), []
    for number, time_s in enumerate(times_s.tolist()):
        progress.report("Finding rates", number, frames)
        rows.append(course.rates_at(time_s))
    keyed = [name for name in document.dofs if name in clip.dofs]
    keyed = [name for name in keyed if set(document.linkage.driven_by([name])) & set(course.driven)]
    rates = JointRates(*np.array(rows).transpose(1, 0, 2))
    return Movement(
        document, times_s, rates, _with_held(document, keyed, ()), issues=tuple(_jolts(document, clip, course))
    )


def movement_of_sweep(sweep: Sweep, duration_s: float, progress: Progress) -> Movement:
    """The drivers keep a steady speed, at which the whole of their ranges would take the duration."""
    return _along(sweep.document, sweep.end, sweep, sweep.parameters, duration_s, progress)


def _of_played_sweep(document: Document, pose: Pose, clip: SweepClip, progress: Progress) -> Movement:
    """A sweep that was made only to be played has too few frames to plot."""
    sweep = clip.sweep
    parameters = sweep.parameters if sweep.rates else np.linspace(0, clip.reach, SMOOTH_FRAMES)
    whole_s = clip.duration / (clip.reach or 1.0)  # one that stops at once goes nowhere, at any pace
    return _along(document, pose, sweep, parameters, whole_s, progress)


def _along(
    document: Document, pose: Pose, sweep: Sweep, parameters: Floats, duration_s: float, progress: Progress
) -> Movement:
    """The joints that the sweep does not move are where the pose has them."""
    kinematics, rows = document.kinematics, []
    for number, parameter in enumerate(parameters.tolist()):
        progress.report("Finding rates", number, len(parameters))
        values = kinematics.effective({**pose, **sweep.sample_at(parameter).values})
        rows.append((values, *sweep.trajectory.rates(parameter, 1 / duration_s, 0.0)))
    rates = JointRates(*np.reshape(rows, (len(rows), 3, len(kinematics.names))).transpose(1, 0, 2))
    motors = (*(drive.name for drive in sweep.drives), *sweep.undriven.held)
    return Movement(document, parameters * duration_s, rates, motors, sweep.stop)


def stopped_before(document: Document, stop: Stop) -> Movement:
    """Return the movement of a mechanism that did not reach its first instant."""
    return Movement(document, np.zeros(0), JointRates(*np.zeros((3, 0, len(document.kinematics.names)))), (), stop)


def _with_held(document: Document, driven: Iterable[str], preferred: Sequence[str]) -> tuple[str, ...]:
    driven = list(dict.fromkeys(driven))
    return (*driven, *document.linkage.undriven(driven, preferred).held)


def _with_freedom(document: Document, driven: Sequence[str], named: Sequence[str]) -> tuple[list[str], list[str]]:
    """Split `named` into those that each take up a further freedom, and those that can only follow."""
    linkage, named = document.linkage, [name for name in dict.fromkeys(named) if name not in driven]
    roles = linkage.roles_in_groups(linkage.driven_by([*driven, *named]), ())
    leading = {linkage.kinematics.names[value] for one in roles.values() for value in one.leading}
    following = [name for name in named if linkage.is_grouped(name) and name not in leading]
    return [name for name in named if name not in following], following


def _follow(document: Document, rates: Floats, motors: Sequence[str]) -> None:
    """Write the followers' velocities and accelerations into the second and third row of `rates`."""
    linkage, (values, *given), names = document.linkage, rates.copy(), document.kinematics.names
    driven = linkage.driven_by(motors)
    for group, roles in linkage.roles_in_groups(driven, ()).items():
        own, units = group.values, group.equations.units
        if not any(one[own].any() for one in given):
            continue
        system, leads = group.system(roles.leading, roles, values, values), np.isin(own, roles.leading)
        steady, speeding = (replace(system, velocity=leads * one[own] / units) for one in given)
        leaders = listing(names[value] for value in roles.leading)
        if (solution := speeding.solution(0.0, system.start)).factors.margin < SINGULAR:
            message = f"The mechanism is at a dead centre, where {leaders} cannot drive it at any speed."
            raise UserError("loads.dead_centre", message, "Choose a pose a little way off, or drive another joint.")
        velocities, bias = steady.derivatives(system.start)
        rates[1, own], rates[2, own] = velocities * units, (solution.tangent + bias) * units
        for value in group.own(driven):
            for noun, found, wanted in zip(("rate", "acceleration"), rates[1:], given, strict=True):
                if abs(found[value] - wanted[value]) > _AGREED * np.abs(found[own]).max() + 1e-9:
                    message = f"The {noun} of {quote(names[value])} is {figure(wanted[value])}, "
                    message += f"where the joints make it {figure(found[value])}."
                    raise UserError("loads.rates", message, "Give one rate for each freedom.")


def _jolts(document: Document, clip: KeyedClip, course: Course) -> Iterable[Issue]:
    """Find the keys at which a value or a speed changes at once, which no finite effort can do."""
    curve, end_s = course.curve, clip.duration
    sides = {
        key_s: (curve.derivatives(key_s, before=True)[:2], curve.derivatives(key_s)[:2])
        for key_s in curve.keys_s.tolist()
        if 0 < key_s < end_s or key_s in curve.jumps_s
    }
    if clip.loop:
        sides.setdefault(end_s, (curve.derivatives(end_s, before=True)[1:2], curve.derivatives(0.0)[1:2]))
    jolts = {key_s: ~np.isclose(*pair, rtol=1e-6, atol=1e-6).min(axis=0) for key_s, pair in sides.items()}
    if times_s := [key_s for key_s, jumps in jolts.items() if jumps[course.driven].any()]:
        names = (document.kinematics.names[one] for one in course.driven if any(jolts[at][one] for at in times_s))
        message = f"The motion of {listing(names)} changes at once at {listing(map(figure, times_s), 6)} s. "
        message += "That takes an unbounded effort, which the peaks leave out."
        remedy = 'Give those keys the ease "smooth" or "through".'
        yield Issue.warning("loads.jolt", message, remedy, Place(clip=clip.id, time_s=times_s[0]))
