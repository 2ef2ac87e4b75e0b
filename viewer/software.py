"""This module tells which renderers have no GPU, and how much they are given to draw at a time."""

CELLS_A_PASS = 50_000  # triangles or segments: some tens of milliseconds
_MOST_CHUNKS = 256
_NAMES = ("llvmpipe", "softpipe", "swiftshader", "basic render")


def is_software(renderer_name: str) -> bool:
    return any(name in renderer_name.lower() for name in _NAMES)


def chunks_for(triangle_count: int) -> int:
    """Return among how many draws the parts should be shared, since a pass takes each whole."""
    return min(triangle_count // CELLS_A_PASS + 1, _MOST_CHUNKS)
