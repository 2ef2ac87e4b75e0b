"""Each build item of a 3MF file is an occurrence, with its components below it.

lib3mf writes our 3MF files but does not read these: its time doubles with each level of shared components, it cannot
be cancelled, and it has no build for Linux on ARM.
"""

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import IO
from urllib.parse import unquote
from xml.etree import ElementTree
from xml.parsers.expat import ExpatError

import numpy as np

from ....base.issues import Issue, Place, UserError
from ....base.limits import MEGABYTE
from ....base.progress import READING, Progress
from ....base.wording import listing, quote
from ...model.assembly import Node, check_size
from ...model.geometry import Floats
from .imported import GET_AGAIN, Imported, assemble, check_reach, check_unpacked, nothing_to_show
from .parts import MeshPart, gather_colors, make_exact_part
from .slicer_names import SETTINGS_FILES, Names, names_in
from .threemf_xml import NO_GROUP, ModelFile, Object, Use

_UNITS_MM = {
    "micron": ("µm", 0.001),
    "millimeter": ("mm", 1.0),
    "centimeter": ("cm", 10.0),
    "inch": ("inch", 25.4),
    "foot": ("foot", 304.8),
    "meter": ("m", 1000.0),
}
_BYTES_A_TRIANGLE = 24
_SETTINGS_BYTES = 32 * MEGABYTE
# zipfile raises RuntimeError for an archive that is encrypted, or packed in a way that it does not know.
_UNREADABLE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ElementTree.ParseError, ExpatError)


def load_3mf(path: Path, progress: Progress) -> Imported:
    try:
        with zipfile.ZipFile(path) as archive, np.errstate(all="ignore"):
            check_unpacked(sum(member.file_size for member in archive.infolist()))
            build = _Build(archive, Place(path.name), progress)
    except KeyError as error:
        raise _damaged(f"the attribute {error} is missing") from None
    except (*_UNREADABLE, ValueError, OverflowError, LookupError) as error:
        raise _damaged(str(error)[:200].rstrip(".")) from None
    issues = tuple(dict.fromkeys(build.issues))
    if not build.parts:
        raise next((UserError.of(issue) for issue in issues if issue.code == "3mf.extension"), nothing_to_show())
    return Imported(assemble(build.nodes, path.stem, build.parts, np.array(build.placements), build.unit, issues))


class _Build:
    def __init__(self, archive: zipfile.ZipFile, place: Place, progress: Progress) -> None:
        self._archive, self._place, self._progress = archive, place, progress
        self._members = {_key(member.filename): member for member in archive.infolist()}
        self._files: dict[zipfile.ZipInfo, ModelFile] = {}
        self._part = cache(self._make_part)
        self._visits = self._triangles = 0
        self.nodes = [Node(-1, "", "")]
        self.parts: list[MeshPart] = []
        self.placements: list[Floats] = []
        self.issues: list[Issue] = []
        root = self._file(self._root_name())
        if root.unit not in _UNITS_MM:
            raise _damaged(f"{quote(root.unit)} is not one of its units")
        self.unit, self._mm = _UNITS_MM[root.unit]
        self._slicer_names = self._read_slicer_names()
        for item in root.build:
            self._add(item, np.eye(4), parent=0, above=())

    def _add(self, use: Use, outer: Floats, parent: int, above: tuple[str, ...]) -> None:
        """`above` has the ids of the objects that hold this one."""
        ids = (*above, str(use.object))
        self._visits += 1
        check_size(self._visits, len(ids))  # which also ends an object that holds itself
        file = self._file(use.file)
        if use.object not in file.objects:
            raise _damaged(f"it places the object {use.object}, which is not there")
        entry, placement = file.objects[use.object], outer @ use.transform
        index, leaves_before = len(self.nodes), len(self.parts)
        name = entry.name or self._slicer_names.get(ids, "")
        self.nodes.append(Node(parent, name, name))
        if entry.corners:
            self._triangles += len(entry.corners) // 3
            check_unpacked(self._triangles * _BYTES_A_TRIANGLE)
            self.parts.append(self._part(file, entry))
            placement[:3, 3] *= self._mm
            self.placements.append(placement)
        else:
            for component in entry.components:
                self._add(component, placement, index, ids)
        if len(self.parts) == leaves_before:
            del self.nodes[index:]

    def _make_part(self, file: ModelFile, entry: Object) -> MeshPart:
        self._progress.report("Finding edges")
        positions, triangles = np.reshape(entry.coordinates, (-1, 3)) * self._mm, np.reshape(entry.corners, (-1, 3))
        check_reach(positions)
        if triangles.max() >= len(positions):
            raise _damaged(f"a triangle uses the vertex {triangles.max():,}, which is not there")
        # A complex number holds a group and an index into it, so that one sort finds the distinct pairs.
        keys, painted = np.full(triangles.shape, entry.group + 1j * entry.index), np.reshape(entry.painted, (-1, 5))
        keys[painted[:, 0]] = painted[:, 1:2] + 1j * painted[:, 2:]
        distinct, of_corner = np.unique(keys, return_inverse=True)
        colors = np.array([file.color(int(key.real), int(key.imag)) for key in distinct.tolist()])
        if (np.isnan(colors[:, 0]) & (np.real(distinct) != NO_GROUP)).any():
            message = "Triangles with a texture, a composite material or a missing colour have the default colour."
            self.issues.append(Issue.note("3mf.colors", message, "Export it with plain colours.", self._place))
        return make_exact_part(positions, triangles, gather_colors(colors[of_corner.reshape(-1, 3)].mean(axis=1)))

    def _read_slicer_names(self) -> Names:
        """Settings that cannot be read cost only their names."""
        for member in filter(None, (self._members.get(_key(name)) for name in SETTINGS_FILES)):
            with suppress(*_UNREADABLE, ValueError, LookupError), self._archive.open(member) as stream:
                return names_in(ElementTree.fromstring(stream.read(_SETTINGS_BYTES)))
        return {}

    def _root_name(self) -> str:
        with self._archive.open(self._member("_rels/.rels")) as stream:
            for link in ElementTree.fromstring(stream.read(MEGABYTE)):
                if link.get("Type", "").endswith("/3dmodel"):
                    return link.attrib["Target"]
        raise _damaged("it names no model")

    def _file(self, name: str) -> ModelFile:
        member = self._member(name)
        if member not in self._files:
            with self._archive.open(member) as stream:
                file = self._files[member] = ModelFile(name, self._chunks(stream, member.file_size))
            if file.lacking:
                message = f"The file requires {listing(file.lacking, 3)}, which stepmotion does not read."
                self.issues.append(Issue.error("3mf.extension", message, "Export it as plain meshes.", self._place))
        return self._files[member]

    def _member(self, name: str) -> zipfile.ZipInfo:
        if _key(name) not in self._members:
            raise _damaged(f"its archive has no {quote(name)}")
        return self._members[_key(name)]

    def _chunks(self, stream: IO[bytes], size_bytes: int) -> Iterator[bytes]:
        while chunk := stream.read(MEGABYTE):
            self._progress.report(READING, stream.tell() // MEGABYTE, size_bytes // MEGABYTE)
            yield chunk


def _key(name: str) -> str:
    """The names in a package are URIs, and their case does not count."""
    return unquote(name).lstrip("/").casefold()


def _damaged(cause: str) -> UserError:
    return UserError("3mf.damaged", f"The file cannot be read as 3MF: {cause}.", GET_AGAIN)
