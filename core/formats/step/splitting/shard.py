"""A small STEP text that is cut from a file, and what the geometry worker makes of each kind of it."""

import hashlib
from dataclasses import dataclass
from typing import NamedTuple

from ....model.assembly import FileMaterial
from ....model.geometry import Floats, Ints
from ..outline import Instance, Look, Product
from ..parts import Part

MARK = b"\x01"  # stands for an entity's number, with its #
FIRST_NUMBER = 20  # those below are for the entities that a shard adds

# A part's shard begins with its representation. This makes a product of that.
PRODUCT = b"""
#1=APPLICATION_CONTEXT('');#2=PRODUCT_CONTEXT('',#1,'');#3=PRODUCT('part','part','',(#2));
#4=PRODUCT_DEFINITION_FORMATION('','',#3);#5=PRODUCT_DEFINITION_CONTEXT('part definition',#1,'design');
#6=PRODUCT_DEFINITION('','',#4,#5);#7=PRODUCT_DEFINITION_SHAPE('','',#6);#8=SHAPE_DEFINITION_REPRESENTATION(#7,#20);
"""
# In the tree's shard, every shell has only this face, a sphere.
STAND_IN = MARK + b"=ADVANCED_FACE('',(#8),#3,.T.);"
SPHERE = b"""
#1=CARTESIAN_POINT('',(0.,0.,0.));#2=AXIS2_PLACEMENT_3D('',#1,$,$);#3=SPHERICAL_SURFACE('',#2,1.);
#5=CARTESIAN_POINT('',(0.,0.,1.));#6=VERTEX_POINT('',#5);#7=VERTEX_LOOP('',#6);#8=FACE_BOUND('',#7,.T.);
"""


@dataclass(frozen=True, eq=False)
class Shard:
    """Its entities are numbered in their order, so the file's own numbers leave no trace."""

    header: bytes
    template: bytearray
    numbers: Ints  # one for each mark

    def digest(self) -> str:
        """All that the kernel will read goes into it, but for the header, which has the date of the export."""
        digest = hashlib.sha256(self.template)
        digest.update(self.numbers.data)
        return digest.hexdigest()

    def text(self, added: bytes = b"") -> bytes:
        entities = self.template.replace(b"%", b"%%").replace(MARK, b"#%d") % tuple(self.numbers.tolist())
        return b"%s\n%s%s\nENDSEC;\nEND-ISO-10303-21;\n" % (self.header, entities, added)


class StandInLeaf(NamedTuple):
    """A leaf of the tree, as its stand-in came out."""

    items: tuple[int, ...]  # the solids, surfaces and sets of curves that it is made of, by their places in the shard
    looks: list[Look]  # of each of those, if there are several


@dataclass(frozen=True, eq=False)
class TreeOutline:
    """What the tree's shard gives."""

    roots: list[Instance]
    pieces: dict[Product, StandInLeaf]
    parts: dict[Product, Part]  # the other leaves, which have no shells and so were read as they are
    materials: dict[Product, FileMaterial]
    usages: list[tuple[Product, Instance]]  # the parent and the instance of each usage that was asked for
    unit: str


@dataclass(frozen=True, eq=False)
class LonePart:
    """What a part's shard gives."""

    part: Part
    look: Look
    looks: list[Look]  # as in `StandInLeaf`
    has_turned_faces: bool


class Placements(NamedTuple):
    """What a shard of usages gives, for each of them."""

    names: list[str]
    matrices: Floats
