"""A document is an opened model: its geometry, how it can move, and everything that is wrong with it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Self

from ..base.issues import Issue, Place, UserError
from ..base.json_flags import read_flag
from ..base.quantities import is_number
from ..base.wording import quote, suggest
from ..sidecar.mech.fields import UpAxis
from ..sidecar.model import Lost, Sidecar
from .clips.protocol import Clip, clip_time, played_on
from .codes import UNKNOWN_DOF
from .formats.step.shapes import Shapes
from .frames.frame import Frame, make_frame
from .kinematics.dofs import Dof, Pose
from .kinematics.forward import Kinematics
from .kinematics.graph import JointGraph
from .model.appearance import Appearance
from .model.assembly import Assembly, Occurrence
from .model.bodies import parts_with_bodies
from .model.references import References
from .resolving.named_bodies import parts_named_in, texts_of_mech, texts_of_sidecar
from .resolving.selectors import Selectors
from .solver.linkage import Linkage

if TYPE_CHECKING:
    from ..sidecar.mech.model import MechFile
    from .kinematics.laws import LawFunctions

# A preset's name, joint values, or those values as JSON text, `name=value` pairs or a .json file.
PoseRequest = str | Mapping[str, float] | None


@dataclass(frozen=True, eq=False, repr=False)
class Document:
    """A document is a model with its joints, clips and issues, as `open_document` makes it.

    Close it, or use it in a `with` block, to end its clip worker at once.
    """

    path: Path
    content_hash: str  # SHA-256 of the model file
    assembly: Assembly
    references: References
    appearance: Appearance
    linkage: Linkage  # the joint graph, with what moves it
    clips: Mapping[str, Clip]
    issues: tuple[Issue, ...]
    lost: Mapping[Lost, Issue] = field(default_factory=dict)
    close: Callable[[], None] = lambda: None
    shapes: Shapes | None = None  # only a STEP model has exact ones
    sidecar: Sidecar = field(default_factory=Sidecar)
    has_own_joints: bool = False  # the model file holds them, as an .xbf does, so it takes no mechanism file
    is_partial: bool = False  # it is only to be looked at: the file is still being read, and some meshes are empty
    # What `attaching.with_mech` replaces, besides the linkage and the appearance:
    joint_issues: tuple[Issue, ...] = ()  # those of `issues` that came of linking the joints
    mech: "MechFile | None" = None
    laws: "LawFunctions" = field(default_factory=dict)
    start: Pose = field(default_factory=Pose)  # assembled, and at the saved state if there is one
    up_override: UpAxis | None = None  # in place of the mechanism file's

    @property
    def roots(self) -> tuple[Occurrence, ...]:
        return self.assembly.occurrences[:1]

    @property
    def occurrences(self) -> tuple[Occurrence, ...]:
        return self.assembly.occurrences

    @property
    def leaves(self) -> tuple[Occurrence, ...]:
        return self.assembly.leaves

    @property
    def graph(self) -> JointGraph:
        return self.linkage.graph

    @property
    def kinematics(self) -> Kinematics:
        return self.linkage.kinematics

    @property
    def dofs(self) -> Mapping[str, Dof]:
        return self.graph.dofs

    @property
    def poses(self) -> Mapping[str, Mapping[str, float]]:
        return self.graph.poses

    @property
    def up(self) -> UpAxis:
        return self.up_override or (self.mech.up if self.mech else None) or "z"

    @cached_property
    def selectors(self) -> Selectors:
        return Selectors(self.assembly, self.references, self.shapes)

    @cached_property
    def parts_in_bodies(self) -> frozenset[str]:
        """These leaves of the file are split because the model's own files name or hide a body of each."""
        texts = chain(texts_of_sidecar(self.sidecar), texts_of_mech(self.mech))
        return frozenset(parts_named_in(self.references, texts) | parts_with_bodies(self.assembly, hidden_only=True))

    def unit_of(self, leaf: int) -> Occurrence:
        """Return what a leaf is tested and reported as: a body's part, unless that is one of `parts_in_bodies`."""
        own = self.leaves[leaf]
        return own if own.body_number and own.whole.id in self.parts_in_bodies else own.whole

    @property
    def has_only_sidecar(self) -> bool:
        """This is true if the document's joints, if it has any, are all as its sidecar declares them."""
        return self.mech is None and not self.has_own_joints

    @property
    def takes_edits(self) -> bool:
        """A document takes edits if a mechanism file can be made for it, or the one that it has can be changed."""
        return bool(self.shapes) and not (self.has_own_joints or self.mech_fault)

    @property
    def mech_fault(self) -> Issue | None:
        """The issue says why the mechanism file cannot be used, if it is broken."""
        return next((issue for issue in self.joint_issues if issue.code == "bad_file"), None)

    def moves_as(self, other: "Document | None") -> bool:
        """Say whether the two differ at most in their looks, so that what is known of one holds for the other."""
        return other is not None and self.linkage is other.linkage and self.clips is other.clips

    def find(self, reference: str) -> Occurrence:
        """Return the occurrence that an id, alias, label or name means, with or without its `#`."""
        return self.references.find(reference)

    def frame(self, kinematics: PoseRequest = None, animation: str | None = None, time: float | None = None) -> Frame:
        """Return the model in a pose, with a clip acting on top of it at `time` seconds."""
        values, _ = self.resolve_pose(kinematics)
        if animation is None:
            if time is not None:
                raise UserError("clip.time", "A time was given without a clip.", "Name a clip with --animation.")
            return make_frame(self.kinematics, values)
        if time is not None and not (is_number(time) and time >= 0):
            raise UserError("clip.time", f"The time {quote(time)} is not valid.", "Give seconds, 0 or more.")
        clip = played_on(self.clip(animation), values)
        return make_frame(self.kinematics, values, clip.sample(clip_time(clip, time or 0.0)))

    def clip(self, name: str) -> Clip:
        self._require(("clip", name), self.clips, "clip.unknown", "clip", "The model has no clips.")
        return self.clips[name]

    def resolve_pose(self, request: PoseRequest) -> tuple[Pose, list[Issue]]:
        """Return the pose that a request means, and a warning for each value that had to be clamped.

        A pose that the mechanism cannot reach is refused.
        """
        if isinstance(request, Pose):
            return request, []
        targets, warnings = self.targets_of(request)
        if request is None:
            return self.start, []
        move = self.linkage.move(self.origin_of(request), targets)
        if move.stop:
            raise UserError.of(move.stop.issue)
        return move.pose, warnings

    def origin_of(self, request: PoseRequest) -> Pose:
        """Return where a request sets out from: joint values from the start, and a preset from zero."""
        if isinstance(request, str) and request in self.poses:
            return self.linkage.home
        return self.start

    def pose_after(self, former: "Document", pose: Pose) -> Pose:
        """Return what becomes of a pose when this document takes the place of another."""
        if pose == former.start:
            return self.start
        if self.linkage is former.linkage:
            return pose
        if self.has_only_sidecar:  # the sliders stay where they were
            return Pose({name: self.dofs[name].clamp(value) for name, value in pose.items() if name in self.dofs})
        values = {**pose, **former.kinematics.named(former.kinematics.effective(pose))}
        restored = self.linkage.restored(values)
        return self.start if restored is None else restored

    def targets_of(self, request: PoseRequest) -> tuple[dict[str, float], list[Issue]]:
        """Return the own values that a request names, and a warning for each that had to be clamped."""
        if request:
            self.require_sound_mech()
        if not (isinstance(request, str) and (request in self.poses or ("pose", request) in self.lost)):
            request = read_flag(request, "--kinematics", nested=False)
        if isinstance(request, str):
            self._require(("pose", request), self.poses, "pose.unknown", "pose", "The model has no named poses.")
            request = self.poses[request]
        if not isinstance(request, Mapping | None):
            raise UserError("pose.invalid", f"{quote(request)} is not a pose.", "Give a pose's name, or joint values.")
        values, warnings = {}, []
        for name, value in (request or {}).items():
            self.require_dof(str(name), as_mechanism=self.mech is not None)
            if not is_number(value):
                message = f"The value of {quote(name)} is {quote(value)}."
                raise UserError("pose.invalid", message, "Give a finite number.")
            values[name] = allowed_value(self, name, float(value))
            if values[name] != float(value):
                low, high = self.dofs[name].limits
                message = f"{name} = {value:g} is outside its limits, {low:g} to {high:g}; {values[name]:g} is used."
                warnings.append(Issue.warning("dof.clamped", message, place=Place(key=name)))
        return values, warnings

    def require_dof(self, name: str, *, as_mechanism: bool) -> None:
        """Refuse a name that is no usable DOF. A mechanism has one code for that, whatever the cause."""
        try:
            self._require(("dof", name), self.dofs, "dof.unknown", "joint", "The model has no joints.")
        except UserError as error:
            raise UserError.of(replace(error.issue, code=UNKNOWN_DOF) if as_mechanism else error.issue) from None

    def require_sound_mech(self) -> None:
        if self.mech_fault:
            raise UserError.of(self.mech_fault)

    def _require(self, entry: Lost, known: Mapping[str, object], code: str, noun: str, if_none: str) -> None:
        """Refuse a name that is unknown, or that a fault in the sidecar has spoilt."""
        kind, name = entry
        if fault := self.lost.get(entry) or (name not in known and self.lost.get((kind, ""))):
            raise UserError.of(fault)
        if name not in known:
            raise UserError(code, f"There is no {noun} {quote(name)}.", suggest(name, known) or if_none)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"Document({str(self.path)!r})"


def allowed_value(document: Document, name: str, value: float) -> float:
    """Return the value clamped, unless the solver stops at the DOF's limits by itself.

    Zero, the model as written, always stands.
    """
    is_clamped = value and not document.linkage.stops_at_limits(name)
    return document.dofs[name].clamp(value) if is_clamped else value
