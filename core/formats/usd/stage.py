"""A USD stage comes with the files that it needs, and only the clock and units that its author wrote."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from math import inf, isfinite
from pathlib import Path
from typing import Any

import numpy as np

from ....base import files, limits
from ....base.issues import Issue, Place, UserError
from ....base.progress import Progress
from ...model.geometry import Floats
from .library import Gf, Sdf, Tf, Usd, UsdGeom, UsdUtils

_TIMES_BETWEEN_REPORTS = 4096
_NOT_TEXT = "It holds text that is not UTF-8."
_BENDING_PROPERTIES = ("primvars:skel:jointIndices", "skel:blendShapes")


@dataclass(frozen=True, slots=True)
class StageClock:
    start_code: float
    end_code: float
    codes_per_second: float

    def seconds(self, codes: Floats) -> Floats:
        return (codes - self.start_code) / self.codes_per_second

    def codes(self, times_s: Floats) -> Floats:
        return self.start_code + times_s * self.codes_per_second


class UsdStage:
    """A prim is usd-core's own object, and is valid for as long as this one lives."""

    def __init__(self, path: Path) -> None:
        files.check_readable(path, limits.MODEL_BYTES)
        self._place = Place(path.name)
        self.issues: list[Issue] = []
        with self.reading():
            layers, assets, unresolved = UsdUtils.ComputeAllDependencies(Sdf.AssetPath(str(path)))
            _match_files(layers)
            self._stage = Usd.Stage.Open(str(path), Usd.Stage.LoadAll)
        self.missing_files = sorted(set(unresolved))
        named = dict.fromkeys([str(path), *(layer.realPath for layer in layers), *assets])
        self.files = [Path(name) for name in named]  # those inside a package are no files of their own

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Turn the library's errors into ours, and what it would print into issues."""
        printed = UsdUtils.CoalescingDiagnosticDelegate()
        try:
            yield
        except (Tf.ErrorException, UnicodeError) as error:
            cause = _NOT_TEXT if isinstance(error, UnicodeError) else _said(error.args[0])
            remedy = "Export it again, or run usdchecker on it."
            raise UserError("usd.damaged", f"The stage cannot be read: {cause}", remedy, self._place) from None
        finally:
            for text in dict.fromkeys(map(_said, printed.TakeUncoalescedDiagnostics())):
                if (issue := Issue.warning("usd.warning", text, place=self._place)) not in self.issues:
                    self.issues.append(issue)
            del printed  # it listens for as long as it lives

    @property
    def clock(self) -> StageClock | None:
        layer = self._stage.GetRootLayer()
        if not (layer.HasTimeCodesPerSecond() and layer.HasStartTimeCode() and layer.HasEndTimeCode()):
            return None
        start, end, rate = layer.startTimeCode, layer.endTimeCode, layer.timeCodesPerSecond
        is_sound = 0 < rate < inf and start < end and isfinite((end - start) / rate)
        return StageClock(start, end, rate) if is_sound else None

    @property
    def unit_mm(self) -> float | None:
        is_authored = UsdGeom.StageHasAuthoredMetersPerUnit(self._stage)
        unit_mm = 1000 * UsdGeom.GetStageMetersPerUnit(self._stage)
        return unit_mm if is_authored and 0 < unit_mm < inf else None

    def prim(self, path: str) -> Any:
        """Return None unless the path is that of an active, defined prim."""
        if not Sdf.Path.IsValidPathString(path) or not Sdf.Path(path).IsPrimPath():
            return None
        prim = self._stage.GetPrimAtPath(path)
        return prim if prim and prim.IsActive() and prim.IsDefined() and not prim.IsAbstract() else None

    def prim_paths(self) -> Iterator[str]:
        return (str(prim.GetPath()) for prim in self._stage.Traverse(Usd.TraverseInstanceProxies()))

    def world_points(self, prim: Any, point: tuple[float, float, float], codes: Floats, progress: Progress) -> Floats:
        """Return (n, 3) in stage units."""
        cache, local, points = UsdGeom.XformCache(), Gf.Vec3d(*point), np.empty((len(codes), 3))
        with self.reading():
            for index, code in enumerate(codes.tolist()):
                if index % _TIMES_BETWEEN_REPORTS == 0:
                    progress.report("Measuring", index, len(codes))
                cache.SetTime(code)
                points[index] = cache.GetLocalToWorldTransform(prim).Transform(local)
        return points


def lineage(prim: Any) -> Iterator[Any]:
    """Yield the prim and then its ancestors."""
    while not prim.IsPseudoRoot():
        yield prim
        prim = prim.GetParent()


def is_deformed(prim: Any) -> bool:
    """Say whether something other than its transform moves the prim's geometry."""
    if prim.IsA(UsdGeom.PointBased) and UsdGeom.PointBased(prim).GetPointsAttr().ValueMightBeTimeVarying():
        return True
    if any(one.IsA(UsdGeom.PointInstancer) for one in lineage(prim.GetParent())):
        return True
    bindings = (one.GetAttribute(name) for one in lineage(prim) for name in _BENDING_PROPERTIES)
    return prim.IsA(UsdGeom.Gprim) and any(binding and binding.HasAuthoredValue() for binding in bindings)


def _said(diagnostic: Any) -> str:
    try:
        return " ".join(diagnostic.commentary.split())[:400]
    except UnicodeError:
        return _NOT_TEXT


def _match_files(layers: list[Any]) -> None:
    """The library shares open layers across a process, yet the report vouches for what is on the disk."""
    for layer in layers:
        if layer.dirty:
            message = f"{layer.GetDisplayName()} is open in this program, with changes that are not saved."
            raise UserError("usd.unsaved", message, "Save it first.")
        layer.Reload()
