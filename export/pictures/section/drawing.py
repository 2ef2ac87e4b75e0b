"""A drawing says what a section shows and in which inks, whether it becomes a PNG or an SVG."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ....core.frames.slicing import Cut, Plane, box_of, cut_frame
from ....core.model.appearance import is_dark, parse_color
from ....core.model.geometry import Floats
from ....viewer.paint import mix_paint
from ..job import Section
from ..plan import Picture, PicturePlan
from ..resolving import ResolvedJob
from .hatching import Hatch, choose_hatches

OUTLINE_WIDTH, THIN_WIDTH = 1 / 600, 1 / 1200  # of the drawing's size; two to one, as on paper

_AXES = {"XY": (0, 1, 2), "XZ": (0, 2, 1), "YZ": (1, 2, 0)}  # right, up, and the one that is cut
_DARK_INK, _LIGHT_INK = "#1A222B", "#E4E9EF"
_EMPTY_BOX = np.array([[-50.0, -50.0], [50.0, 50.0]])
_FAINTEST = 0.22  # a ghost's thin lines need more than its surfaces do in a view


@dataclass(frozen=True, eq=False)
class PartCut:
    """A part cut is what a section shows of one part. Colours are sRGB."""

    leaf: int
    id: str
    name: str
    cut: Cut
    hatch: Hatch
    fill: Floats
    hatch_color: Floats
    opacity: float


@dataclass(frozen=True, eq=False)
class Drawing:
    section: Section
    plane: Plane
    pieces: list[PartCut]  # each is drawn over those before it
    leaf_fills: Floats  # (n, 3) for every leaf, cut or not
    ink: Floats
    backdrop: str
    backdrop_opacity: float
    padding: float
    size_px: tuple[int, int]
    caption: str

    @property
    def cut_axis(self) -> int:
        return _AXES[self.section.plane][2]

    @property
    def position(self) -> str:
        return _position(self.section)

    @cached_property
    def box(self) -> Floats:
        """This (2, 2) box is around all the cuts, in mm."""
        return box_of(piece.cut for piece in self.pieces) if self.pieces else _EMPTY_BOX


def draft(resolved: ResolvedJob, plan: PicturePlan, picture: Picture) -> Drawing:
    document, display, options = resolved.document, plan.display, plan.job.output
    section = plan.job.section or Section()
    right, up, across = np.eye(3)[list(_AXES[section.plane])]
    plane = Plane(section.offset * across, right, up)

    paint = mix_paint(document.appearance, display, resolved.marks, resolved.frame.opacity)
    own_rows = document.appearance.first_row[:-1]
    opacity = paint.inks[own_rows, 3]
    dark = is_dark(display.backdrop)
    ink = np.array(parse_color(display.edges.color or (_LIGHT_INK if dark else _DARK_INK)))
    fills, hatch_colors = _tints(paint.colors[:, :3], dark)

    cuts = cut_frame(document.assembly, resolved.frame, plane, resolved.shown & (opacity > 0))
    # Where parts overlap, a solid one covers a faint one, one that is cut covers one that is touched, small covers big.
    order = sorted(cuts, key=lambda leaf: (opacity[leaf], not cuts[leaf].in_front, -cuts[leaf].area_mm2))
    pieces = []
    for leaf, hatch in zip(order, choose_hatches([cuts[leaf] for leaf in order]), strict=True):
        part, row = document.leaves[leaf], own_rows[leaf] + cuts[leaf].slot
        shown = max(float(opacity[leaf]), _FAINTEST)
        pieces.append(PartCut(leaf, part.id, part.name, cuts[leaf], hatch, fills[row], hatch_colors[row], shown))

    names_the_camera = picture.caption == picture.framing.name.upper()  # which a section does not have
    return Drawing(
        section=section,
        plane=plane,
        pieces=pieces,
        leaf_fills=fills[own_rows],
        ink=ink,
        backdrop=display.backdrop,
        backdrop_opacity=0.0 if options.transparent else display.background.opacity,
        padding=options.padding,
        size_px=picture.size_px,
        caption=f"SECTION {section.plane}, {_position(section)}" if names_the_camera else picture.caption,
    )


def _position(section: Section) -> str:
    return f"{'XYZ'[_AXES[section.plane][2]]} = {section.offset + 0.0:.8g} mm"


def _tints(colors: Floats, dark: bool) -> tuple[Floats, Floats]:
    """Return a wash and a line colour for each part's colour, far enough apart for black and white parts too."""
    if dark:
        return 0.14 + 0.26 * colors, 0.42 + 0.5 * colors
    return 0.66 + 0.34 * colors, 0.05 + 0.55 * colors
