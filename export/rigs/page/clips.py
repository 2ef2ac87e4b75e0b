"""Clips are baked into tracks of numbers, so a page runs nobody's script. `resources/page/clips.js` plays them."""

import math
from collections.abc import Hashable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ....base.issues import UserError
from ....base.progress import Progress
from ....base.wording import quote
from ....core.clips.protocol import Clip, KeyedClip, Sample, Shot, played_on
from ....core.kinematics.dofs import Pose
from ....core.model.geometry import Floats, Ints, box_around, groups, identities
from ....core.model.mesh import Mesh
from ...meshes.glb.space import continuous, quaternions
from ...meshes.resolving import ResolvedRequest
from .mechanism import followers_of
from .packing import Rounded
from .parts import mesh_data, size_mm
from .sampling import TICK_S, Reading, needed_rows, sample_closely

# The errors that are allowed, in sampling and again in thinning out. None shows beside that of the meshes.
_ANGLE_DEG = 0.004
_OF_A_PART = 2e-4  # of its size, but between these shares of the model's:
_OF_THE_MODEL = (1e-5, 5e-5)
_OF_A_TUBE = 3e-4
_OPACITY = 0.004
_STEP = 0.25  # of an allowed error, to which numbers are rounded


def clips_data(resolved: ResolvedRequest, start: Pose, progress: Progress) -> list[dict[str, Any]]:
    """A clip that fails is left out with a warning, unless it is the one that the page is to open with."""
    baked, bake = [], resolved.request.bake
    for clip in resolved.document.clips.values():
        try:
            baked.append(_Baker(resolved, played_on(clip, start), progress).data())
        except UserError as error:
            if bake and bake.clip == clip.id:
                raise
            resolved.warnings.append(f"The clip {quote(clip.id)} is left out. {error}")
    return baked


class _Baker:
    def __init__(self, resolved: ResolvedRequest, clip: Clip, progress: Progress) -> None:
        self._resolved, self._clip, self._document = resolved, clip, resolved.document
        assembly, kinematics = self._document.assembly, self._document.kinematics
        self._size_mm, self._is_drawn = size_mm(assembly), resolved.shown & assembly.has_geometry
        self._leaf_mm = np.linalg.norm(np.ptp(assembly.boxes, axis=1), axis=1)
        self._allowed_mm = np.clip(_OF_A_PART * self._leaf_mm, *np.multiply(_OF_THE_MODEL, self._size_mm))
        self._allowed_values = np.where(kinematics.is_angle, _ANGLE_DEG, _OF_THE_MODEL[0] * self._size_mm)
        for dof in self._document.dofs.values():
            for coupling, ratio in dof.gears.items():
                own, geared = kinematics.index[coupling], self._allowed_values[kinematics.index[dof.name]]
                self._allowed_values[own] = min(self._allowed_values[own], geared / abs(ratio))
        # A motion times one of these gives where a leaf's centre goes, and three points as far out as it reaches.
        self._probes = identities(len(self._leaf_mm)) * self._leaf_mm[:, None, None] / 2
        self._probes[:, :3, 3], self._probes[:, 3, 3] = assembly.boxes.mean(axis=1), 1
        self._probes /= self._allowed_mm[:, None, None]

        samples, is_close = sample_closely(clip, self._read, progress)
        self._times_s, self._samples = np.array(list(samples)), list(samples.values())
        if not is_close:
            text = f"The clip {quote(clip.id)} is too long or too quick to bake closely, so it may cut corners."
            resolved.warnings.append(text)

    def data(self) -> dict[str, Any]:
        clip = self._clip
        return {
            "id": clip.id,
            "label": clip.label,
            "duration": clip.duration,
            "loop": clip.loop,
            "explodeDepth": self._samples[0].explode_depth,
            "joints": self._joints(),
            "motions": list(self._motions()),
            "fades": list(self._fades()),
            "tubes": list(self._tubes()),
            "staging": self._staging(),
        }

    def _read(self, sample: Sample) -> Reading:
        reading: dict[Hashable, Floats] = {
            "values": self._document.kinematics.vector(sample.values) / self._allowed_values,
            "opacity": self._opacities(sample) / _OPACITY,
            "staging": np.array([value / allowed for value, allowed in self._staged(sample).values()]),
        }
        if sample.motion is not None:
            reading["motion"] = sample.motion[:, :3] @ self._probes
        for leaf, shape in sample.shapes.items():
            reading[leaf, shape.rest] = shape.positions / self._allowed_bend_mm(leaf)
        return reading

    def _track(self, rows: Floats, allowed: Floats | float) -> dict[str, Any]:
        """`rows` has a row for each sample, and `allowed` the error in each of its columns."""
        scaled = rows / allowed
        kept = needed_rows(self._times_s, scaled)
        units = np.broadcast_to(allowed, rows.shape[1])
        return {"times": Rounded(self._times_s[kept], TICK_S), "rows": Rounded(scaled[kept], _STEP), "units": units}

    def _joints(self) -> dict[str, Any] | None:
        document, clip, names = self._document, self._clip, list(self._samples[0].values)
        if not names:
            return None
        values = [document.kinematics.index[name] for name in names]
        rows = np.array([[sample.values[name] for name in names] for sample in self._samples])
        taken = {*names, *(dof.name for dof in document.dofs.values() if dof.driven_by in names)}
        return {
            "values": values,
            "track": self._track(rows, self._allowed_values[values]),
            "sliders": [document.kinematics.index[name] for name in sorted(taken)],  # moving one ends the clip
            "solves": followers_of(document.linkage, clip.dofs, only_held=True) if isinstance(clip, KeyedClip) else [],
        }

    def _motions(self) -> Iterator[dict[str, Any]]:
        """Leaves that move alike share a track: of a quaternion, and the shift of their centre."""
        if all(sample.motion is None for sample in self._samples):
            return
        still = identities(len(self._is_drawn))
        motions = np.stack([(still if one.motion is None else one.motion)[:, :3] for one in self._samples], axis=1)
        for leaves in self._alike(motions, still[0, :3]):
            box, motion = box_around(self._document.assembly.boxes[leaves]), motions[leaves[0]]
            centre, allowed_mm = box.mean(axis=0), self._allowed_mm[leaves].min()
            shifts = motion @ np.append(centre, 1) - centre
            rows = np.hstack([continuous(quaternions(motion[..., :3])), shifts])
            allowed_turn = allowed_mm / max(np.linalg.norm(box[1] - box[0]), 1000 * allowed_mm)
            allowed = np.repeat([allowed_turn, allowed_mm], [4, 3])
            yield {"leaves": leaves, "centre": centre, "track": self._track(rows, allowed)}

    def _fades(self) -> Iterator[dict[str, Any]]:
        opacities = np.stack([self._opacities(sample) for sample in self._samples], axis=1)
        for leaves in self._alike(opacities, 1.0):
            yield {"leaves": leaves, "track": self._track(opacities[leaves[0], :, None], _OPACITY)}

    def _opacities(self, sample: Sample) -> Floats:
        opacities = np.ones(len(self._is_drawn)) if sample.opacity is None else sample.opacity
        return opacities if sample.visible is None else opacities * sample.visible

    def _alike(self, histories: Floats, untouched: ArrayLike) -> list[Ints]:
        """Return the sets of drawn leaves that have the same history, unless that leaves them untouched."""
        leaves = np.flatnonzero(self._is_drawn & (histories != untouched).reshape(len(histories), -1).any(axis=1))
        firsts: dict[bytes, int] = {}
        keys = np.array([firsts.setdefault(histories[leaf].tobytes(), leaf) for leaf in leaves.tolist()], int)
        return [leaves[members] for _, members in groups(keys)]

    def _staging(self) -> dict[str, Any] | None:
        if not (first := self._staged(self._samples[0])):
            return None
        rows = np.array([[value for value, _ in self._staged(sample).values()] for sample in self._samples])
        return {"names": list(first), "track": self._track(rows, np.array([allowed for _, allowed in first.values()]))}

    def _staged(self, sample: Sample) -> dict[str, tuple[float, float]]:
        """Return what a timeline keys of the camera and the explode amount, each with the error that is allowed."""
        shot = sample.shot or Shot()
        numbers = {
            "explode": (sample.explode, 1e-4),
            "azimuth": (shot.azimuth_deg, 0.01),
            "elevation": (shot.elevation_deg, 0.01),
            "zoom": (shot.half_height_mm and math.log(shot.half_height_mm), 1e-4),
        }
        for axis, at_mm in zip("xyz", shot.target or (), strict=False):
            numbers[axis] = at_mm, _OF_THE_MODEL[1] * self._size_mm
        return {name: (value, allowed) for name, (value, allowed) in numbers.items() if value is not None}

    def _tubes(self) -> Iterator[dict[str, Any]]:
        unsteady = np.zeros(len(self._is_drawn), bool)
        for leaf in sorted({leaf for sample in self._samples for leaf in sample.shapes if self._is_drawn[leaf]}):
            shapes = [sample.shapes.get(leaf) for sample in self._samples]
            first = next(shape for shape in shapes if shape)
            if any(shape.rest is not first.rest for shape in shapes if shape):
                unsteady[leaf] = True
                continue
            tube = self._tube(leaf, first.rest, [(shape or first.rest).positions for shape in shapes])
            if braid := first.braid:
                places = Rounded(braid.coordinates / (braid.pitch_mm, 1, 1), 2e-3)
                tube["braid"] = {"places": places, "kind": (braid.strands, braid.depth_mm)}
            yield tube
        text = "The rest path or the maxSegmentLength of {} changes in a clip, so the page does not bend it."
        self._resolved.warn_of(unsteady, text)

    def _tube(self, leaf: int, rest: Mesh, positions: Sequence[Floats]) -> dict[str, Any]:
        """Every shape is the mean one plus some of a few modes, which are their principal components."""
        allowed_mm, mean = self._allowed_bend_mm(leaf), np.mean(positions, axis=0, dtype=float)
        left = (np.array(positions) - mean.astype(np.float32)).reshape(len(positions), -1)
        modes, columns = [], []
        for weights in np.linalg.eigh(left @ left.T)[1].T[::-1]:
            peak = np.abs(weights).max()
            modes.append(peak * weights @ left)
            columns.append(weights / peak)
            left -= np.outer(columns[-1], modes[-1])
            if np.abs(left).max() <= allowed_mm:
                break
        allowed = allowed_mm / np.abs(modes).max(axis=1).clip(min=allowed_mm) / 2
        return mesh_data(rest) | {
            "leaf": leaf,
            "positions": Rounded(mean, allowed_mm / 32),  # finely, since the page takes its normals from them
            "modes": [Rounded(mode.reshape(-1, 3), allowed_mm / 32) for mode in modes],
            "track": self._track(np.transpose(columns), allowed),
        }

    def _allowed_bend_mm(self, leaf: int) -> float:
        return _OF_A_TUBE * float(self._leaf_mm[leaf])
