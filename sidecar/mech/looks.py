"""A mechanism file can give colours and finishes to parts."""

from collections.abc import Mapping
from typing import Annotated, Literal, NamedTuple

from msgspec import Meta

from .fields import Entry

OWN_COLOR = "own"  # keeps the model's colours, in place of a material's or a group's

FinishName = Literal["matte", "satin", "gloss", "metal", "polished", "clear"]


class Finish(NamedTuple):
    roughness: float
    metalness: float = 0.0
    clearcoat: float = 0.0
    opacity: float = 1.0


FINISHES: Mapping[FinishName, Finish] = {
    "matte": Finish(0.85),
    "satin": Finish(0.45),
    "gloss": Finish(0.3, clearcoat=1.0),
    "metal": Finish(0.38, metalness=1.0),
    "polished": Finish(0.16, metalness=1.0),
    "clear": Finish(0.08, opacity=0.35),
}


class LookEntry(Entry, frozen=True):
    """The colour or the finish of a part, a body or a group. It goes over that of its material."""

    part: str
    color: Annotated[str, Meta(pattern=r"^(#([0-9A-Fa-f]{3}){1,2}|own)$")] | None = None
    finish: FinishName | None = None
