"""A GLB's chunks give its JSON as typed data, and the bytes behind it. Nothing outside the file is ever read."""

import base64
import struct
from collections.abc import Sequence
from pathlib import Path
from typing import TypeVar

from ....base import files, limits, typed_json
from ....base.issues import Place, UserError
from ....base.wording import quote
from ..meshfiles.imported import GET_AGAIN
from .schema import Gltf

T = TypeVar("T")

DAMAGED = "glb.damaged"
_HEADER, _CHUNK = struct.Struct("<4sII"), struct.Struct("<I4s")


class Glb:
    """The GLB file is read into memory. `key` arguments are paths into the JSON, which errors show as their place."""

    def __init__(self, path: Path) -> None:
        self.file_name = path.name
        content = memoryview(files.read_bytes(path, limits.MODEL_BYTES))
        self.size_bytes = len(content)
        text, self._binary = self._chunks(content)
        value = typed_json.parse(bytes(text).rstrip(b"\0"), Place(path.name), on_repeated_key=lambda _: None)
        self.json = typed_json.convert(value, Gltf, DAMAGED, Place(path.name))
        self._buffers: dict[int, memoryview] = {}

    def damaged(self, cause: str, key: str = "") -> UserError:
        return UserError(DAMAGED, f"The GLB is damaged: {cause}.", GET_AGAIN, Place(self.file_name, key))

    def item(self, items: Sequence[T], index: int, kind: str) -> T:
        if index >= len(items):
            raise self.damaged(f"it refers to {kind}[{index}], which is not there")
        return items[index]

    def view(self, index: int) -> memoryview:
        view = self.item(self.json.buffer_views, index, "bufferViews")
        content = self._buffer(view.buffer)[view.byte_offset : view.byte_offset + view.byte_length]
        if len(content) < view.byte_length:
            raise self.damaged("a view reaches past the end of its buffer", f"bufferViews[{index}]")
        return content

    def embedded(self, uri: str, key: str) -> memoryview:
        """Return the bytes of a data URI."""
        kind, _, encoded = uri.partition(",")
        if not kind.lower().startswith("data:"):
            message = f"The GLB refers to {quote(uri)}, and nothing outside the file is read."
            raise UserError("glb.outside", message, "Export it with everything embedded.", Place(self.file_name, key))
        try:
            return memoryview(base64.b64decode(encoded, validate=True))
        except ValueError:
            raise self.damaged("a data URI is not base64", key) from None

    def _buffer(self, index: int) -> memoryview:
        if index not in self._buffers:
            uri, key = self.item(self.json.buffers, index, "buffers").uri, f"buffers[{index}]"
            if uri is None and index:
                raise self.damaged("a buffer has no data", key)
            self._buffers[index] = self._binary if uri is None else self.embedded(uri, key)
        return self._buffers[index]

    def _chunks(self, content: memoryview) -> tuple[memoryview, memoryview]:
        if len(content) < _HEADER.size or content[:4] != b"glTF":
            remedy = "Export the model as binary glTF (.glb); renaming another kind of file is not enough."
            raise UserError(DAMAGED, "The file does not begin as a GLB does.", remedy, Place(self.file_name))
        _, version, length = _HEADER.unpack_from(content)
        if version != 2:
            message = f"The file is glTF {version}, and only glTF 2 is read."
            raise UserError("glb.version", message, "Export it as glTF 2.0.", Place(self.file_name))
        if length > len(content):
            raise self.damaged(f"it ends after {len(content):,} of its {length:,} bytes")
        chunks, at = {}, _HEADER.size
        for _ in range(2):  # the JSON comes first and the binary second; any more belong to extensions
            if at + _CHUNK.size <= length:
                size, kind = _CHUNK.unpack_from(content, at)
                start, at = at + _CHUNK.size, at + _CHUNK.size + size
                if at > length:
                    raise self.damaged("a chunk reaches past the end of the file")
                chunks[kind] = content[start:at]
        if b"JSON" not in chunks:
            raise self.damaged("it has no JSON chunk")
        return chunks[b"JSON"], chunks.get(b"BIN\0", content[:0])
