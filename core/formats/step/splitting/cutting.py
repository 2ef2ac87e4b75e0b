"""A file is cut into a shard for each part, and one for the tree, in which every shell is hollow.

The kernel builds each item of a representation, such as a solid, from that item and its units alone. So a part comes
out of its shard as it does out of the file. And it names, splits and places hollow items as it would the real ones.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ....model.geometry import Bools, Ints
from ..faults import Doubt
from .index import Edit, Index
from .shard import STAND_IN, Shard
from .usages import Usages

_SHELLED = ("MANIFOLD_SOLID_BREP", "BREP_WITH_VOIDS", "FACETED_BREP", "SHELL_BASED_SURFACE_MODEL")
_SHELLS = ("CLOSED_SHELL", "OPEN_SHELL")
_REPRESENTATIONS = (
    "SHAPE_REPRESENTATION",
    "ADVANCED_BREP_SHAPE_REPRESENTATION",
    "FACETED_BREP_SHAPE_REPRESENTATION",
    "MANIFOLD_SURFACE_SHAPE_REPRESENTATION",
)
_STYLES = ("STYLED_ITEM", "OVER_RIDING_STYLED_ITEM")
_LISTS = (
    "MECHANICAL_DESIGN_GEOMETRIC_PRESENTATION_REPRESENTATION",
    "DRAUGHTING_MODEL",
    "PRESENTATION_LAYER_ASSIGNMENT",
    "INVISIBILITY",
)
# These only point at a face, as a dimension does.
_POINTERS = ("SHAPE_REPRESENTATION", "GEOMETRIC_ITEM_SPECIFIC_USAGE", "ITEM_IDENTIFIED_REPRESENTATION_USAGE")
# Other files, triangles that belong to solids, and faces that are made of other faces.
_ENTANGLING = (
    "DOCUMENT_FILE",
    "PRODUCT_DEFINITION_WITH_ASSOCIATED_DOCUMENTS",
    "TESSELLATED_SOLID",
    "TESSELLATED_SHELL",
    "ORIENTED_FACE",
    "SUBFACE",
)
_MOST_REPEATED = 1.5  # the bytes of all the parts' shards, over the file's

Items = tuple[int, ...]


class TreeShard(NamedTuple):
    shard: Shard
    entities: Ints  # in the file's order, which is the shard's

    def places(self, entities: Ints | Items) -> list[int]:
        return np.searchsorted(self.entities, entities).tolist()


class Cutter:
    def __init__(self, index: Index) -> None:
        self._index, self._room = index, _MOST_REPEATED * index.size
        self.shelled = index.of_kind(*_SHELLED)
        if len(index.of_kind(*_ENTANGLING)) or not (len(self.shelled) and len(index.of_kind("PRODUCT_DEFINITION"))):
            raise Doubt("its parts do not stand alone")
        self._is_shelled, self._is_list = index.flags(self.shelled), index.flags(index.of_kind(*_LISTS))
        self._is_listed = index.flags(index.refs(np.flatnonzero(self._is_list)))
        self._find_faces()
        self._find_styles()
        self._find_representations()
        self.usages = Usages(index)

    @property
    def items(self) -> Ints:
        """These are all that a part's shard may be made of."""
        return np.flatnonzero(self._home >= 0)

    def likely_parts(self) -> Iterator[Items]:
        """Yield the items of each representation, which nearly always become one leaf. Only the tree can tell."""
        return map(self._items_of, np.unique(self._home[self.shelled]).tolist())

    def part(self, items: Items) -> Shard:
        index, home = self._index, int(self._home[items[0]])
        if (self._home[list(items)] != home).any():
            raise Doubt("a part is made of several representations")
        edits = {home: index.listing(home, items)}
        shaping = index.reach(np.array(items), edits)
        own = shaping if items == self._items_of(home) else shaping[1:]
        styles = np.unique(index.users(own[self._is_styled[own]]))
        styles = styles[self._is_style[styles]]
        listed = index.lists_of(np.r_[own[self._is_listed[own]], styles], self._is_list)
        listed |= index.lists_of(np.r_[styles, list(listed)], self._is_list)  # a layer may be invisible
        edits |= {entity: index.listing(entity, members) for entity, members in listed.items()}
        ordered = np.union1d(styles, list(listed)).astype(np.int32)  # of two styles, the file's order picks one
        entities = np.r_[shaping, ordered]
        rest = index.reach(styles, edits, known=entities)
        if self._is_shelled[rest].any():
            raise Doubt("a style joins two parts")
        shard = index.shard(np.r_[entities, rest], edits)
        self._room -= len(shard.template)
        if self._room < 0:
            raise Doubt("its parts have too much in common")
        return shard

    def tree(self) -> TreeShard:
        index, edits = self._index, self.usages.shortened_representations()
        for shell, face in zip(self._shells.tolist(), index.ref(self._shells, 0).tolist(), strict=True):
            edits[shell], edits[face] = index.listing(shell, [face]), Edit(STAND_IN, np.zeros(0, np.int32))
        is_left_out = self.usages.is_left_out | self._is_idle_in_tree()
        for entity in np.flatnonzero(self._is_list).tolist():
            members = index.members(entity)
            kept = members[~is_left_out[members]]
            edits[entity] = index.listing(entity, self._stand_in[kept if len(kept) else members[:1]])
        roots = np.flatnonzero((index.user_counts(np.arange(index.count)) == 0) & ~is_left_out)
        entities = np.sort(index.reach(roots, edits, self._stand_in))
        return TreeShard(index.shard(entities, edits, self._stand_in), entities)

    def _items_of(self, representation: int) -> Items:
        members = self._index.members(representation)
        return tuple(members[self._home[members] >= 0].tolist())

    def _find_faces(self) -> None:
        index = self._index
        shells = index.refs(self.shelled)
        is_turned = index.are(shells, "ORIENTED_CLOSED_SHELL", "ORIENTED_OPEN_SHELL")
        self._shells = shells = np.r_[shells[~is_turned], index.refs(shells[is_turned])]
        if not index.are(shells, *_SHELLS).all() or len(np.unique(shells)) < len(shells):
            raise Doubt("a shell is unusual, or is shared")
        faces = index.refs(shells)
        users = index.users(faces)
        others = users[~index.flags(shells)[users]]
        is_plain = index.are(faces, "ADVANCED_FACE", "FACE_SURFACE").all() and len(np.unique(faces)) == len(faces)
        if not (is_plain and index.are(others, *_STYLES, *_LISTS, *_POINTERS).all()):
            raise Doubt("a face is unusual, or is shared")
        self._is_face = index.flags(faces)
        self._stand_in = np.arange(index.count, dtype=np.int32)
        self._stand_in[faces] = np.repeat(index.ref(shells, 0), index.ref_counts(shells))

    def _find_styles(self) -> None:
        """The style of one instance is the tree's business, and so it must not rest on a face."""
        index = self._index
        plain, overriding = map(index.of_kind, _STYLES)
        styles, items = np.r_[plain, overriding], np.r_[index.ref(plain, -1), index.ref(overriding, -2)]
        of_instances = index.users(index.of_kind("PRESENTATION_STYLE_BY_CONTEXT"))
        of_instances = np.r_[of_instances, index.of_kind("CONTEXT_DEPENDENT_OVER_RIDING_STYLED_ITEM")]
        is_on_face = self._is_face | index.flags(styles[self._is_face[items]])
        if is_on_face[index.refs(of_instances)].any():
            raise Doubt("a face is coloured in one instance")
        self._is_style, self._is_styled = index.flags(styles) & ~index.flags(of_instances), index.flags(items)

    def _find_representations(self) -> None:
        """Give each item a home, which is the first representation that lists it."""
        index = self._index
        users = np.unique(index.users(self.shelled))
        self._home = np.full(index.count, -1, np.int32)
        if not index.are(users, *_REPRESENTATIONS, *_STYLES, *_LISTS, *_POINTERS, "REPRESENTATION").all():
            raise Doubt("a solid is used in an unusual way")
        for entity in users[index.are(users, *_REPRESENTATIONS)].tolist():
            members = index.members(entity)
            members = members[index.are(members, *_SHELLED, "GEOMETRIC_SET", "GEOMETRIC_CURVE_SET")]
            if len(homes := self._home[members][self._home[members] >= 0]):
                sharing = np.r_[homes, entity]
                if len(set(index.ref(sharing, -1).tolist())) > 1 or self._is_styled[sharing].any():
                    raise Doubt("two representations disagree about a solid")
            self._home[members[self._home[members] < 0]] = entity
        if (self._home[self.shelled] < 0).any():
            raise Doubt("a solid is in no representation")

    def _is_idle_in_tree(self) -> Bools:
        """Flag faces and their plain styles. An overriding style stays, since it applies another as well."""
        index, styles = self._index, self._index.of_kind("STYLED_ITEM")
        items = index.ref(styles, -1)
        return self._is_face | index.flags(styles[self._is_style[styles] & self._is_face[items]])
