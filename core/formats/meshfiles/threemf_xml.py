"""One model file of a 3MF archive is read as a stream into typed data, so that a large mesh builds no XML tree."""

from array import array
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from xml.parsers import expat

import numpy as np

from ...model.geometry import Floats
from .parts import NO_COLOR

_SCHEMAS = "http://schemas.microsoft.com/3dmanufacturing"
_CORE, _MATERIAL = f"{_SCHEMAS}/core/2015/02", f"{_SCHEMAS}/material/2015/02"
_PRODUCTION = f"{_SCHEMAS}/production/2015/06"
NO_GROUP = -1

Attributes = dict[str, str]


@dataclass(frozen=True, eq=False)
class Use:
    """A use of an object is a build item or a component."""

    file: str  # the model file that holds the object
    object: int
    transform: Floats  # (4, 4)


@dataclass(frozen=True, eq=False)
class Object:
    name: str
    group: int  # of colours; with `index`, what a triangle has unless it names its own
    index: int
    coordinates: array = field(default_factory=lambda: array("d"))  # x, y, z, x, …
    corners: array = field(default_factory=lambda: array("I"))
    painted: array = field(default_factory=lambda: array("q"))  # a triangle, a group, and an index for each corner
    components: list[Use] = field(default_factory=list)


class ModelFile:
    """Reading a damaged file raises `ExpatError`, `KeyError`, `ValueError` or `OverflowError`."""

    def __init__(self, name: str, chunks: Iterable[bytes]) -> None:
        self.unit = "millimeter"
        self.objects: dict[int, Object] = {}
        self.colors: dict[int, list[tuple[float, ...]]] = {}  # by group; textures and composites have no entry
        self.build: list[Use] = []
        self.lacking: list[str] = []  # the extensions that it requires and we do not read
        self._name, self._namespaces = name, {}
        self._object, self._group, self._layers = Object("", NO_GROUP, 0), [], []
        handlers: dict[str, Callable[[Attributes], object]] = {
            f"{_CORE} model": self._model,
            f"{_CORE} object": self._open_object,
            f"{_CORE} vertex": lambda at: self._object.coordinates.extend(map(float, (at["x"], at["y"], at["z"]))),
            f"{_CORE} triangle": self._triangle,
            f"{_CORE} component": lambda at: self._object.components.append(self._use(at)),
            f"{_CORE} item": lambda at: self.build.append(self._use(at)),
            f"{_CORE} basematerials": self._open_group,
            f"{_CORE} base": lambda at: self._group.append(_color(at.get("displaycolor", ""))),
            f"{_MATERIAL} colorgroup": self._open_group,
            f"{_MATERIAL} color": lambda at: self._group.append(_color(at["color"])),
            f"{_MATERIAL} multiproperties": self._open_group,
            f"{_MATERIAL} multi": self._layered,
        }
        parser = expat.ParserCreate(namespace_separator=" ")
        parser.StartDoctypeDeclHandler = _refuse_doctype
        parser.StartNamespaceDeclHandler = self._namespaces.setdefault
        parser.StartElementHandler = lambda tag, at: tag in handlers and handlers[tag](at)
        for chunk in chunks:
            parser.Parse(chunk)
        parser.Parse(b"", True)

    def color(self, group: int, index: int) -> tuple[float, ...]:
        colors = self.colors.get(group, ())
        return colors[index] if 0 <= index < len(colors) else NO_COLOR

    def _model(self, at: Attributes) -> None:
        self.unit = at.get("unit", self.unit)
        required = (self._namespaces.get(prefix, prefix) for prefix in at.get("requiredextensions", "").split())
        self.lacking = [name for name in required if name not in (_CORE, _MATERIAL, _PRODUCTION)]

    def _open_object(self, at: Attributes) -> None:
        name = " ".join(at.get("name", "").split())
        self._object = self.objects[int(at["id"])] = Object(
            name, int(at.get("pid", NO_GROUP)), int(at.get("pindex", 0))
        )

    def _triangle(self, at: Attributes) -> None:
        own = self._object
        if "p1" in at:
            indices = at["p1"], at.get("p2", at["p1"]), at.get("p3", at["p1"])
            own.painted.extend((len(own.corners) // 3, int(at.get("pid", own.group)), *map(int, indices)))
        own.corners.extend(map(int, (at["v1"], at["v2"], at["v3"])))

    def _use(self, at: Attributes) -> Use:
        transform = np.eye(4)
        if text := at.get("transform"):
            transform[:3] = np.array(text.split(), float).reshape(4, 3).T
        return Use(at.get(f"{_PRODUCTION} path", self._name), int(at["objectid"]), transform)

    def _open_group(self, at: Attributes) -> None:
        self._group = self.colors[int(at["id"])] = []
        self._layers = [int(group) for group in at.get("pids", "").split()]

    def _layered(self, at: Attributes) -> None:
        """Lay each layer's colour over those below it."""
        layers = map(self.color, self._layers, map(int, at["pindices"].split()))
        result, *above = [np.array(color) for color in layers if color is not NO_COLOR] or [np.array(NO_COLOR)]
        for color in above:
            result += color[3] * (np.append(color[:3], 1) - result)
        self._group.append(tuple(result.tolist()))


def _color(text: str) -> tuple[float, ...]:
    """Read `#RRGGBB` or `#RRGGBBAA`."""
    channels = bytes.fromhex(text.removeprefix("#"))
    return tuple(channel / 255 for channel in (*channels, 255)[:4]) if len(channels) in (3, 4) else NO_COLOR


def _refuse_doctype(*_: object) -> None:
    raise ValueError("3MF allows no DOCTYPE")
