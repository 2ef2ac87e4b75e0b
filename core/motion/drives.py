"""A drive is one range of a sweep: `--drive NAME=FROM:TO`, as text or as Python values."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from ...base.issues import UserError
from ...base.quantities import SENSIBLE, is_number
from ...base.wording import quote


class Drive(NamedTuple):
    name: str
    start: float
    end: float

    def __str__(self) -> str:
        return f"{self.name}={_text(self.start)}:{_text(self.end)}"


# "crank=0:360", several of those, or {"crank": (0, 360)}
DriveRequest = str | Sequence[str | Drive] | Mapping[str, Sequence[float]]


def read_drives(request: DriveRequest | None) -> tuple[Drive, ...]:
    if isinstance(request, Mapping):
        drives = [_drive(name, ends, {name: ends}) for name, ends in request.items()]
    else:
        drives = [_parsed(one) for one in (request if isinstance(request, list | tuple) else [request] * bool(request))]
    if not drives:
        raise UserError("bad_argument", "Nothing is driven.", "Give a range, such as --drive crank=0:360.")
    names = [drive.name for drive in drives]
    if twice := next((name for index, name in enumerate(names) if name in names[:index]), None):
        raise UserError("duplicate_driver", f"{quote(twice)} is driven twice.", "Give each DOF one range.")
    if all(drive.start == drive.end for drive in drives):
        raise UserError("bad_argument", "Nothing would move: each FROM equals its TO.", "Give a range, such as 0:360.")
    return tuple(drives)


def _parsed(text: object) -> Drive:
    if isinstance(text, Drive):
        return _drive(text.name, text[1:], text)
    name, _, ends = str(text).rpartition("=")
    try:
        numbers = [float(end.replace("−", "-")) for end in ends.split(":")]
    except ValueError:
        numbers = [math.nan]
    return _drive(name.strip(), numbers, text)


def _drive(name: object, ends: Any, given: object) -> Drive:
    ends = list(ends) if isinstance(ends, Iterable) else []
    if not (name and isinstance(name, str) and len(ends) == 2 and all(is_number(end, SENSIBLE) for end in ends)):
        raise UserError("bad_argument", f"{quote(given)} is not NAME=FROM:TO.", "Write it like crank=0:360.")
    return Drive(name, float(ends[0]), float(ends[1]))


def _text(number: float) -> str:
    return repr(number).removesuffix(".0")
