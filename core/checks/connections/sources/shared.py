"""Every source says which bytes were checked, and refuses parameters that do not fit its model."""

from collections.abc import Collection, Iterable
from contextlib import suppress
from os.path import relpath
from pathlib import Path

from .....base import files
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


def digests_of(model: Path, paths: Iterable[Path]) -> dict[str, str]:
    """Return the SHA-256 of each file that is there."""
    return {_name_beside(model, path): digest for path in paths if (digest := files.sha256_if_readable(path))}


def _name_beside(model: Path, path: Path) -> str:
    with suppress(ValueError):  # on another drive
        return Path(relpath(path, model.parent)).as_posix()
    return str(path)
