"""A bender turns the `deformTube` calls of a frame into shapes."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from ....base.issues import Place, UserError
from ....base.wording import quote
from ...model.assembly import Assembly
from ...model.shape import Braid, Shape
from .paths import Paths
from .spec import TubeFault, TubeSpec
from .tube import Tube, carry

# Over all the tubes of a frame. This work is done outside the clip worker, whose caps do not hold it.
MOST_TUBES = 1000
MOST_SEGMENTS = 10_000
MOST_TRIANGLES = 3_000_000


class Bender:
    """Keeps each leaf's `Tube` for as long as its rest path and segment length stay the same."""

    def __init__(self, assembly: Assembly) -> None:
        self._assembly = assembly
        self._tubes: dict[int, Tube] = {}

    def shapes(self, specs: Mapping[int, TubeSpec], place: Place) -> dict[int, Shape]:
        """Bend each leaf as its spec says, or raise `UserError` with a message that reads on from a colon."""
        specs = {leaf: spec for leaf, spec in specs.items() if self._assembly.has_geometry[leaf]}
        if not specs:
            return {}
        _check_limit(len(specs), MOST_TUBES, "tubes", "Call deformTube on the tubes alone, not on their group.", place)
        segments = sum(max(len(spec.rest.segments), len(spec.path.segments)) for spec in specs.values())
        _check_limit(segments, MOST_SEGMENTS, "segments of path", "Use fewer, longer segments.", place)
        try:
            paths = Paths([spec.path for spec in specs.values()], "path", [spec.twist_deg for spec in specs.values()])
        except TubeFault as fault:
            raise self._refusal(list(specs)[fault.path], fault, place) from None
        tubes = self._measured(specs, place)
        counts = [len(tube.stations) for tube in tubes]
        frames = paths.frames(np.repeat(np.arange(len(tubes)), counts), np.concatenate([t.stations for t in tubes]))
        frames_of_tubes = np.split(np.concatenate(frames, dtype=np.float32), np.cumsum(counts[:-1]), axis=1)
        shapes = {}
        for (leaf, spec), tube, own_frames, length_mm in zip(
            specs.items(), tubes, frames_of_tubes, paths.lengths_mm.tolist(), strict=True
        ):
            braid = Braid(*spec.braid, tube.coordinates) if spec.braid else None
            shapes[leaf] = Shape(tube.rest, *tube.bend(own_frames, length_mm), braid, partial(carry, spec))
        return shapes

    def _measured(self, specs: Mapping[int, TubeSpec], place: Place) -> list[Tube]:
        assembly = self._assembly
        tubes, triangles, any_new = {}, 0, False
        for leaf, spec in specs.items():
            tube = self._tubes.get(leaf)
            if tube is None or tube.rest_key != spec.rest_key:
                try:
                    tube, any_new = Tube(assembly.meshes[assembly.mesh_of[leaf]], assembly.placements[leaf], spec), True
                except TubeFault as fault:
                    raise self._refusal(leaf, fault, place) from None
            tubes[leaf] = tube
            triangles += _size(tube)
            _check_limit(triangles, MOST_TRIANGLES, "triangles", "Raise maxSegmentLength, or bend fewer parts.", place)
        if any_new:
            kept = self._tubes | tubes
            self._tubes = kept if sum(map(_size, kept.values())) <= MOST_TRIANGLES else tubes
        return list(tubes.values())

    def _refusal(self, leaf: int, fault: TubeFault, place: Place) -> UserError:
        part = self._assembly.leaves[leaf]
        message = f"deformTube() cannot bend {quote(part.name)}: {fault.cause}."
        return UserError("clip.tube", message, fault.remedy, replace(place, parts=(part.id,)))


def _check_limit(amount: int, most: int, noun: str, remedy: str, place: Place) -> None:
    if amount > most:
        raise UserError("clip.tube", f"it bends more than the limit of {most:,} {noun} in one frame.", remedy, place)


def _size(tube: Tube) -> int:
    return len(tube.rest.triangles) + len(tube.rest.curves)
