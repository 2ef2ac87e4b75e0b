"""All that an .xbf holds besides shapes is copied as it stands, to be interpreted outside the geometry worker."""

from msgspec import Struct

from ....sidecar import Material

MOTIONS = ("actual_rotation", "actual_translation", "roll", "pitch", "yaw")
KEYS = (
    *("schema", "angle_unit", "length_unit", "entity", "transform_item_1", "transform_item_2"),
    *("t_parameter", "interpolation", "CouplingRatios", "pitch"),
    *(f"{end}_limit_{motion}" for end in ("lower", "upper") for motion in MOTIONS),
)


class Label(Struct, omit_defaults=True):
    entry: str  # such as 0:1:100:1
    name: str = ""
    values: dict[str, str | float | list[float]] = {}
    refs: list[str] = []  # the entries of other labels
    reals: list[float] = []
    integers: list[int] = []
    item: str = ""  # the path of an occurrence
    children: dict[int, "Label"] = {}  # by tag

    def under(self, tag: int) -> list["Label"]:
        """Return the children of a child, which may be absent."""
        return list(self.children[tag].children.values()) if tag in self.children else []


class Extras(Struct):
    kinematics: Label | None
    paths: list[str]  # of each occurrence, depth first
    placements: list[list[float]]  # likewise, in the world; 16 numbers each
    materials: list[Material | None]  # likewise
