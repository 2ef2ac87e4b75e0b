"""Makes a document of an .xbf whose shapes have been read."""

from dataclasses import replace

import msgspec
import numpy as np

from ...base.issues import UserError, gravest_first
from ...base.wording import quote
from ...sidecar import Material, Sidecar
from ...sidecar.findings import ALL_CLIPS, ALL_KINEMATICS, Findings
from ..appearance import resolve_appearance
from ..assembly import Assembly
from ..document import Document
from .mechanism import Mechanism
from .pairs import BUILD_AGAIN, INVALID
from .stored import Extras, Label

_HEADER = {"schema": "cadgen.kinematics/2", "angle_unit": "deg", "length_unit": "mm"}


def with_extras(bare: Document, stored: object) -> Document:
    """Give a document that has only its shapes the materials and the mechanism that its file holds."""
    extras = msgspec.convert(stored, Extras)
    finishes = _finishes(extras, bare.assembly)
    document = replace(bare, sidecar=finishes, appearance=resolve_appearance(bare.assembly, finishes)[0])
    findings = Findings()
    with findings.entry(*ALL_KINEMATICS, *ALL_CLIPS, subject="The mechanism"):
        if extras.kinematics:
            mechanism = Mechanism(_checked(extras.kinematics), extras, bare.assembly, findings)
            linkage, clips = mechanism.linkage(), {clip.id: clip for clip in mechanism.sequences()}
            moving = {"kinematics": linkage.kinematics, "mech_linkage": linkage, "start": linkage.home}
            document = replace(document, clips=clips, **moving)
    return replace(document, issues=gravest_first([*bare.issues, *findings.issues]), lost=findings.lost)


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
