"""A mechanism file's timelines have keys in time for the joints, the camera, the explode amount and the parts."""

from typing import Annotated, Literal

from msgspec import Meta, field
from msgspec.structs import force_setattr

from .fields import Entry, NonNegative, Number, Positive, Vector

MOST_KEYS = 10_000

Ease = Literal["smooth", "through", "linear", "hold"]
Share = Annotated[float, Meta(ge=0, le=1)]


class CameraKey(Entry, frozen=True):
    """Where the model is seen from. The azimuth does not wrap, so 0 to 360 goes right round."""

    azimuth: Number | None = None
    elevation: Annotated[float, Meta(ge=-90, le=90)] | None = None
    target: Vector | None = None
    half_height: Positive | None = None


class Eases(Entry, frozen=True):
    """The eases of those things in a key that do not share the key's own."""

    values: dict[str, Ease] = field(default_factory=dict)
    camera: Ease | None = None
    explode: Ease | None = None
    opacity: dict[str, Ease] = field(default_factory=dict)


_SHARED = Eases()


class Key(Entry, frozen=True):
    """What holds at one time, in seconds. `ease` is how each thing that it names gets there from its key before."""

    time: NonNegative
    pose: str | None = None
    values: dict[str, Number] = field(default_factory=dict)
    camera: CameraKey | None = None
    explode: Share | None = None
    opacity: dict[str, Share] = field(default_factory=dict)
    ease: Ease = "smooth"
    eases: Eases = _SHARED

    def __post_init__(self) -> None:
        if self.eases == _SHARED:  # only the default itself is left out of a saved file
            force_setattr(self, "eases", _SHARED)

    def joint_ease(self, dof: str) -> Ease:
        return self.eases.values.get(dof, self.ease)


class TimelineEntry(Entry, frozen=True, kw_only=True):
    """A clip that is made of keys. It lasts until its last."""

    id: str
    label: str | None = None
    loop: bool = False
    explode_depth: Annotated[int, Meta(ge=1)] | None = None  # how many levels of the tree come apart; None is all
    keys: Annotated[tuple[Key, ...], Meta(max_length=MOST_KEYS)]
