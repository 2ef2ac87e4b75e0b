"""A spread clip plays on a model whose parts were split into bodies after the clip was made."""

from dataclasses import dataclass, replace

import numpy as np

from ..model.geometry import Ints
from .protocol import Clip, Sample


@dataclass(frozen=True, eq=False)
class SpreadClip:
    """Each body does what the clip tells its part to do."""

    id: str
    label: str
    duration: float
    loop: bool
    clip: Clip
    source: Ints  # for each leaf, in rising order, the clip's own leaf

    @classmethod
    def of(cls, clip: Clip, source: Ints) -> "SpreadClip":
        return cls(clip.id, clip.label, clip.duration, clip.loop, clip, source)

    def sample(self, time_s: float) -> Sample:
        sample, source = self.clip.sample(time_s), self.source
        arrays = {name: getattr(sample, name) for name in ("motion", "opacity", "visible")}
        arrays = {name: array[source] for name, array in arrays.items() if array is not None}
        # A bent part is one mesh, which its first body shows in place of them all.
        if (is_covered := np.isin(source, list(sample.shapes)) & (np.diff(source, prepend=-1) == 0)).any():
            arrays["visible"] = arrays.get("visible", True) & ~is_covered
        shapes = {int(np.searchsorted(source, leaf)): shape for leaf, shape in sample.shapes.items()}
        return replace(sample, shapes=shapes, **arrays)
