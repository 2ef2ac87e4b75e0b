"""An opened model: its geometry, how it can move, and everything that is wrong with it."""

import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from numbers import Real
from pathlib import Path
from typing import Any, Self

from ..base import typed_json
from ..base.issues import Issue, Place, UserError
from ..base.wording import quote, suggest
from ..sidecar.model import Lost
from .appearance import Appearance
from .assembly import Assembly, Occurrence
from .clips.protocol import Clip, clip_time
from .frame import Frame, make_frame
from .kinematics.tree import Dof, Kinematics
from .references import References

# A preset's name, joint values, or those values as JSON text.
PoseRequest = str | Mapping[str, float] | None


@dataclass(frozen=True, eq=False, repr=False)
class Document:
    """Made by `open_document`. Close it, or use it in a `with` block, to end its clip worker at once."""

    path: Path
    content_hash: str  # SHA-256 of the model file
    assembly: Assembly
    references: References
    appearance: Appearance
    kinematics: Kinematics
    clips: Mapping[str, Clip]
    issues: tuple[Issue, ...]
    lost: Mapping[Lost, Issue] = field(default_factory=dict)
    close: Callable[[], None] = lambda: None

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
    def dofs(self) -> Mapping[str, Dof]:
        return self.kinematics.dofs

    @property
    def poses(self) -> Mapping[str, Mapping[str, float]]:
        return self.kinematics.poses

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
        if time is not None and not (_is_number(time) and time >= 0):
            raise UserError("clip.time", f"The time {quote(time)} is not valid.", "Give seconds, 0 or more.")
        clip = self.clip(animation)
        return make_frame(self.kinematics, values, clip.sample(clip_time(clip, time or 0.0)))

    def clip(self, name: str) -> Clip:
        self._require(("clip", name), self.clips, "clip", "The model has no clips.")
        return self.clips[name]

    def resolve_pose(self, request: PoseRequest) -> tuple[dict[str, float], list[Issue]]:
        """Return the own values that a request means, and a warning for each that had to be clamped."""
        if isinstance(request, str) and request.lstrip().startswith("{"):
            request = typed_json.parse(request, Place("--kinematics"))
        elif isinstance(request, str):
            self._require(("pose", request), self.poses, "pose", "The model has no named poses.")
            request = self.poses[request]
        if not isinstance(request, Mapping | None):
            raise UserError("pose.invalid", f"{quote(request)} is not a pose.", "Give a pose's name, or joint values.")
        values, warnings = {}, []
        for name, value in (request or {}).items():
            self._require(("dof", str(name)), self.dofs, "joint", "The model has no joints.")
            if not _is_number(value):
                message = f"The value of {quote(name)} is {quote(value)}."
                raise UserError("pose.invalid", message, "Give a finite number.")
            dof = self.dofs[name]
            # Zero is the model as written, which is allowed even where the limits exclude it.
            values[name] = dof.clamp(float(value)) if value else 0.0
            if values[name] != value:
                low, high = dof.limits
                message = f"{name} = {value:g} is outside its limits, {low:g} to {high:g}; {values[name]:g} is used."
                warnings.append(Issue.warning("dof.clamped", message, place=Place(key=name)))
        return values, warnings

    def _require(self, entry: Lost, known: Mapping[str, object], noun: str, if_none: str) -> None:
        """Refuse a name that is unknown, or that a fault in the sidecar has spoilt."""
        kind, name = entry
        if fault := self.lost.get(entry) or (name not in known and self.lost.get((kind, ""))):
            raise UserError.of(fault)
        if name not in known:
            raise UserError(f"{kind}.unknown", f"There is no {noun} {quote(name)}.", suggest(name, known) or if_none)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"Document({str(self.path)!r})"


def _is_number(value: Any) -> bool:
    is_real = isinstance(value, Real) and not isinstance(value, bool)
    return is_real and _is_finite(value)


def _is_finite(number: Any) -> bool:
    return bool(abs(number) <= sys.float_info.max)  # `math.isfinite` raises on a very long integer
