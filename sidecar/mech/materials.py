"""The materials that a part can be given. This one table holds all that is known of each."""

from collections.abc import Mapping
from typing import NamedTuple


class Stock(NamedTuple):
    """A material that parts are made of. A sidecar's `Material` is only a look."""

    title: str
    density: float  # kg/m³, typical of the common grades, and solid throughout


MATERIALS: Mapping[str, Stock] = {
    "aluminium": Stock("Aluminium", 2700),
    "steel": Stock("Steel", 7850),
    "stainless": Stock("Stainless steel", 8000),
    "cast-iron": Stock("Cast iron", 7200),
    "brass": Stock("Brass", 8500),
    "copper": Stock("Copper", 8960),
    "titanium": Stock("Titanium", 4430),
    "pla": Stock("PLA", 1240),
    "petg": Stock("PETG", 1270),
    "abs": Stock("ABS", 1040),
    "nylon": Stock("Nylon", 1140),
    "acetal": Stock("Acetal (POM)", 1410),
    "acrylic": Stock("Acrylic", 1190),
    "polycarbonate": Stock("Polycarbonate", 1200),
    "carbon-fibre": Stock("Carbon fibre", 1550),
    "rubber": Stock("Rubber", 1100),
    "plywood": Stock("Plywood", 680),
    "glass": Stock("Glass", 2500),
}

_OTHER_SPELLINGS = {"aluminum": "aluminium", "carbon-fiber": "carbon-fibre", "pom": "acetal"}


def material_key(name: str) -> str | None:
    """Return the key in `MATERIALS` that a name means, in any case and by its title too."""
    text = _plain(name)
    by_title = (key for key, stock in MATERIALS.items() if _plain(stock.title) == text)
    return text if text in MATERIALS else _OTHER_SPELLINGS.get(text) or next(by_title, None)


def _plain(name: str) -> str:
    return "-".join(name.casefold().replace("_", " ").split())
