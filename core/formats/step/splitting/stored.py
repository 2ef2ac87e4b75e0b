"""A part in the cache is found by the text of its shard. So a new export meshes only what changed."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from .. import cache
from .shard import LonePart


def fetch_part(entry: Path) -> LonePart | None:
    with suppress(msgspec.DecodeError, KeyError):
        return _decoder.decode((cache.fetch_arrays(entry) or {})["part"].data)
    return None


def store_part(entry: Path, part: LonePart, trims: bool) -> None:
    """A part is one array, since a model has hundreds of parts and each array of a file takes a while to find."""
    cache.store_arrays(entry, {"part": np.frombuffer(msgspec.msgpack.encode(part, enc_hook=_packed), np.uint8)}, trims)


def _packed(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else (value.dtype.str, value.shape, value.tobytes())


def _unpacked(_: type, packed: Any) -> Any:
    dtype, shape, data = packed
    return np.frombuffer(data, dtype).reshape(shape).copy()


_decoder = msgspec.msgpack.Decoder(LonePart, dec_hook=_unpacked)
