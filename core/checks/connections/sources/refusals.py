"""Parameters that are sound in themselves, but do not fit the model."""

from collections.abc import Collection, Iterable

from .....base.issues import Place, UserError
from .....base.typed_json import Vec3, inside
from .....base.wording import count, listing
from ..contract import INVALID, Parameters, Spot


def refuse_keys(parameters: Parameters, keys: Iterable[str], model: str, place: Place) -> None:
    for key in keys:
        if getattr(parameters, key) is not None:
            raise UserError(INVALID, f"{key!r} means nothing on {model}.", "Remove it.", inside(place, key))


def local_point_of(spot: Spot, unit: str, place: Place) -> Vec3:
    if spot.local_point is None:
        raise UserError(INVALID, "'point' is only for STEP files.", f"Give 'local_point', in {unit}.", place)
    return spot.local_point


def only_clip(names: Collection[str], key: str, if_none: str, place: Place) -> str:
    if not names:
        raise UserError("clip.unknown", f"The model has no {key}s.", if_none, place)
    if len(names) > 1:
        message = f"The model has {count(len(names), key)}, and the check names none."
        raise UserError("clip.unknown", message, f"Set {key!r} to one of: {listing(names)}.", place)
    return next(iter(names))
