"""What is compared, and what we aim for."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Row:
    title: str
    job: str
    cold: bool
    targets: dict[str, float | None] = field(default_factory=dict)  # by model: how many times as fast as the peer
    peer: str | None = "cadgen"
    most_memory: float | None = None  # as a share of the peer's


def _both(target: float) -> dict[str, float | None]:
    return {"small": target, "large": target}


_OPENED: dict[str, float | None] = {"robots": 1.5, "board": 1.5, "large": 1.5}
_OPENED |= {"flat-1000": None, "flat-10000": 8, "nested-1000": None, "nested-10000": 8}

# Each cold row leaves the cache ready for the warm ones after it.
ROWS = {
    "open": Row("First open", "open", True, _OPENED, "before"),
    "half": Row("Tree and half of the parts on screen", "half", True, {"robots": 6}, "before"),
    "changed": Row("Opening again, with one part changed", "changed", True, {"robots": 7}, "before"),
    "snapshot-cold": Row("Snapshot, cold", "snapshot", True, {"small": 5, "large": 6}, most_memory=1),
    "snapshot-warm": Row("Snapshot, warm", "snapshot", False, _both(3), most_memory=0.5),
    "video": Row("120-frame MP4, warm", "video", False, {"small": 2, "large": 3}, most_memory=0.5),
    "glb-cold": Row("Animated GLB, cold", "glb", True, _both(3), most_memory=1),
    "glb-warm": Row("Animated GLB, warm", "glb", False, _both(3), most_memory=0.5),
    "window-cold": Row("Window, cold", "window", True, _both(4), most_memory=1),
    "window-warm": Row("Window, warm", "window", False, {"small": 1, "large": 2}, most_memory=0.5),
    "play": Row("Playing", "play", False, _both(3), most_memory=0.5),
    "kernel": Row("Static GLB, cold, against cascadio", "static", True, {"large": 1.1}, "cascadio"),
    "heavy": Row("Opening cold, then playing", "play", True, {"filleted": None}, None),
}
