"""A `Mechanism` is the Python API's way to build a mechanism in code, move it and save it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import numpy as np

from ...base import files
from ...base.issues import Place, UserError
from ...base.progress import Progress
from ...sidecar.mech.checking import about_entry
from ...sidecar.mech.model import EMPTY
from ...sidecar.mech.reading import law_from, mech_from
from ...sidecar.mech.writing import mech_content
from ..attaching import resolve, save_mech, with_mech
from ..document import Document, PoseRequest
from ..kinematics.laws import LiftCurve, curve_of
from ..model.assembly import Occurrence
from ..motion.drives import DriveRequest
from ..motion.sweeps import DEFAULT_FRAMES
from . import poses as reports
from .sweeps import mobility_report, swept_through

Part = str | Occurrence
# A selector, {"origin": …, "dir": …}, or the pair (origin, dir).
AxisRequest = str | Mapping[str, Any] | Sequence[Any] | None


class Mechanism:
    """A mechanism can be added to and moved. It starts from what its document has, and remembers its pose.

    An entry that cannot work raises `UserError` as it is added, and changes nothing. Only `save` writes a file.
    """

    def __init__(self, document: Document) -> None:
        document.require_sound_mech()
        self._base, self._mech, self._laws = document, document.mech or EMPTY, dict(document.laws)
        self._built: Document | None = document
        self._pose = document.start

    @property
    def document(self) -> Document:
        """The document has this mechanism, and starts from the current pose. `info` and the exports take it."""
        return replace(self._current(), start=self._pose)

    def ground(self, *parts: Part) -> Self:
        """Add to the bodies that stay still. Until this is called, they are those that are never a child."""
        return self._change(ground=[*(self._mech.ground or ()), *parts])

    def add_mate(
        self,
        name: str,
        kind: str,
        parent: Part,
        child: Part,
        axis: AxisRequest = None,
        *,
        child_axis: AxisRequest = None,
        limits: Sequence[float] | Mapping[str, Sequence[float]] | None = None,
        pitch: float | None = None,
        gap: float | None = None,
        curve: str | Sequence[str | Mapping[str, Any]] | None = None,
        curve_on: str | None = None,
        reversed: bool | None = None,
    ) -> Self:
        ends = {"parent": parent, "child": child, "axis": _axis(axis), "childAxis": _axis(child_axis)}
        along = {"curve": curve, "curveOn": curve_on, "reversed": reversed}
        return self._append("mates", name, kind, ends | along | {"limits": limits, "pitch": pitch, "gap": gap})

    def add_constraint(
        self,
        name: str,
        kind: str,
        parent: Part,
        child: Part,
        axis: AxisRequest,
        *,
        child_axis: AxisRequest = None,
        value: float | None = None,
    ) -> Self:
        ends = {"parent": parent, "child": child, "axis": _axis(axis), "childAxis": _axis(child_axis)}
        return self._append("constraints", name, kind, ends | {"value": value})

    def add_coupling(self, name: str, kind: str, source: Part, target: Part, **fields: Any) -> Self:
        """Tie the DOF `target` to the DOF `source`; of a mesh, these are the parts `a` and `b`.

        The fields are the file's, and a `law` may be a function too.
        """
        laws, ends = self._laws, {"a": source, "b": target} if kind == "mesh" else {"from": source, "to": target}
        if callable(law := fields.get("law")):
            laws, fields["law"] = laws | {name: law}, {"kind": "opaque", "id": name}
        return self._append("couplings", name, kind, ends | fields, laws)

    def add_point(self, name: str, part: Part, point: str | Sequence[float]) -> Self:
        return self._change(points=self._section("points", {}) | {name: {"part": part, "point": point}})

    def add_pose(self, name: str, values: Mapping[str, float]) -> Self:
        return self._change(poses=self._section("poses", {}) | {name: values})

    def set_limits(self, dof: str, limits: Sequence[float] | None) -> Self:
        """Replace a DOF's limits, or with None remove them."""
        return self._change(limits=self._section("limits", {}) | {dof: limits})

    def set_drivers(self, *dofs: str) -> Self:
        return self._change(drivers=dofs)

    def set_change_points(self, choice: str) -> Self:
        """Say what happens where two branches cross: "stop", or carry "straight" on as a coupling rod does."""
        return self._change(changePoints=choice)

    def suppress(self, *names: str) -> Self:
        """Leave out these mates, couplings and poses of the sidecar."""
        return self._change(suppress=[*self._mech.suppress, *names])

    def mobility(self) -> dict[str, Any]:
        return mobility_report(self.document)

    def pose(self, kinematics: PoseRequest = None) -> dict[str, Any]:
        """Move to a pose, and return what `stepmotion pose` prints. After a refusal, nothing has moved."""
        report, self._pose = reports.posed(self.document, kinematics)
        return report

    def sweep(
        self,
        drive: DriveRequest,
        *,
        frames: int = DEFAULT_FRAMES,
        rate: float | None = None,
        accel: float | None = None,
        csv: files.PathLike | None = None,
        progress: Progress | None = None,
    ) -> dict[str, Any]:
        """Return what `stepmotion sweep` prints, and stay at the last good pose."""
        report, result, _ = swept_through(self.document, drive, frames, rate, accel, None, csv, progress)
        self._pose = result.end
        return report

    def reset(self) -> Self:
        """Go back to zero."""
        self._pose = self._current().linkage.home
        return self

    def save(self) -> Path:
        """Write the mechanism file beside the model, with the current pose as its state, and return its path."""
        document = self._current()
        is_unmoved = self._pose == document.start and self._mech.state is None
        return save_mech(document, None if is_unmoved else self._pose)

    def _current(self) -> Document:
        if self._built is None:
            self._built = with_mech(self._base, self._mech, self._laws)
            self._base, self._pose = self._built, self._built.pose_after(self._base, self._pose)
        return self._built

    def _section(self, key: str, empty: Any) -> Any:
        return mech_content(self._mech).get(key, empty)

    def _append(self, section: str, name: str, kind: str, fields: dict[str, Any], laws: Any = None) -> Self:
        entry = {"name": name, "kind": kind} | {key: value for key, value in fields.items() if value is not None}
        try:
            return self._change(laws, **{section: [*self._section(section, ()), entry]})
        except UserError as error:
            raise UserError.of(about_entry(name, error.issue)) from None

    def _change(self, laws: Any = None, **sections: Any) -> Self:
        laws = laws or self._laws
        mech = mech_from(mech_content(self._mech) | self._plain(sections), Place())
        resolve(self._base, mech, laws, Progress(), is_edit=True)
        self._mech, self._laws, self._built = mech, laws, None
        return self

    def _plain(self, value: Any) -> Any:
        return _as_json(value, self._base.references.spelling)


def cam_law(law: Mapping[str, Any]) -> LiftCurve:
    """Return a law, given as in a file, as a function from degrees to `(lift, slope, curvature)`, all per degree."""
    return curve_of(law_from(_as_json(law, str), Place()), {})


def _axis(axis: AxisRequest) -> Any:
    if axis is None or isinstance(axis, str | Mapping):
        return axis
    return dict(zip(("origin", "dir"), axis, strict=True)) if len(axis) == 2 else {"origin": axis}


def _as_json(value: Any, spell: Callable[[Occurrence], str]) -> Any:
    if isinstance(value, Occurrence):
        return spell(value)
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, Mapping):
        return {key: _as_json(item, spell) for key, item in value.items()}
    return [_as_json(item, spell) for item in value] if isinstance(value, list | tuple) else value
