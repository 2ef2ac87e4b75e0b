"""All that the checks know of a document's kinematics."""

from dataclasses import dataclass

from .....base.typed_json import Vec3
from ....assembly import Occurrence
from ....document import Document


@dataclass(frozen=True, slots=True)
class Link:
    name: str
    kind: str
    parent: Occurrence | None
    child: Occurrence
    origin: Vec3 | None
    direction: Vec3 | None


def links_of(document: Document) -> list[Link]:
    return [
        Link(
            j.mate.name,
            j.mate.kind,
            j.parent,
            j.child,
            j.mate.axis and j.mate.axis.origin,
            j.mate.axis and j.mate.axis.dir,
        )
        for j in document.kinematics.joints
    ]
