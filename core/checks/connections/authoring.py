"""This module writes the contract for two points that a user has picked."""

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ....base import files
from ...clips.protocol import Clip
from ...document import Document
from ...formats.gltf import space
from ...formats.gltf.playing import NodeBinding
from ...model.assembly import Occurrence
from ...model.geometry import Floats, apply
from ...motion.playing import SweepClip
from .mates import SEGMENTS
from .reading import read_contract
from .running import run_checks
from .sources.glb import NodeNames, binding_of

Pick = tuple[Occurrence, Sequence[float] | Floats]  # a part, and a world point of it as written, in mm

_NUMBERS = re.compile(r"\[\n[-+0-9.e,\s]+\]")


def make_contract(
    document: Document,
    a: Pick,
    b: Pick,
    clip: Clip,
    tolerance_mm: float,
    *,
    pose: Mapping[str, float] | None = None,
    keep_distance: bool = False,
    continuous: bool = False,
) -> dict[str, Any]:
    """Return a short-form contract over the whole clip.

    With `keep_distance` the points must stay as far apart as they are when the clip starts, instead of together.
    """
    contract = _motion(document, clip, pose)
    # Joints move parts, and not a GLB's nodes.
    nodes = None if contract.keys() & {"drive", "kinematics"} else binding_of(document)
    contract |= {"a": _spot(document, nodes, a), "b": _spot(document, nodes, b)}
    contract |= {"interval_s": [0, clip.duration], "segments": SEGMENTS, "max_gap_mm": tolerance_mm}
    if keep_distance:
        start = contract | {"schedule": "explicit", "times_s": [0]}
        if seen := run_checks(document, start).checks[0].finding.evidence:
            contract["length_mm"] = round(seen.gap_mm, 9)
    if continuous:
        contract["claim"] = "continuous"
    read_contract(contract)
    return contract


def save_contract(contract: Mapping[str, Any], path: files.PathLike) -> None:
    """Write it atomically, unless it is unsound."""
    read_contract(contract)
    text = json.dumps(contract, indent=2, ensure_ascii=False)
    text = _NUMBERS.sub(lambda numbers: json.dumps(json.loads(numbers[0])), text)
    files.write_bytes(files.absolute(path), f"{text}\n".encode())


def _motion(document: Document, clip: Clip, pose: Mapping[str, float] | None) -> dict[str, Any]:
    if isinstance(clip, SweepClip):
        keys = {"drive": {one.name: [one.start, one.end] for one in clip.drives}, "duration_s": clip.duration}
    else:
        keys = {"animation" if binding_of(document) else "clip": clip.id}
    if pose is None or {name: value for name, value in pose.items() if value} == dict(document.start):
        return keys
    # A mechanism's branch is named by all its values, zeros too.
    names = [name for name in document.dofs if pose.get(name) or not document.has_only_sidecar]
    return keys | {"kinematics": {name: pose.get(name, 0.0) for name in names}}


def _spot(document: Document, binding: NodeBinding | None, pick: Pick) -> dict[str, Any]:
    part, point_mm = pick
    if binding:
        leaf = part.leaf_range.start
        local_m = space.to_file(apply(np.linalg.inv(binding.placements[leaf]), point_mm))
        return {
            "path": NodeNames(binding.hierarchy).spelling(int(binding.node_of[leaf])),
            "local_point": _tidy(local_m, 12),
        }
    return {"path": document.references.stored_spelling(part), "point": _tidy(point_mm, 9)}


def _tidy(point: Sequence[float] | Floats, decimals: int) -> list[float]:
    return (np.array(point, float).round(decimals) + 0.0).tolist()
