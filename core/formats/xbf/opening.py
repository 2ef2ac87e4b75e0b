"""Makes a document of an .xbf whose shapes have been read."""

from pathlib import Path

import msgspec
import numpy as np

from ....base.issues import UserError, gravest_first
from ....base.wording import quote
from ....sidecar import Material, Sidecar
from ....sidecar.findings import ALL_CLIPS, ALL_KINEMATICS, Findings
from ...document import Document
from ...kinematics.dofs import Pose
from ...kinematics.tree import Tree
from ...model.appearance import resolve_appearance
from ...model.assembly import Assembly
from ...model.references import References
from ..step.shapes import Shapes
from .mechanism import Mechanism
from .pairs import BUILD_AGAIN, INVALID
from .stored import Extras, Label

_HEADER = {"schema": "cadgen.kinematics/2", "angle_unit": "deg", "length_unit": "mm"}


def xbf_document(path: Path, content_hash: str, assembly: Assembly, stored: object) -> Document:
    """`stored` is the file's `Extras`, as the cache keeps them."""
    extras, findings = msgspec.convert(stored, Extras, str_keys=True), Findings()
    linkage, clips = None, {}
    with findings.entry(*ALL_KINEMATICS, *ALL_CLIPS, subject="The mechanism"):
        if extras.kinematics:
            mechanism = Mechanism(_checked(extras.kinematics), extras, assembly, findings)
            linkage, clips = mechanism.linkage(), {clip.id: clip for clip in mechanism.sequences()}
    finishes, shapes = _finishes(extras, assembly), Shapes(path, content_hash, assembly)
    return Document(
        path=path,
        content_hash=content_hash,
        assembly=assembly,
        references=References(assembly),
        appearance=resolve_appearance(assembly, finishes)[0],
        kinematics=linkage.kinematics if linkage else Tree().kinematics(len(assembly.leaves)),
        clips=clips,
        issues=gravest_first([*assembly.issues, *findings.issues]),
        lost=findings.lost,
        close=shapes.close,
        shapes=shapes,
        sidecar=finishes,
        mech_linkage=linkage,
        start=linkage.home if linkage else Pose(),
    )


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
