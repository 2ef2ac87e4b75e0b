"""Staging is what a timeline keys besides joints: the camera, the explode amount, and how opaque some parts are."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping

import numpy as np

from ...base.issues import UserError
from ...sidecar.mech.timelines import Ease, Key, TimelineEntry
from ..clips.curves import Curve
from ..clips.easing import Knot, eased_track
from ..clips.protocol import Sample, Shot
from ..model.references import References
from .faults import fault_at

_Name = str | range  # a number of the camera's, "explode", or the leaves that fade together
_UNSEEN = 1e-9


class Staging:
    def __init__(self, entry: TimelineEntry, references: References, leaf_count: int) -> None:
        tracks: dict[_Name, dict[float, Knot]] = defaultdict(dict)
        for key in entry.keys:
            for name, value, ease in _numbers(key, references):
                tracks[name][key.time] = Knot(key.time, value, ease or key.ease)
        self._names, self._leaf_count = list(tracks), leaf_count
        self._curve = Curve.stacked([eased_track(list(knots.values()), entry.loop) for knots in tracks.values()])
        self._faded = [name for name in tracks if isinstance(name, range)]
        self.has_camera = any(isinstance(name, str) and name != "explode" for name in tracks)
        self.explodes, self._explode_depth = "explode" in tracks, entry.explode_depth

    def sample(self, time_s: float, values: Mapping[str, float]) -> Sample:
        """Return a sample that has these joint values, and all that is keyed here."""
        if not self._names:
            return Sample(values)
        now = dict(zip(self._names, self._curve.at(time_s).tolist(), strict=True))
        opacity = visible = shot = None
        if self._faded:
            opacity = np.ones(self._leaf_count)
            for leaves in self._faded:
                opacity[leaves.start : leaves.stop] *= _share(now[leaves])
            visible = opacity > _UNSEEN
        if self.has_camera:
            target = (now["x"], now["y"], now["z"]) if "x" in now else None
            half_height_mm = math.exp(now["zoom"]) if "zoom" in now else None
            shot = Shot(now.get("azimuth"), now.get("elevation"), target, half_height_mm)
        explode = _share(now["explode"]) if self.explodes else None
        return Sample(
            values, opacity=opacity, visible=visible, explode=explode, shot=shot, explode_depth=self._explode_depth
        )


def _numbers(key: Key, references: References) -> Iterator[tuple[_Name, float, Ease | None]]:
    """The half height goes by its logarithm, so that a zoom looks steady."""
    if key.explode is not None:
        yield "explode", key.explode, key.eases.explode
    if camera := key.camera:
        numbers = {"azimuth": camera.azimuth, "elevation": camera.elevation}
        numbers |= {"zoom": camera.half_height and math.log(camera.half_height)}
        numbers |= dict(zip("xyz", camera.target or (), strict=False))
        for name, value in numbers.items():
            if value is not None:
                yield name, value, key.eases.camera
    for part, opacity in key.opacity.items():
        try:
            yield references.find(part).leaf_range, opacity, key.eases.opacity.get(part)
        except UserError as error:
            message = f"The key at {key.time:g} s fades a part that cannot be found. {error.issue.message}"
            raise fault_at(key.time, "timeline.unknown_part", message, error.issue.remedy) from None


def _share(value: float) -> float:
    """Rounding can take a value just past its keys."""
    return min(max(value, 0.0), 1.0)
