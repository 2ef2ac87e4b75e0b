"""Bending tubes are baked into morph targets. The keys are chosen, and their size checked, before a target is kept."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ....base.issues import Place, UserError
from ....base.limits import MEGABYTE
from ....core.frames.frame import Frame
from ....core.model.geometry import Bools, Floats
from ....core.model.mesh import Mesh
from ....core.model.shape import Shape
from ..resolving import ResolvedRequest, names
from .fitting import KeyReducer
from .recording import ClipSampler

PLAYBACK_BYTES = 512 * MEGABYTE
_TEXEL_BYTES = 16  # players keep each delta in a texture of four floats
_FIT_HZ = 96


@dataclass(frozen=True, eq=False)
class MorphTarget:
    """A morph target holds differences from the base mesh."""

    positions: Floats
    normals: Floats | None


@dataclass(frozen=True, eq=False)
class Morph:
    base: Mesh  # in the world coordinates of the model as written
    times_s: Floats  # (k,)
    target_of_key: list[int | None]  # the one target that has weight 1 there; None for the base
    targets: list[MorphTarget] = field(default_factory=list)

    @property
    def weights(self) -> Floats:
        """Return (k, targets), the weight of each target at each key."""
        weights = np.zeros((len(self.times_s), len(self.targets)), np.float32)
        for key, target in enumerate(self.target_of_key):
            if target is not None:
                weights[key, target] = 1
        return weights

    def positions_at(self, time_s: float) -> Floats:
        """Blend as a player does."""
        key = min(int(np.searchsorted(self.times_s, time_s, "right")), len(self.times_s) - 1)
        share = float((time_s - self.times_s[key - 1]) / (self.times_s[key] - self.times_s[key - 1]))
        positions = self.base.positions
        for target, weight in zip(self.target_of_key[key - 1 : key + 1], (1 - share, share), strict=True):
            if target is not None:
                positions = positions + weight * self.targets[target].positions
        return positions


def bake_morphs(
    resolved: ResolvedRequest, sampler: ClipSampler, kept: Bools, tolerance_mm: float
) -> tuple[dict[int, Morph], dict[str, Any] | None]:
    """Return a morph for each kept leaf that the clip bends, and their summary."""
    fps = sampler.span.fps
    rate_hz = fps * max(4, math.ceil(_FIT_HZ / fps))
    count = max(1, math.ceil(sampler.end_s * rate_hz - 0.01))  # none so near the end that float32 would merge them
    grid = [index / rate_hz for index in range(count)] + [sampler.end_s]
    fits = _fit(resolved, sampler, grid, kept, tolerance_mm)
    if not fits:
        return {}, None
    morphs = _collect(sampler, grid, fits)
    deviation_mm = 0.0
    for time_s, frame in zip(grid, sampler.frames(grid, "Checking morph targets"), strict=True):
        for leaf, morph in morphs.items():
            errors = morph.positions_at(time_s) - _shape(frame, leaf, fits[leaf].base.rest).positions
            deviation_mm = max(deviation_mm, math.sqrt(np.einsum("vi,vi->v", errors, errors).max()))
    runtime_bytes = _playback_bytes(fits.values())
    return morphs, {
        "mode": "morph",
        "nodes": sum(bool(morph.targets) for morph in morphs.values()),
        "targets": sum(len(morph.targets) for morph in morphs.values()),
        "bytes": runtime_bytes * 3 // 4,  # the file holds three floats of the four
        "runtimeBytes": runtime_bytes,
        "refinedTriangles": sum(len(morph.base.triangles) for morph in morphs.values()),
        "deviationMm": round(deviation_mm, 4),
        "toleranceMm": tolerance_mm,
        "fitGridHz": rate_hz,
    }


def _fit(
    resolved: ResolvedRequest, sampler: ClipSampler, grid: list[float], kept: Bools, tolerance_mm: float
) -> dict[int, KeyReducer]:
    fits: dict[int, KeyReducer] = {}
    braided = np.zeros(len(kept), bool)
    for sample, frame in enumerate(sampler.frames(grid, "Fitting morph targets")):
        for leaf, shape in frame.shapes.items():
            if not kept[leaf]:
                continue
            braided[leaf] |= shape.braid is not None
            if leaf not in fits:
                fits[leaf] = KeyReducer(_at_rest(shape.rest) if sample else shape, tolerance_mm)
                if sample > 1:  # of all the samples at rest, the last binds the fit most
                    fits[leaf].add(sample - 1, grid[sample - 1], fits[leaf].base)
            elif shape.rest is not fits[leaf].base.rest:
                raise _rest_changed(resolved, sampler, leaf, grid[sample])
        if sample:
            for leaf, fit in fits.items():
                fit.add(sample, grid[sample], _shape(frame, leaf, fit.base.rest))
            _check_size(resolved, fits)
    for fit in fits.values():
        fit.close()
    _check_size(resolved, fits)
    resolved.warn_of(braided, "The braid of {} is shading only, which a GLB does not hold. A video shows it.")
    return fits


def _collect(sampler: ClipSampler, grid: list[float], fits: dict[int, KeyReducer]) -> dict[int, Morph]:
    morphs: dict[int, Morph] = {}
    wanted: dict[int, list[int]] = {}  # by sample, the leaves that have a new target there
    for leaf, fit in fits.items():
        samples, targets = map(list, zip(*fit.keys, strict=True))
        morphs[leaf] = Morph(fit.base.mesh, np.array(grid)[samples], targets)
        firsts = {target: sample for sample, target in reversed(fit.keys) if target is not None}
        for sample in firsts.values():
            wanted.setdefault(sample, []).append(leaf)
    order = sorted(wanted)
    for sample, frame in zip(order, sampler.frames([grid[one] for one in order], "Baking morph targets"), strict=True):
        for leaf in wanted[sample]:
            base = fits[leaf].base
            shape = _shape(frame, leaf, base.rest)
            normals = shape.normals - base.normals if fits[leaf].normals_turn else None
            morphs[leaf].targets.append(MorphTarget(shape.positions - base.positions, normals))
    return morphs


def _at_rest(rest: Mesh) -> Shape:
    return Shape(rest, rest.positions, rest.normals)


def _shape(frame: Frame, leaf: int, rest: Mesh) -> Shape:
    shape = frame.shapes.get(leaf) or _at_rest(rest)
    if len(shape.positions) != len(rest.positions):
        message = "The clip bent a tube from another rest path when it was played again."
        raise UserError("glb.rest_changes", message, "Make update depend on t alone.")
    return shape


def _playback_bytes(fits: Iterable[KeyReducer]) -> int:
    return _TEXEL_BYTES * sum(len(fit.base.positions) * fit.target_count * (1 + fit.normals_turn) for fit in fits)


def _check_size(resolved: ResolvedRequest, fits: dict[int, KeyReducer]) -> None:
    # Every key has a weight for every target, which is what grows fastest on a small tube in a long span.
    weight_bytes = 4 * sum(len(fit.keys) * fit.target_count for fit in fits.values())
    if max(_playback_bytes(fits.values()), weight_bytes) > PLAYBACK_BYTES:
        tubes = names(resolved.document.assembly, np.isin(np.arange(len(resolved.shown)), list(fits)))
        raise UserError(
            "limit.morph_memory",
            f"The morph targets of {tubes} would need more than {PLAYBACK_BYTES // MEGABYTE} MiB at playback.",
            "Use a looser deformTolerance, fewer seconds, a larger --mesh-tolerance, "
            "or a larger maxSegmentLength in the clip.",
        )


def _rest_changed(resolved: ResolvedRequest, sampler: ClipSampler, leaf: int, time_s: float) -> UserError:
    tube = names(resolved.document.assembly, np.arange(len(resolved.shown)) == leaf)
    return UserError(
        "glb.rest_changes",
        f"The rest path or the maxSegmentLength of {tube} changes, and morph targets need one mesh throughout.",
        'Keep both constant, export a span in which they are, or use "deform": "rest". A video shows it as it is.',
        Place(clip=sampler.clip.id, time_s=sampler.span.start_s + time_s),
    )
