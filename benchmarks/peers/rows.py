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


# Each cold row leaves the cache ready for the warm ones after it.
ROWS = {
    "snapshot-cold": Row("Snapshot, cold", "snapshot", True, {"small": 5, "large": 3}, most_memory=1),
    "snapshot-warm": Row("Snapshot, warm", "snapshot", False, _both(3), most_memory=0.5),
    "video": Row("120-frame MP4, warm", "video", False, {"small": 2, "large": 3}, most_memory=0.5),
    "glb-cold": Row("Animated GLB, cold", "glb", True, _both(3), most_memory=1),
    "glb-warm": Row("Animated GLB, warm", "glb", False, _both(3), most_memory=0.5),
    "window-cold": Row("Window, cold", "window", True, _both(4), most_memory=1),
    "window-warm": Row("Window, warm", "window", False, {"small": 1, "large": 2}, most_memory=0.5),
    "play": Row("Playing", "play", False, _both(3), most_memory=0.5),
    "kernel": Row("Static GLB, cold, against cascadio", "static", True, {"large": 1 / 1.5}, "cascadio"),
    "heavy": Row("Opening cold, then playing", "play", True, {"filleted": None}, None),
}
