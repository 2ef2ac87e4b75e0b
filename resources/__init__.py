"""Files that ship with the product: shaders, the JavaScript harness, styles and example models."""

from dataclasses import dataclass
from pathlib import Path

FOLDER = Path(__file__).parent


def read_text(name: str) -> str:
    return (FOLDER / name).read_text(encoding="utf-8")


@dataclass(frozen=True, slots=True)
class Example:
    name: str
    title: str
    summary: str

    @property
    def path(self) -> Path:
        return FOLDER / "examples" / f"{self.name}.step"

    @property
    def thumbnail(self) -> Path:
        return self.path.with_suffix(".png")


EXAMPLES = {
    example.name: example
    for example in (
        Example("desk-arm", "Start here: the tutorial's arm", "A plain STEP file. Press Find Joints"),
        Example("gearbox", "Planetary gearbox", "Geared sliders, materials, two clips"),
        Example("arm", "Robot arm", "A chain of joints, presets, a gripper"),
        Example("tendon", "Tendon", "A braided cord that bends over a pulley"),
        Example("slider-crank", "Slider-crank", "A closed loop, a good and a broken clip"),
        Example("walker", "Jansen walker", "Six linked legs, and a timeline"),
        Example("cam", "Cam and follower", "A lift law and its pressure angle"),
    )
}
