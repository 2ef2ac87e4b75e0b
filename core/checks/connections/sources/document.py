"""A document under a clip or a sweep, on top of a pose. It is measured on the frames that the window draws."""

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
from ....model.geometry import Floats, Ints, apply
from ....motion.playing import Motion, PacedSweepClip
from ....motion.sweeps import run_sweep
from ...bounds.joints import JointPaths
from ...bounds.transforms import TransformChain
from ..contract import INVALID, Parameters, Spot
from ..tracks import Anchor, Timing, Track, Unmeasured
from .following import PointTracker
from .shared import digests_of, only_clip

WORLD = "world"


class DocumentSource:
    """The parts and points of an open document. `clip` and `pose` are for the checks that name none."""

    def __init__(self, document: Document, clip: Clip | None, pose: PoseRequest, progress: Progress) -> None:
        self.document, self.default_clip, self.default_pose, self.progress = document, clip, pose, progress
        self.warnings = faults_among(document.issues)
        path, needed = document.path, document.assembly.external_files
        _, *beside = model_files(path)
        self.digests = {path.name: document.content_hash} | digests_of(path, [*beside, *needed])
        self.missing_files = [one.name for one in needed if not is_file(one)]
        self._motions: dict[str, DocumentTracks] = {}

    def motion(self, parameters: Parameters, place: Place) -> "DocumentTracks":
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
                clip = PacedSweepClip(sweep, duration=duration_s)
            elif name is None and self.default_clip:
                clip = self.default_clip
            else:
                clip = self.document.clip(name or self._only_clip(place))
            self._motions[key] = DocumentTracks(self, clip, values)
        return self._motions[key]

    def values(self, pose: PoseRequest) -> Pose:
        values, clamped = self.document.resolve_pose(pose)
        self.warnings += [issue for issue in clamped if issue not in self.warnings]
        return values

    def own_leaves(self, occurrence: Occurrence) -> Ints:
        """Return its leaves, but for those that a mate further in sets moving."""
        leaves = np.array(occurrence.leaf_range)
        return leaves[self._mated_depths[leaves] <= occurrence.id.count(".")]

    @cached_property
    def _mated_depths(self) -> Ints:
        depths = np.zeros(len(self.document.leaves), int)
        for child in (joint.child for joint in self.document.graph.joints):
            own = depths[child.leaf_range.start : child.leaf_range.stop]
            np.maximum(own, child.id.count("."), out=own)
        return depths

    def _only_clip(self, place: Place) -> str:
        """A clip that failed to load still counts, so that another is never checked in its place."""
        names = [*self.document.clips, *(name for kind, name in self.document.lost if kind == "clip")]
        return only_clip(names, "clip", "Give 'drive' to check a sweep of its joints.", place)


class DocumentTracks:
    def __init__(self, source: DocumentSource, clip: Clip, values: Pose) -> None:
        self._source, self._clip, self._motion = source, clip, Motion(source.document, values, clip)
        self.clip = clip.id
        self._follower = PointTracker(self._frame_at, source.progress)

    def timing(self) -> Timing:
        clip = self._clip
        if isinstance(clip, PacedSweepClip) and (stop := clip.sweep.stop):
            if not len(clip.sweep):
                raise Unmeasured("interval_not_covered", f"The sweep cannot reach its start. {stop.message}")
            return Timing(clip.duration, stop=(clip.sweep.reach * clip.duration, stop.message))
        return Timing(clip.duration)

    def unit_mm(self) -> float:
        return 1.0

    def track(self, spot: Spot, place: Place) -> Track:
        document = self._source.document
        if not document.references.matches(spot.path) and spot.path == WORLD:
            point_mm = self._written(spot, None, place)
            return Track(
                WORLD,
                at=lambda times_s: np.tile(point_mm, (len(times_s), 1)),
                chain=lambda: TransformChain(point_mm, []),
                anchor=Anchor(None, point_mm),
            )
        occurrence = self._find(spot.path, place)
        if not len(leaves := self._source.own_leaves(occurrence)):
            raise Unmeasured("unsupported_motion", f"Each part of {spot.path} has a mate of its own. Name one of them.")
        anchor = Anchor(int(leaves[0]), self._written(spot, occurrence, place))
        path = self._follower.add(spot.path, leaves, anchor.point_mm)
        return Track(spot.path, path, lambda: self._chain(anchor), parts=(occurrence.part.id,), anchor=anchor)

    def _frame_at(self, time_s: float) -> Frame:
        return self._motion.frame_at(min(time_s, self._clip.duration))

    def _find(self, path: str, place: Place) -> Occurrence:
        try:
            return self._source.document.find(path)
        except UserError as error:
            raise _placed(error, place) from None

    def _written(self, spot: Spot, occurrence: Occurrence | None, place: Place) -> Floats:
        """Return the point in the world as written."""
        document = self._source.document
        if isinstance(spot.point, str):
            try:
                return document.selectors.point(spot.point, self._source.progress)
            except UserError as error:
                raise _placed(error, place) from None
        if spot.local_point is None or occurrence is None:
            return np.array(spot.point or spot.local_point, float)
        if not occurrence.is_part:
            message = f"{quote(spot.path)} is a subassembly, and only a part has a frame of its own here."
            raise UserError(INVALID, message, "Name one of its parts, or give 'point' in the world.", place)
        return apply(document.assembly.own_frames[occurrence.leaf_range.start], spot.local_point)

    def _chain(self, anchor: Anchor) -> TransformChain:
        assert anchor.leaf is not None
        return self._joints.chain(anchor.leaf, anchor.point_mm)

    @cached_property
    def _joints(self) -> JointPaths:
        timing = self.timing()
        return JointPaths(self._motion, timing.stop[0] if timing.stop else timing.duration_s)


def _placed(error: UserError, place: Place) -> Exception:
    """An absent part is the model's fault, and fails the check. Anything else is the contract's."""
    issue = error.issue
    if issue.code == "part.unknown":
        return Unmeasured("missing_target", str(error))
    return UserError(issue.code, issue.message, issue.remedy, place)
