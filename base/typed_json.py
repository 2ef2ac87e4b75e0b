"""JSON that people type is parsed with the line of any slip, then converted to types with the path of any fault."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import cache
from itertools import chain
from typing import Annotated, Any, TypeVar, cast

import msgspec
import msgspec.inspect
from msgspec import Meta

from . import files, limits
from .issues import Issue, Place, UserError
from .json_slips import syntax_error
from .quantities import SENSIBLE
from .wording import quote, suggest

T = TypeVar("T")

Finite = Annotated[float, Meta(ge=-SENSIBLE, le=SENSIBLE)]
Positive = Annotated[float, Meta(gt=0, le=SENSIBLE)]
NonNegative = Annotated[float, Meta(ge=0, le=SENSIBLE)]
Fraction = Annotated[float, Meta(ge=0, le=1)]
Vec3 = tuple[Finite, Finite, Finite]

_LONE_SURROGATE = re.compile("[\ud800-\udfff]")


def read(path: files.PathLike, on_repeated_key: Callable[[Issue], object] | None = None) -> Any:
    path = files.absolute(path)
    return parse(files.read_bytes(path, limits.JSON_BYTES), Place(path.name), on_repeated_key)


_type_info = cache(msgspec.inspect.type_info)  # it takes milliseconds


def parse(text: bytes | str, place: Place, on_repeated_key: Callable[[Issue], object] | None = None) -> Any:
    """Parse JSON in any UTF encoding. A key given twice is an error unless `on_repeated_key` takes it."""

    def as_object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        result = dict(pairs)
        if len(result) < len(pairs):
            key = Counter(key for key, _ in pairs).most_common(1)[0][0]
            cause = f"The key {quote(key)} is given twice in one object"
            if on_repeated_key is None:
                raise UserError("json.repeated_key", f"{cause}.", "Remove one.", place)
            on_repeated_key(Issue.warning("json.repeated_key", f"{cause}; the last counts.", "Remove one.", place))
        return result

    try:
        value = json.loads(text, object_pairs_hook=as_object)
    except json.JSONDecodeError as error:
        raise syntax_error(error, place) from None
    except UnicodeDecodeError as error:
        line = replace(place, line=error.object.count(b"\n", 0, error.start) + 1)
        raise UserError("json.encoding", "The text is not UTF-8 or UTF-16.", "Save it as UTF-8.", line) from None
    except RecursionError:
        raise _too_deep(place) from None
    except ValueError:
        raise UserError("json.syntax", "Not valid JSON: a number is too long.", "Shorten it.", place) from None
    _check_depth_and_text(value, place)
    return value


def convert(value: object, kind: type[T], code: str, place: Place) -> T:
    """Return `value` as `kind`, or raise an error that has the path to the fault."""
    try:
        return msgspec.convert(value, kind)
    except msgspec.ValidationError as error:
        cause, _, path = str(error).partition(" - at `$")
        if re.match("Expected `int.*got `float`", cause) and repr(whole := _with_integers(value)) != repr(value):
            return convert(whole, kind, code, place)  # JSON has one kind of number, and many programs write 320.0
        key = (place.key + path.removesuffix("`")).removeprefix(".")
        raise UserError(code, f"{_plain(cause)}.", "Correct the value.", replace(place, key=key)) from None


def finite(value: object, code: str, place: Place) -> float:
    return convert(value, cast(type[float], Finite), code, place)


def convert_closed(value: object, kind: type[T], code: str, place: Place) -> T:
    """Convert, but refuse a key or a choice that `kind` lacks, at any depth, and name the valid ones."""
    _check_names(value, _type_info(kind), code, place)
    return convert(value, kind, code, place)


def keys_of(kind: type[msgspec.Struct]) -> tuple[str, ...]:
    return kind.__struct_encode_fields__


def unknown_keys(entry: Mapping[str, Any], known: Iterable[str], code: str, place: Place) -> list[Issue]:
    known = tuple(known)
    return [
        Issue.error(code, f"Unknown key {quote(key)}.", suggest(key, known), inside(place, key))
        for key in entry
        if key not in known
    ]


def inside(place: Place, step: str | int) -> Place:
    """Return the place of a key or an index under `place`."""
    key = f"{place.key}[{step}]" if isinstance(step, int) else f"{place.key}.{step}".removeprefix(".")
    return Place(place.file, key, place.line, place.column, place.clip, place.time_s, place.parts)  # `replace` is slow


def _with_integers(value: object) -> object:
    if isinstance(value, dict):
        return {key: _with_integers(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_with_integers, value))
    return int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 2**53 else value


def _check_names(value: object, kind: msgspec.inspect.Type, code: str, place: Place) -> None:
    match kind, value:
        case msgspec.inspect.UnionType(), dict() if tagged := _by_tag(kind):
            key = next(iter(tagged.values())).tag_field or ""
            if isinstance(tag := value.get(key), str):
                if tag not in tagged:
                    raise UserError(code, f"Unknown {key} {quote(tag)}.", suggest(tag, tagged), inside(place, key))
                _check_names({name: item for name, item in value.items() if name != key}, tagged[tag], code, place)
        case msgspec.inspect.DictType(), dict():
            for key, item in value.items():
                _check_names(item, kind.value_type, code, inside(place, str(key)))
        case msgspec.inspect.UnionType(), _:
            for option in kind.types:
                _check_names(value, option, code, place)
        case msgspec.inspect.StructType(), dict():
            fields = {field.encode_name: field.type for field in kind.fields}
            if unknown := unknown_keys(value, fields, code, place):
                raise UserError.of(unknown[0])
            for key, item in value.items():
                _check_names(item, fields[key], code, inside(place, key))
        case msgspec.inspect.ListType() | msgspec.inspect.VarTupleType(), list() | tuple():
            for index, item in enumerate(value):
                _check_names(item, kind.item_type, code, inside(place, index))
        case msgspec.inspect.LiteralType(), str() if value not in kind.values:
            raise UserError(code, f"Unknown choice {quote(value)}.", suggest(value, map(str, kind.values)), place)


def _by_tag(union: msgspec.inspect.UnionType) -> dict[str, msgspec.inspect.StructType]:
    return {str(one.tag): one for one in union.types if isinstance(one, msgspec.inspect.StructType) and one.tag}


def _plain(cause: str) -> str:
    """Put msgspec's words for Python types into JSON's."""
    cause = re.sub(r"`float` [<>]= -?1000000000000\.0", "a finite number, at most 1e12 in size", cause)
    cause = re.sub(r"`float` [<>]= -?1e\+?100", "a finite number, at most 1e100 in size", cause)
    cause = re.sub(r"`str` matching regex '\^#.*", "a colour such as #3A7BD5", cause)
    cause = cause.replace("Object missing required field", "Missing key")
    words = {"float": "a number", "int": "an integer", "str": "text", "bool": "true or false", "null": "null"}
    words |= {"array": "a list", "object": "an object"}

    def spell(match: re.Match[str]) -> str:
        return " or ".join(words.get(name, repr(name)) for name in match[1].split(" | "))

    return re.sub(r"`([^`]*)`", spell, cause)


def _check_depth_and_text(value: object, place: Place) -> None:
    level: list[Any] = [value]
    for _ in range(limits.JSON_DEPTH + 1):
        if _LONE_SURROGATE.search("".join([item for item in level if type(item) is str])):
            remedy = r"Remove the unpaired escape between \ud800 and \udfff."
            raise UserError("json.encoding", "A text holds half of a Unicode character.", remedy, place)
        objects, arrays = [item for item in level if type(item) is dict], [item for item in level if type(item) is list]
        if not objects and not arrays:
            return
        level = list(chain.from_iterable(chain(objects, map(dict.values, objects), arrays)))
    raise _too_deep(place)


def _too_deep(place: Place) -> UserError:
    return UserError(
        "limit.json_depth", f"The JSON is nested more than {limits.JSON_DEPTH} deep.", "Flatten it.", place
    )
