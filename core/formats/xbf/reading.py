"""This module interprets what an .xbf holds besides its shapes."""

import msgspec
import numpy as np

from ....base.issues import UserError
from ....base.wording import quote
from ....sidecar import Material, Sidecar
from ....sidecar.findings import ALL_CLIPS, ALL_KINEMATICS, Findings
from ...clips.protocol import KeyedClip
from ...kinematics.graph import JointGraph
from ...model.assembly import Assembly
from .mechanism import MechanismReader
from .pairs import BUILD_AGAIN, INVALID
from .stored import Extras, Label

_HEADER = {"schema": "cadgen.kinematics/2", "angle_unit": "deg", "length_unit": "mm"}


def read_extras(assembly: Assembly, findings: Findings) -> tuple[JointGraph | None, list[KeyedClip], Sidecar]:
    """Return the file's joints if it has any, its sequences and its materials."""
    extras, graph, clips = msgspec.convert(assembly.extras, Extras, str_keys=True), None, []
    with findings.entry(*ALL_KINEMATICS, *ALL_CLIPS, subject="The mechanism"):
        if extras.kinematics:
            reader = MechanismReader(_checked(extras.kinematics), extras, assembly, findings)
            graph, clips = reader.graph(), list(reader.sequences())
    return graph, clips, _finishes(extras, assembly)


def _checked(header: Label) -> Label:
    for key, known in _HEADER.items():
        if header.values.get(key) != known:
            message = f"Its {key} is {quote(header.values.get(key))}, and only {quote(known)} is known."
            raise UserError("xbf.version", message, "cadgen 0.8.0 writes that one. A newer stepmotion may read this.")
    if 1 not in header.children:
        raise UserError(INVALID, "It is empty.", BUILD_AGAIN)
    return header.children[1]


def _finishes(extras: Extras, assembly: Assembly) -> Sidecar:
    """Put the materials as a sidecar would. A part's or a face's own colour stays in front of its material's."""
    ids: dict[Material, str] = {}
    assignments, is_plain = {}, np.isnan(assembly.colors[:, 0])
    for occurrence, material in zip(assembly.occurrences, extras.materials, strict=True):
        if material and occurrence.is_leaf:
            if not is_plain[occurrence.leaf_range.start]:
                material = msgspec.structs.replace(material, base_color=None)
            if material not in ids:
                ids[material] = f"{material.name} {len(ids) + 1}" if material.name in ids.values() else material.name
            assignments[occurrence.id] = ids[material]
    return Sidecar(materials={key: material for material, key in ids.items()}, assignments=assignments)
