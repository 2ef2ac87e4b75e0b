"""A timeline plays as a clip."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

from ...base.issues import Issue
from ...sidecar.mech.timelines import TimelineEntry
from ..clips.easing import Knot
from ..clips.protocol import Clip, KeyedClip, Sample
from .staging import Staging

if TYPE_CHECKING:
    from .route import Route


@dataclass(frozen=True, eq=False)
class Loops:
    """A timeline drives these loops and gear trains."""

    route: "Route"
    names: tuple[str, ...]  # of the route's followers
    sliders: Mapping[str, float]  # the DOFs with no key that these loops feel, with the values that the route has
    solve: Callable[[tuple[float, ...]], "Route"]  # for other values of those


@dataclass(frozen=True, eq=False)
class Timeline(KeyedClip):
    """A timeline's curve has the DOFs that drive. Its samples have the followers too, so every loop is closed."""

    entry: TimelineEntry
    tracks: Mapping[str, Sequence[Knot]]  # of its `dofs`
    staging: Staging
    loops: Loops | None
    warnings: tuple[Issue, ...]  # of values that were clamped

    @property
    def moved(self) -> tuple[str, ...]:
        """These are the values that its samples set."""
        return (*self.dofs, *(self.loops.names if self.loops else ()))

    def sample(self, time_s: float) -> Sample:
        values = dict(zip(self.dofs, self.curve.at(time_s).tolist(), strict=True))
        if self.loops:
            route = self.loops.route
            values.update(zip(self.loops.names, route.own_at(time_s)[route.followers].tolist(), strict=True))
        return self.staging.sample(time_s, values)

    def on(self, pose: Mapping[str, float]) -> Self:
        if self.loops is None:
            return self
        sliders = {name: pose.get(name, 0.0) for name in self.loops.sliders}
        if sliders == self.loops.sliders:
            return self
        return replace(
            self, loops=replace(self.loops, route=self.loops.solve(tuple(sliders.values())), sliders=sliders)
        )


def is_exploding(clip: Clip | None) -> bool:
    return isinstance(clip, Timeline) and clip.staging.explodes


def has_camera(clip: Clip | None) -> bool:
    return isinstance(clip, Timeline) and clip.staging.has_camera
