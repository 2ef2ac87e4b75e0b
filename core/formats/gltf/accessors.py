"""A GLB's arrays may be plain, interleaved, normalised or sparse. Each is checked against the bytes behind it."""

import numpy as np

from ...model.geometry import Floats, Ints
from ..meshfiles.imported import check_unpacked
from . import schema
from .container import Glb

_DTYPES = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT2": 4, "MAT3": 9, "MAT4": 16}
_ZEROS_ALLOWED = 1 << 20  # an array of zeros takes no room in the file; beyond this, it may be no longer than the file


class Accessors:
    def __init__(self, glb: Glb) -> None:
        self.glb = glb
        self._known: dict[int, np.ndarray] = {}
        self._unpacked_bytes = 0

    def floats(self, index: int, *types: str) -> Floats:
        """Return (count, width) finite float32, from an accessor of one of the types."""
        return self._read(index, types).astype(np.float32, copy=False)

    def integers(self, index: int, type: str, below: int) -> Ints:
        """Return (count, width) indices into something that is `below` long."""
        values = self._read(index, (type,))
        if values.dtype.kind != "u":
            raise self.glb.damaged("indices are not unsigned integers", f"accessors[{index}]")
        if (highest := int(values.max(initial=0))) >= below:
            raise self.glb.damaged(f"the index {highest:,} points past the last of {below:,}", f"accessors[{index}]")
        return values.astype(np.int64)

    def declared(self, index: int) -> schema.AccessorEntry:
        return self.glb.item(self.glb.json.accessors, index, "accessors")

    def supply(self, index: int, values: np.ndarray) -> None:
        """Take the (count, width) values of an accessor that were compressed. Their count may not be the declared."""
        accessor, key = self.declared(index), f"accessors[{index}]"
        if values.shape[1:] != (_WIDTHS[accessor.type],):
            raise self.glb.damaged(f"a compressed array is not {accessor.type}", key)
        self.spend(values.size)
        self._known[index] = self._as_meant(values, accessor, key)

    def spend(self, numbers: int) -> None:
        """Count what is about to be made. A small file can use its bytes many times over."""
        self._unpacked_bytes += 4 * numbers
        check_unpacked(self._unpacked_bytes)

    def _read(self, index: int, types: tuple[str, ...]) -> np.ndarray:
        accessor, key = self.declared(index), f"accessors[{index}]"
        if accessor.type not in types:
            raise self.glb.damaged(f"an array is {accessor.type} where {' or '.join(types)} is needed", key)
        if index not in self._known:
            self._known[index] = self._unpack(accessor, key)
        return self._known[index]

    def _unpack(self, accessor: schema.AccessorEntry, key: str) -> np.ndarray:
        dtype, shape = np.dtype(_DTYPES[accessor.component_type]), (accessor.count, _WIDTHS[accessor.type])
        if accessor.buffer_view is not None:
            values = self._strided(accessor.buffer_view, accessor.byte_offset, dtype, shape, key)
        elif accessor.count > max(_ZEROS_ALLOWED, self.glb.size_bytes):
            raise self.glb.damaged(f"an array counts {accessor.count:,} items and has no data", key)
        else:
            values = np.broadcast_to(np.zeros((), dtype), shape)
        self.spend(values.size)
        if sparse := accessor.sparse:
            where, what = sparse.indices, sparse.values
            kind = np.dtype(_DTYPES[where.component_type])
            rows = self._strided(where.buffer_view, where.byte_offset, kind, (sparse.count, 1), key)[:, 0]
            if rows.max() >= accessor.count:
                raise self.glb.damaged("a sparse index points past the end of its array", key)
            values = values.copy()
            values[rows] = self._strided(what.buffer_view, what.byte_offset, dtype, (sparse.count, shape[1]), key)
        return self._as_meant(values, accessor, key)

    def _as_meant(self, values: np.ndarray, accessor: schema.AccessorEntry, key: str) -> np.ndarray:
        if values.dtype.kind != "f":
            return np.maximum(values / np.float32(np.iinfo(values.dtype).max), -1) if accessor.normalized else values
        if not np.isfinite(values).all():
            raise self.glb.damaged("an array holds NaN or infinity", key)
        return values

    def _strided(self, view: int, offset: int, dtype: np.dtype, shape: tuple[int, int], key: str) -> np.ndarray:
        content, (count, width) = self.glb.view(view), shape
        row_bytes = width * dtype.itemsize
        stride = self.glb.json.buffer_views[view].byte_stride or row_bytes
        if stride < row_bytes:
            raise self.glb.damaged("the items of an array overlap", key)
        if offset + max(count - 1, 0) * stride + row_bytes > len(content):
            raise self.glb.damaged(f"an array of {count:,} items reaches past the end of its view", key)
        return np.ndarray(shape, dtype, content, offset, (stride, dtype.itemsize))
