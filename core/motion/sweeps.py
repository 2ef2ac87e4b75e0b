"""A sweep drives a mechanism through its ranges, and keeps what happened as arrays over the frames."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...base import limits
from ...base.issues import UserError
from ...base.progress import Progress
from ...base.quantities import SENSIBLE, is_count, is_number
from ...base.wording import quote
from ..clips.protocol import Sample
from ..document import Document
from ..frames.frame import Frame, make_frame
from ..kinematics.dofs import Pose
from ..model.geometry import Floats
from ..solver.linkage import UndrivenDofs
from ..solver.stops import Status, Stop
from ..solver.trajectory import Trajectory
from . import readings
from .drives import Drive, DriveRequest, read_drives
from .readings import PointRates

DEFAULT_FRAMES = 61

_MOST_NUMBERS = 200_000_000  # in all of a sweep's arrays
_NUMBERS_OF_A_BODY = 32


class Rates(NamedTuple):
    """A sweep's rates are per second and per second squared, in arrays over its frames."""

    velocities: dict[str, Floats]  # by DOF
    accelerations: dict[str, Floats]
    points: dict[str, PointRates]  # by name; each array is (frames, 3)
    bodies: dict[str, PointRates]  # by occurrence id, at the centre of the body's box


@dataclass(frozen=True, eq=False)
class Sweep:
    """A sweep's parameter goes from 0 at the FROM values to 1 at the TO values. Arrays are over the frames reached."""

    document: Document
    start: Pose  # where the mechanism was before it went to the FROM values
    drives: tuple[Drive, ...]
    undriven: UndrivenDofs
    stop: Stop | None
    end: Pose  # the last good pose, which after a stop lies beyond the last frame
    reach: float  # the parameter there
    parameters: Floats
    drive_values: Floats  # (frames, drives)
    values: dict[str, Floats]  # by DOF
    points: dict[str, Floats]  # by name, (frames, 3)
    pressure_angles: dict[str, Floats]  # by coupling
    transforms: dict[str, Floats]  # by the occurrence id of each moving body, (frames, 4, 4)
    rates: Rates | None
    trajectory: Trajectory

    @property
    def status(self) -> Status:
        return self.stop.status if self.stop else "ok"

    def __len__(self) -> int:
        return len(self.parameters)

    def pose_at(self, parameter: float) -> Pose:
        """Return the pose at any parameter, on the sweep's own branch. Any thread may ask, in any order."""
        return self.trajectory.pose_at(self._within(parameter))

    def frame_at(self, parameter: float) -> Frame:
        return make_frame(self.document.kinematics, self.pose_at(parameter))

    def frames(self) -> Iterator[Frame]:
        return map(self.frame_at, self.parameters.tolist())

    def sample_at(self, parameter: float) -> Sample:
        """Return the values that the sweep moves, so that every other joint stays with the caller's pose."""
        own, names = self.trajectory.own_at(self._within(parameter)).tolist(), self.document.kinematics.names
        return Sample({names[value]: own[value] for value in self._replaced})

    @cached_property
    def is_cycle(self) -> bool:
        """A sweep is a cycle if every part ends where it began."""
        return bool(np.allclose(self.frame_at(0).delta, self.frame_at(1).delta, rtol=0, atol=1e-4))

    @property
    def moved(self) -> list[str]:
        """A sample sets the values that have these names."""
        return [self.document.kinematics.names[value] for value in self._replaced]

    @cached_property
    def _replaced(self) -> Sequence[int]:
        """A coupling that is a slider could pull one of these groups apart, so then the whole pose is the sweep's."""
        linkage, moved = self.document.linkage, self.trajectory.moved
        names = (linkage.kinematics.names[value] for value in moved)
        is_geared = any(
            name in linkage.dofs and linkage.dofs[name].gears and linkage.is_grouped(name) for name in names
        )
        return range(len(linkage.kinematics.names)) if is_geared else moved

    def _within(self, parameter: float) -> float:
        return min(max(float(parameter), 0.0), self.reach)


def run_sweep(
    document: Document,
    drive: DriveRequest,
    *,
    frames: int = DEFAULT_FRAMES,
    rate: float | None = None,
    accel: float | None = None,
    start: Pose | None = None,
    preferred: Sequence[str] = (),
    progress: Progress | None = None,
) -> Sweep:
    """Walk from `start` to the FROM values, and record evenly spaced frames from there to the TO values."""
    document.require_sound_mech()
    linkage, drives, progress = document.linkage, read_drives(drive), progress or Progress()
    graph, kinematics = linkage.graph, linkage.kinematics
    start = document.start if start is None else start
    for one in drives:
        document.require_dof(one.name, as_mechanism=True)
    check_frame_count(frames, len(kinematics.names) + _NUMBERS_OF_A_BODY * len(graph.bodies.moving))
    pace = _pace(drives[0], rate, accel)
    approach = linkage.move(start, {one.name: one.start for one in drives}, preferred, progress, all_limits=True)
    trajectory = Trajectory(linkage, approach.pose, {one.name: one.end for one in drives}, preferred, all_limits=True)
    parameters, rows = [], []
    for number in range(0 if approach.stop else frames):
        progress.report("Sweeping", number, frames)
        if not trajectory.advance(parameter := number / (frames - 1), progress):
            break
        parameters.append(parameter)
        rows.append(trajectory.values_at(parameter))

    named, ids = readings.named_points(kinematics), _body_ids(document)
    points, transforms = np.empty((len(graph.points), len(rows), 3)), np.empty((len(ids), len(rows), 4, 4))
    for number, row in enumerate(rows):
        progress.raise_if_cancelled()
        motions = kinematics.motions(row)
        points[:, number], transforms[:, number] = named.positions(motions), motions[kinematics.element_of_body[:-1]]
    angles = [readings.pressure_angles_at(kinematics, row) for row in (trajectory.values_at(0), *rows)]
    ranges = np.array([(one.start, one.end) for one in drives])
    return Sweep(
        document=document,
        start=start,
        drives=drives,
        undriven=linkage.undriven([one.name for one in drives], preferred),
        stop=approach.stop or trajectory.stop,
        end=trajectory.pose_at(trajectory.t),
        reach=trajectory.t,
        parameters=np.array(parameters),
        drive_values=np.linspace(ranges[:, 0], ranges[:, 1], frames)[: len(rows)],
        values=_by_dof(document, rows),
        points=dict(zip(graph.points, points, strict=True)),
        pressure_angles={name: np.array([row[name] for row in angles[1:]]) for name in angles[0]},
        transforms=dict(zip(ids, transforms, strict=True)),
        rates=pace and _rates(document, trajectory, parameters, rows, pace, progress),
        trajectory=trajectory,
    )


def check_frame_count(frames: object, numbers_per_frame: int = 1) -> None:
    most = min(limits.SWEEP_FRAMES, max(2, _MOST_NUMBERS // max(numbers_per_frame, 1)))
    if not is_count(frames, 2, most):
        remedy = f"Give a whole number from 2 to the limit of {most:,}."
        raise UserError("bad_argument", f"The number of frames is {quote(frames)}.", remedy)


def _pace(first: Drive, rate: float | None, accel: float | None) -> tuple[float, float] | None:
    """Return the speed and the acceleration of the parameter."""
    if rate is None:
        if accel is not None:
            raise UserError("bad_argument", "An acceleration was given without a speed.", "Add --rate, which may be 0.")
        return None
    if first.start == first.end:
        message = f"The rate is that of the first driver, and {quote(first.name)} does not move."
        raise UserError("bad_argument", message, "Put a driver that moves first.")
    for name, number in (("rate", rate), ("acceleration", accel or 0.0)):
        if not (is_number(number, SENSIBLE) and abs(number / (first.end - first.start)) < limits.COORDINATE_MM):
            raise UserError("bad_argument", f"The {name} is {quote(number)}.", "Give a finite number of sensible size.")
    return rate / (first.end - first.start), (accel or 0.0) / (first.end - first.start)


def _rates(
    document: Document,
    trajectory: Trajectory,
    parameters: list[float],
    rows: list[Floats],
    pace: tuple[float, float],
    progress: Progress,
) -> Rates:
    graph, kinematics, ids = document.graph, document.kinematics, _body_ids(document)
    named, centres = readings.named_points(kinematics), readings.body_centres(kinematics)
    of_values = np.empty((2, len(rows), len(kinematics.names)))
    of_points, of_bodies = (np.empty((4, count, len(rows), 3)) for count in (len(graph.points), len(ids)))
    for number, row in enumerate(rows):
        progress.report("Finding rates", number, len(rows))
        of_values[:, number] = trajectory.rates(parameters[number], *pace)
        q, motions = kinematics.coordinates(row), kinematics.motions(row)
        flow = kinematics.chain.flow(q, motions, *map(kinematics.coordinate_rates, of_values[:, number]))
        of_points[:, :, number], of_bodies[:, :, number] = named.flow(motions, *flow), centres.flow(motions, *flow)
    return Rates(
        _by_dof(document, of_values[0]),
        _by_dof(document, of_values[1]),
        {name: PointRates(*of_points[:, index]) for index, name in enumerate(graph.points)},
        {name: PointRates(*of_bodies[:, index]) for index, name in enumerate(ids)},
    )


def _by_dof(document: Document, rows: Sequence[Floats] | Floats) -> dict[str, Floats]:
    table = np.reshape(rows, (len(rows), len(document.kinematics.names)))
    return dict(zip(document.dofs, table.T, strict=False))


def _body_ids(document: Document) -> list[str]:
    return [body.id for body in document.graph.bodies.moving]
