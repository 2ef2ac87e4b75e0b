"""A document's timelines are written as script clips, since a sidecar holds no others.

The script repeats the chain of joints, so parts stay on their axes. Its numbers are polynomials in time, which are the
timeline's own where that has them, and are fitted where only the solver knows.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.polynomial import polynomial

from ... import resources
from ...base.issues import Issue
from ...base.wording import listing, quote
from ...core.document import Document
from ...core.frames.exploding import Explosion
from ...core.frames.frame import make_frame
from ...core.kinematics.chain import GROUND
from ...core.model.geometry import Bools, Floats
from ...core.timelines.timeline import Timeline
from ...sidecar import Animation
from ..meshes.glb.space import continuous, quaternions

_DEGREE = 5
_SHARES = (1 - np.cos(np.pi * (np.arange(12) + 0.5) / 12)) / 2  # of a piece; none is at an end, where a value may jump
_TOLERANCE = 1e-4  # degrees or mm
_MOST_HALVINGS = 12
_DECIMALS = 7
_QUATERNION_SCALE = 100  # so that the tolerance means about as much as it does for an angle
_EXPORT_OF_CLIPS = re.compile(r"\bexport\s+(?=(const|let|var)\s+clips\b)|\bexport\s*\{\s*clips\s*,?\s*\}")


def script_with_timelines(document: Document) -> tuple[Animation | None, list[Issue]]:
    """Return the model's script with its timelines added, and what could not be carried over."""
    own = document.sidecar.animation
    timelines = [clip for clip in document.clips.values() if isinstance(clip, Timeline)]
    if not timelines:
        return own, []
    if own and not _EXPORT_OF_CLIPS.search(own.source):
        message = f"These timelines are left out: {listing(quote(one.id) for one in timelines)}."
        return own, [Issue.warning("portable.clip", message, "Begin the script's clips with `export const clips`.")]
    scripts = [_TimelineScript(document, timeline) for timeline in timelines]
    data = ",\n".join(json.dumps(script.content, separators=(",", ":")) for script in scripts)
    block = f"{{\nconst timelines = [\n{data}\n];\n{resources.read_text('js/timelines.js')}}}\n"
    # cadgen takes the keys that follow `export const clips = {` for all the clips there are, so the export comes last.
    source = f"{_EXPORT_OF_CLIPS.sub('', own.source) if own else 'const clips = {}'}\n;\n{block}export {{ clips }};\n"
    return Animation(source), [loss for script in scripts for loss in script.losses]


class _TimelineScript:
    def __init__(self, document: Document, timeline: Timeline) -> None:
        self._document, self._timeline, self._kinematics = document, timeline, document.kinematics
        self._explosion = Explosion(document.assembly) if timeline.staging.explodes else None
        self.losses: list[Issue] = []
        edges_s = np.unique(np.append(0, [key.time for key in timeline.entry.keys])).tolist()
        pieces = [piece for start_s, end_s in pairwise(edges_s) for piece in self._fit(start_s, end_s)]
        last = self._samples(np.array([timeline.duration]))
        pieces.append((timeline.duration, np.vstack([last, np.zeros((_DEGREE, last.shape[1]))])))
        columns = np.stack([terms for _, terms in pieces]).round(_DECIMALS).transpose(2, 0, 1) + 0.0
        self._tracks, self._track_of = np.unique(columns, axis=0, return_inverse=True)
        steps = list(self._steps())
        used = {track: number for number, track in enumerate(dict.fromkeys(t for one in steps for t in one["tracks"]))}
        self.content = {"id": timeline.id, "label": timeline.label, "duration": timeline.duration} | {
            "loop": timeline.loop,
            "times": [start_s for start_s, _ in pieces],
            "tracks": [[np.trim_zeros(terms, "b").tolist() for terms in self._tracks[track]] for track in used],
            "steps": [step | {"tracks": [used[track] for track in step["tracks"]]} for step in steps],
        }
        if timeline.staging.has_camera:
            self._lose(f"The camera keys of {quote(timeline.id)} are left out: a script cannot move the camera.")

    def _samples(self, times_s: Floats) -> Floats:
        """A row has each element's angle, quaternion and shift, and then each leaf's shift and opacity."""
        kinematics, start, rows = self._kinematics, self._document.start, []
        origins, local = kinematics.chain.origins[:-1], []
        angles = [one.first_value if one.kind == "turn" else 0 for one in kinematics.elements]
        for sample in map(self._timeline.sample, times_s.tolist()):
            values, frame = kinematics.effective({**start, **sample.values}), make_frame(kinematics, start, sample)
            motions = kinematics.motions(values)
            local.append(np.linalg.solve(motions[kinematics.chain.carriers[:-1]], motions[:-1]))
            apart = self._explosion.as_keyed(frame) if self._explosion else frame
            rows.append(
                (np.append(values, 0)[angles], np.column_stack([(apart.delta - frame.delta)[:, :3, 3], frame.opacity]))
            )
        turns, shifts = np.array(local)[..., :3, :3], np.array(local)[..., :3, 3]
        shifts = shifts + np.einsum("seij,ej->sei", turns, origins) - origins
        spins = _QUATERNION_SCALE * continuous(quaternions(turns))
        spins[:, [one.kind == "turn" for one in kinematics.elements]] = 0  # its angle says it better
        of_elements = np.concatenate([np.array([angle for angle, _ in rows])[..., None], spins, shifts], axis=2)
        return np.hstack([of_elements.reshape(len(rows), -1), [of_leaves.ravel() for _, of_leaves in rows]])

    def _fit(self, start_s: float, end_s: float, halvings: int = 0) -> Iterator[tuple[float, Floats]]:
        """Yield each piece's start and its terms, in powers of the share of the piece."""
        samples = self._samples(start_s + _SHARES * (end_s - start_s))
        terms = polynomial.polyfit(_SHARES, samples, _DEGREE)
        if halvings == _MOST_HALVINGS or np.abs(polynomial.polyval(_SHARES, terms).T - samples).max() < _TOLERANCE:
            yield start_s, terms
        else:
            for ends_s in pairwise((start_s, (start_s + end_s) / 2, end_s)):
                yield from self._fit(*ends_s, halvings + 1)

    def _steps(self) -> Iterator[dict[str, Any]]:
        """Work from the tips inwards, so that every axis is where it was written."""
        kinematics = self._kinematics
        of_elements, of_leaves = np.split(self._track_of.ravel(), [8 * len(kinematics.elements)])
        carried = (
            kinematics.element_of_body[kinematics.graph.body_of_leaf] == np.arange(len(kinematics.elements))[:, None]
        )
        for index, element in reversed(list(enumerate(kinematics.elements))):
            angle, *spin, x, y, z = of_elements[8 * index : 8 * index + 8].tolist()
            origin = element.origin.tolist()
            if element.kind == "turn":
                axis = (element.sign * element.direction).tolist()
                yield from self._step("turn", carried[index], [angle], axis=axis, origin=origin)
            elif self._tracks[spin[:3]].any():
                yield from self._step("quaternion", carried[index], spin, origin=origin)
            yield from self._step("shift", carried[index], [x, y, z])
            if element.carrier != GROUND:
                carried[element.carrier] |= carried[index]
        for kind, columns in (("shift", slice(0, 3)), ("fade", slice(3, 4))):
            tracks = of_leaves.reshape(-1, 4)[:, columns]
            for alike in np.unique(tracks, axis=0):
                yield from self._step(kind, (tracks == alike).all(axis=1), alike.tolist())

    def _step(self, kind: str, leaves: Bools, tracks: list[int], **more: Any) -> Iterator[dict[str, Any]]:
        """Yield the step, unless it does nothing."""
        terms = self._tracks[tracks]
        if not (leaves.any() and (terms[..., 1:].any() or (terms[..., 0] != (kind == "fade")).any())):
            return
        flags = defaultdict(list)
        for leaf, is_taken in zip(self._document.leaves, leaves.tolist(), strict=True):
            flags[leaf.whole].append(is_taken)
        for part in (part for part, own in flags.items() if any(own) and not all(own)):
            self._lose(f"In {quote(self._timeline.id)}, the bodies of {part.name} keep together, as a script's must.")
        if parts := [part.id for part, own in flags.items() if all(own)]:
            yield {"kind": kind, "parts": parts, "tracks": tracks, **more}

    def _lose(self, message: str) -> None:
        if (loss := Issue.warning("portable.clip", message)) not in self.losses:
            self.losses.append(loss)
