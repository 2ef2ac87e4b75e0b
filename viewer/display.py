"""A display says how a model is drawn: a preset, with groups of settings merged over it. The JSON form is cadgen's."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, get_args

import msgspec
from msgspec import Meta, Struct, field

from ..base import typed_json
from ..base.issues import Place
from ..base.typed_json import Fraction, Vec3

Color = Annotated[str, Meta(pattern=r"^#([0-9A-Fa-f]{3}){1,2}\Z")]
Mode = Literal["solid", "render", "xray", "hidden-line", "wireframe", "grid"]
ColorMode = Literal["original", "single", "by-part", "by-link"]
Theme = Literal["light", "dark"]
MODES: tuple[Mode, ...] = get_args(Mode)


def mode_title(mode: Mode) -> str:
    return {"xray": "X-Ray", "grid": "Solid on a Grid"}.get(mode, mode.replace("-", " ").title())


class Group(Struct, frozen=True, rename="camel"):
    enabled: bool = False


class Lens(Group, frozen=True):
    projection: Literal["orthographic", "perspective"] = "orthographic"
    focal_length: Annotated[float, Meta(ge=20, le=200)] = 50.0


class Surfaces(Group, frozen=True):
    style: Literal["shaded", "flat", "hidden", "off"] = "shaded"
    color_mode: ColorMode = "original"
    color: Color = "#b6c4ce"
    colors: Annotated[tuple[Color, ...], Meta(min_length=1, max_length=50)] = (
        *("#5b9bd5", "#ed9a4a", "#6dbb73", "#d9655f", "#a283c9"),
        *("#4fb8b8", "#e3c655", "#d985b5", "#a9835f", "#9aa5b1"),
    )
    opacity: Fraction = 1.0


class Edges(Group, frozen=True):
    visibility: Literal["visible", "all"] = "visible"
    color: Color | None = None  # None suits each part and the backdrop


class BackgroundGroup(Group, frozen=True):
    color: Color | None = None
    opacity: Fraction = 1.0


class ClipOffsets(Struct, frozen=True):
    x: Fraction | None = None
    y: Fraction | None = None
    z: Fraction | None = None


class Clipping(Group, frozen=True):
    axis: Literal["x", "y", "z"] = "x"
    offset: Fraction | None = None
    offsets: ClipOffsets = field(default_factory=ClipOffsets)
    invert: bool = False
    normal: Vec3 | None = None  # in place of `axis`; it points to the side that is cut away
    point: Vec3 | None = None  # on the plane, in place of `offset`


class Exploded(Group, frozen=True):
    amount: Fraction = 0.5
    bodies: bool = False  # the solids of one part come apart too
    depth: Annotated[int, Meta(ge=1)] | None = None  # how many levels of the tree do; None is all


class Lighting(Group, frozen=True):
    quality: Literal["preview", "final"] = "final"
    exposure: Annotated[float, Meta(ge=-5, le=5)] = 0.0
    rotation: Annotated[float, Meta(ge=-180, le=180)] = 0.0
    size: Annotated[float, Meta(ge=0.25, le=3)] = 1.0
    fill: Fraction = 0.25


class Floor(Group, frozen=True):
    placement: Literal["origin", "lowest"] = "lowest"
    finish: Literal["matte", "glossy"] = "matte"
    color: Color | None = None
    opacity: Fraction = 0.6


class Axes(Group, frozen=True):
    color: Color | None = None
    opacity: Fraction = 0.8


class Grid(Group, frozen=True):
    color: Color | None = None
    opacity: Fraction = 0.3
    density: Annotated[float, Meta(ge=0.25, le=4)] = 1.0


class Display(Struct, frozen=True):
    mode: Mode = "solid"
    appearance: Theme = "light"
    camera: Lens = field(default_factory=Lens)
    surfaces: Surfaces = field(default_factory=Surfaces)
    edges: Edges = field(default_factory=Edges)
    background: BackgroundGroup = field(default_factory=BackgroundGroup)
    gradient: Group = field(default_factory=Group)  # the window's backdrop, where there is no `background`
    clip: Clipping = field(default_factory=Clipping)
    exploded: Exploded = field(default_factory=Exploded)
    lighting: Lighting = field(default_factory=Lighting)
    floor: Floor = field(default_factory=Floor)
    grid: Grid = field(default_factory=Grid)
    axes: Axes = field(default_factory=Axes)

    @property
    def focal_length_mm(self) -> float | None:
        return self.camera.focal_length if self.camera.projection == "perspective" else None

    @property
    def backdrop(self) -> str:
        plain, studio = ("#333333", "#121315") if self.appearance == "dark" else ("#f0f4f9", "#ffffff")
        return (self.background.color or studio) if self.background.enabled else plain


def has_ground(display: Display) -> bool:
    return display.floor.enabled or display.grid.enabled or display.axes.enabled


_PRESETS: dict[Mode, dict[str, dict[str, Any]]] = {
    "solid": {"edges": {}},
    "render": {"camera": {"projection": "perspective"}, "background": {}, "lighting": {}, "floor": {}},
    "xray": {"surfaces": {"opacity": 0.22}, "edges": {"visibility": "all"}},
    "hidden-line": {"surfaces": {"style": "hidden"}, "edges": {}},
    "wireframe": {"surfaces": {"style": "off"}, "edges": {"visibility": "all"}},
    "grid": {"edges": {}, "grid": {"density": 2}, "axes": {}},
}


def read_display(request: str | Mapping[str, Any] = "solid") -> Display:
    """Resolve a preset's name, or a display object. A group that is present is on unless it says otherwise."""
    given: dict[str, Any] = {"mode": request.strip().lower()} if isinstance(request, str) else dict(request)
    given = {key: value for key, value in given.items() if not key.startswith("_")}
    mode = typed_json.convert_closed(given, Display, "display.invalid", Place(key="display")).mode
    merged: dict[str, Any] = {key: value for key, value in given.items() if isinstance(value, str)}
    for key in (_PRESETS[mode].keys() | given.keys()) - merged.keys():
        group = {"enabled": True, **_PRESETS[mode].get(key, {}), **given.get(key, {})}
        merged[key] = group if group["enabled"] else {}
    return msgspec.convert(merged, Display)
