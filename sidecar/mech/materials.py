"""This one table holds all that is known of each material that a part can be given."""

from collections.abc import Mapping
from typing import NamedTuple

from .looks import FinishName


class Stock(NamedTuple):
    """A material that parts are made of. A sidecar's `Material` is only a look."""

    title: str
    density: float  # kg/m³, typical of the common grades, and solid throughout
    finish: FinishName
    color: str | None = None  # None for what is made in any colour, which keeps the model's


MATERIALS: Mapping[str, Stock] = {
    "aluminium": Stock("Aluminium", 2700, "metal", "#E4E7EB"),
    "steel": Stock("Steel", 7850, "metal", "#AEB3BA"),
    "stainless": Stock("Stainless steel", 8000, "polished", "#D0D1D2"),
    "cast-iron": Stock("Cast iron", 7200, "matte", "#55585C"),
    "brass": Stock("Brass", 8500, "metal", "#E6C36E"),
    "copper": Stock("Copper", 8960, "metal", "#E59C78"),
    "titanium": Stock("Titanium", 4430, "metal", "#B5AEA6"),
    "pla": Stock("PLA", 1240, "satin"),
    "petg": Stock("PETG", 1270, "gloss"),
    "abs": Stock("ABS", 1040, "satin"),
    "nylon": Stock("Nylon", 1140, "matte"),
    "acetal": Stock("Acetal (POM)", 1410, "satin"),
    "acrylic": Stock("Acrylic", 1190, "clear"),
    "polycarbonate": Stock("Polycarbonate", 1200, "clear"),
    "carbon-fibre": Stock("Carbon fibre", 1550, "gloss", "#26282B"),
    "rubber": Stock("Rubber", 1100, "matte", "#2B2B2D"),
    "plywood": Stock("Plywood", 680, "matte", "#D6B583"),
    "glass": Stock("Glass", 2500, "clear", "#CFE6E4"),
}

_OTHER_SPELLINGS = {"aluminum": "aluminium", "carbon-fiber": "carbon-fibre", "pom": "acetal"}


def material_key(name: str) -> str | None:
    """Return the key in `MATERIALS` that a name means, in any case and by its title too."""
    text = _plain(name)
    by_title = (key for key, stock in MATERIALS.items() if _plain(stock.title) == text)
    return text if text in MATERIALS else _OTHER_SPELLINGS.get(text) or next(by_title, None)


def _plain(name: str) -> str:
    return "-".join(name.casefold().replace("_", " ").split())
