"""Input past these sizes is refused at once. docs/limits.md lists them for users."""

MEGABYTE = 1 << 20

MODEL_BYTES = 2048 * MEGABYTE
JSON_BYTES = 32 * MEGABYTE
JSON_DEPTH = 64
SIDECAR_ENTRIES = 100_000
OCCURRENCES = 100_000
LISTED_BODIES = 5000  # in the window's tree
ASSEMBLY_DEPTH = 200
COORDINATE_MM = 1e12
CLIP_LOAD_S = 5.0
CLIP_FRAME_S = 2.0
CLIP_MEMORY_BYTES = 512 * MEGABYTE
CLIP_MOVES_PER_FRAME = 1_000_000
PICTURE_SIDE_PX = 8192
SPAN_FRAMES = 7200
SWEEP_FRAMES = 100_000
SOLVER_STEPS = 100_000  # in one move; a turn of a crank takes about 40
DRAG_STEPS = 2000  # the window waits for a slider's move
CACHE_BYTES = 2048 * MEGABYTE


def size_text(size_bytes: int) -> str:
    megabytes = size_bytes / MEGABYTE
    return f"{megabytes / 1024:.3g} GB" if megabytes >= 1000 else f"{megabytes:.3g} MB"
