"""A shard is a small STEP text that is cut from a file. The geometry worker makes its own result of each kind."""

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
    """A shard's entities are numbered in their order, so the file's own numbers leave no trace."""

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
    """A leaf of the tree is described here as its stand-in came out."""

    items: tuple[int, ...]  # the solids, surfaces and sets of curves that it is made of, by their places in the shard
    looks: list[Look]  # of each of those, if there are several


@dataclass(frozen=True, eq=False)
class TreeOutline:
    """The outline is read from the tree's shard."""

    roots: list[Instance]
    pieces: dict[Product, StandInLeaf]
    parts: dict[Product, Part]  # the other leaves, which have no shells and so were read as they are
    materials: dict[Product, FileMaterial]
    usages: list[tuple[Product, Instance]]  # the parent and the instance of each usage that was asked for
    unit: str


@dataclass(frozen=True, eq=False)
class LonePart:
    """A lone part is read from a shard of its own."""

    part: Part
    look: Look
    looks: list[Look]  # as in `StandInLeaf`
    has_turned_faces: bool


class Placements(NamedTuple):
    """A shard of usages gives a name and a matrix for each usage."""

    names: list[str]
    matrices: Floats
