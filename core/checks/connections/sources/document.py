"""A document is measured under a clip or a sweep, on top of a pose, in the frames that the window draws."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property

import numpy as np

from .....base.files import is_file
from .....base.issues import Place, UserError, faults_among
from .....base.progress import Progress
from .....base.typed_json import inside
from .....base.wording import quote
from .....sidecar.reading import model_files
from ....clips.protocol import Clip
from ....document import Document, PoseRequest
from ....frames.frame import Frame
from ....kinematics.dofs import Pose
from ....model.assembly import Occurrence
from ....model.geometry import Floats, apply
from ....motion.playing import Motion, SweepClip
from ....motion.sweeps import run_sweep
from ...bounds.joints import JointPaths
from ...bounds.transforms import TransformChain
from ..contract import INVALID, Parameters, Spot
from ..tracks import Anchor, Timing, TrackedPoint, Unmeasured
from .following import PointTracker
from .shared import digests_of, only_clip

WORLD = "world"


class DocumentSource:
    """This source reads the parts and points of an open document. `clip` and `pose` serve the checks that name none."""

    def __init__(self, document: Document, clip: Clip | None, pose: PoseRequest, progress: Progress) -> None:
        self.document, self.default_clip, self.default_pose, self.progress = document, clip, pose, progress
        self.warnings = faults_among(document.issues)
        path, needed = document.path, document.assembly.external_files
        _, *beside = model_files(path)
        self.digests = {path.name: document.content_hash} | digests_of(path, [*beside, *needed])
        self.missing_files = [one.name for one in needed if not is_file(one)]
        self._motions: dict[str, DocumentMotion] = {}

    def motion(self, parameters: Parameters, place: Place) -> "DocumentMotion":
        name, pose = parameters.clip_name, parameters.kinematics
        duration_s = (parameters.duration_s or 1.0) if parameters.drive else None
        key = repr((name, pose, parameters.drive, duration_s))
        if key not in self._motions:
            values = self.values(self.default_pose if pose is None else pose)
            if isinstance(name, int):
                message = "The clips of this model have names, not numbers."
                raise UserError(INVALID, message, "Give 'clip' a name.", inside(place, "animation"))
            if parameters.drive and duration_s:
                sweep = run_sweep(self.document, parameters.drive, frames=2, start=values, progress=self.progress)
                clip = SweepClip(sweep, duration=duration_s, keeps_pace=True)
            elif name is None and self.default_clip:
                clip = self.default_clip
            else:
                clip = self.document.clip(name or self._only_clip(place))
            self._motions[key] = DocumentMotion(self, clip, values)
        return self._motions[key]

    def values(self, pose: PoseRequest) -> Pose:
        values, clamped = self.document.resolve_pose(pose)
        self.warnings += [issue for issue in clamped if issue not in self.warnings]
        return values

    def _only_clip(self, place: Place) -> str:
        """A clip that failed to load still counts, so that another is never checked in its place."""
        names = [*self.document.clips, *(name for kind, name in self.document.lost if kind == "clip")]
        return only_clip(names, "clip", "Give 'drive' to check a sweep of its joints.", place)


class DocumentMotion:
    def __init__(self, source: DocumentSource, clip: Clip, values: Pose) -> None:
        self._source, self._clip, self._motion = source, clip, Motion(source.document, values, clip)
        self.clip = clip.id
        self._tracker = PointTracker(self._frame_at, source.progress)

    def timing(self) -> Timing:
        clip = self._clip
        if isinstance(clip, SweepClip) and clip.keeps_pace and (stop := clip.sweep.stop):
            if not len(clip.sweep):
                raise Unmeasured("interval_not_covered", f"The sweep cannot reach its start. {stop.message}")
            return Timing(clip.duration, stop=(clip.sweep.reach * clip.duration, stop.message))
        return Timing(clip.duration)

    def unit_mm(self) -> float:
        return 1.0

    def track(self, spot: Spot, place: Place) -> TrackedPoint:
        document = self._source.document
        if not document.references.matches(spot.path) and spot.path == WORLD:
            point_mm = self._written(spot, None, place)
            return TrackedPoint(
                WORLD,
                at=lambda times_s: np.tile(point_mm, (len(times_s), 1)),
                chain=lambda: TransformChain(point_mm, []),
                anchor=Anchor(None, point_mm),
            )
        with _finding(place):
            occurrence = document.find(spot.path)
        if not len(leaves := document.graph.own_leaves(occurrence)):
            raise Unmeasured("unsupported_motion", f"Each part of {spot.path} has a mate of its own. Name one of them.")
        leaf, point_mm = int(leaves[0]), self._written(spot, occurrence, place)
        path, chain = self._tracker.add(spot.path, leaves, point_mm), lambda: self._joints.chain(leaf, point_mm)
        return TrackedPoint(spot.path, path, chain, parts=(occurrence.part.id,), anchor=Anchor(leaf, point_mm))

    def _frame_at(self, time_s: float) -> Frame:
        return self._motion.frame_at(min(time_s, self._clip.duration))

    def _written(self, spot: Spot, occurrence: Occurrence | None, place: Place) -> Floats:
        """Return the point in the world as written."""
        document = self._source.document
        if isinstance(spot.point, str):
            with _finding(place):
                return document.selectors.point(spot.point, self._source.progress)
        if spot.local_point is None or occurrence is None:
            return np.array(spot.point or spot.local_point, float)
        if not occurrence.is_part:
            message = f"{quote(spot.path)} is a subassembly, and only a part has a frame of its own here."
            raise UserError(INVALID, message, "Name one of its parts, or give 'point' in the world.", place)
        return apply(document.assembly.own_frames[occurrence.leaf_range.start], spot.local_point)

    @cached_property
    def _joints(self) -> JointPaths:
        timing = self.timing()
        return JointPaths(self._motion, timing.stop[0] if timing.stop else timing.duration_s, self._source.progress)


@contextmanager
def _finding(place: Place) -> Iterator[None]:
    """An absent part is the model's fault, and fails the check. Anything else is the contract's."""
    try:
        yield
    except UserError as error:
        if error.issue.code == "part.unknown":
            raise Unmeasured("missing_target", str(error)) from None
        raise UserError(error.issue.code, error.issue.message, error.issue.remedy, place) from None
