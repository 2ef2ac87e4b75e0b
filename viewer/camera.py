"""The camera says where the model is seen from. It is plain maths, shared by the window and the exports."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from ..core.clips.protocol import Shot
from ..core.model.geometry import Floats, box_around, rotation, unit
from ..core.model.upright import upright_turn
from ..sidecar.mech.fields import UpAxis

Z_UP = (0.0, 0.0, 1.0)
# From the target to the eye, and up.
STANDARD_VIEWS = {
    "iso": ((1.0, -1.0, 0.8), Z_UP),
    "front": ((0.0, -1.0, 0.0), Z_UP),
    "back": ((0.0, 1.0, 0.0), Z_UP),
    "right": ((1.0, 0.0, 0.0), Z_UP),
    "left": ((-1.0, 0.0, 0.0), Z_UP),
    "top": ((0.0, 0.0, 1.0), (0.0, 1.0, 0.0)),
    "bottom": ((0.0, 0.0, -1.0), (0.0, 1.0, 0.0)),
}
_FILM_HALF_HEIGHT_MM = 12.0  # focal lengths are those of a 35 mm camera
_HALF_HEIGHTS_MM = (1e-4, 1e9)

# The points to frame, in batches. A perspective fit goes through them twice.
Points = Callable[[], Iterable[Floats]]


def standard_view(name: str, up: UpAxis) -> tuple[Floats, Floats]:
    """Return a view's direction and up in the coordinates of a model that has this axis up."""
    direction, upward = np.array(STANDARD_VIEWS[name]) @ upright_turn(up)
    return direction, upward


@dataclass(frozen=True, eq=False)
class Camera:
    """Screen positions are (x, y) from the picture's centre, y up, in half heights."""

    target: Floats = field(default_factory=lambda: np.zeros(3))
    direction: ArrayLike = STANDARD_VIEWS["iso"][0]  # from the target to the eye
    up: ArrayLike = Z_UP
    half_height_mm: float = 100.0  # of the picture, at the target
    focal_length_mm: float | None = None  # None is orthographic

    @cached_property
    def axes(self) -> Floats:
        """The rows are the screen's right and up, and the way to the eye."""
        back = unit(self.direction)
        rights = (np.cross(up, back) for up in (unit(self.up), (0.0, 1.0, 0.0), Z_UP))
        right = unit(next(right for right in rights if np.linalg.norm(right) > 1e-9))
        return np.array([right, np.cross(back, right), back])

    @property
    def spread(self) -> float:
        """The half height grows by this for each mm from the eye. It is zero in an orthographic view."""
        return _FILM_HALF_HEIGHT_MM / self.focal_length_mm if self.focal_length_mm else 0.0

    @property
    def eye(self) -> Floats:
        """Only a perspective camera has an eye."""
        return self.target + self.axes[2] * self.half_height_mm / self.spread

    def least_pixel_mm(self, front_mm: float, size_px: tuple[int, int]) -> float:
        """Return the shortest move that can show as a pixel, of any point up to this far in front of the target."""
        width, height = size_px
        slant = math.hypot(1, self.spread, self.spread * width / height)  # in a corner, a move in depth shows too
        return 2 * max(self.half_height_mm - self.spread * front_mm, 0) / (height * slant)

    def ray(self, screen: ArrayLike) -> tuple[Floats, Floats]:
        """Return a point on the line of sight through a screen position, and its direction away from the viewer."""
        through = self.target + self.half_height_mm * np.asarray(screen) @ self.axes[:2]
        return (self.eye, unit(through - self.eye)) if self.spread else (through, -self.axes[2])

    def project(self, points: ArrayLike) -> Floats:
        local = (np.asarray(points) - self.target) @ self.axes.T
        return local[..., :2] / (self.half_height_mm - self.spread * local[..., 2:])

    def looking(self, direction: ArrayLike, up: ArrayLike) -> Self:
        return replace(self, direction=direction, up=up)

    def as_shot(self, up: UpAxis) -> Shot:
        """The angles are those of `--camera AZIMUTH:ELEVATION`. A shot has no roll."""
        right, _, back = self.axes @ upright_turn(up).T
        azimuth_deg, elevation_deg = np.degrees([math.atan2(right[1], right[0]), math.asin(np.clip(back[2], -1, 1))])
        x, y, z = self.target.tolist()
        return Shot(float(azimuth_deg), float(elevation_deg), (x, y, z), self.half_height_mm)

    def taking(self, shot: Shot, up: UpAxis) -> Self:
        """Return the camera of a shot. What that leaves open stays as it is."""
        own = self.as_shot(up)
        angles = zip((shot.azimuth_deg, shot.elevation_deg), (own.azimuth_deg, own.elevation_deg), strict=True)
        azimuth_deg, elevation_deg = ((kept if given is None else given) or 0.0 for given, kept in angles)
        turn = rotation(Z_UP, azimuth_deg) @ rotation((1, 0, 0), -elevation_deg)
        direction, upward = np.array(STANDARD_VIEWS["front"]) @ turn.T @ upright_turn(up)
        target, half_height_mm = np.array(shot.target or self.target), shot.half_height_mm or self.half_height_mm
        return replace(self, target=target, direction=direction, up=upward, half_height_mm=half_height_mm)

    def turned(self, turn: Floats) -> Self:
        """Return the camera that sees the same in a world that has been turned about its origin."""
        return replace(self, target=turn @ self.target, direction=turn @ self.axes[2], up=turn @ self.axes[1])

    def orbited(self, yaw_deg: float, pitch_deg: float, pivot: Floats, zenith: ArrayLike = Z_UP) -> Self:
        """Turn about the zenith and the screen's horizontal, stopping at the poles so that the zenith stays up."""
        right, up, back = self.axes
        elevation_deg = math.degrees(math.atan2(back @ zenith, up @ zenith))
        pitch_deg = min(max(elevation_deg + pitch_deg, -90), 90) - elevation_deg
        turn = rotation(zenith, yaw_deg) @ rotation(right, -pitch_deg)
        return replace(self, target=pivot + turn @ (self.target - pivot), direction=turn @ back, up=turn @ up)

    def panned(self, screen_shift: ArrayLike) -> Self:
        return replace(self, target=self.target - self.half_height_mm * np.asarray(screen_shift) @ self.axes[:2])

    def zoomed(self, factor: float, screen: ArrayLike = (0, 0)) -> Self:
        """Magnify, keeping still what is at the screen position."""
        half_height = float(np.clip(self.half_height_mm / factor, *_HALF_HEIGHTS_MM))
        shift = (self.half_height_mm - half_height) * np.asarray(screen) @ self.axes[:2]
        return replace(self, target=self.target + shift, half_height_mm=half_height)

    def focused_on(self, point: Floats) -> Self:
        """Slide the target to the point's depth without changing the picture."""
        nearer = float((point - self.target) @ self.axes[2])
        half_height = self.half_height_mm - self.spread * nearer
        if half_height <= 0:
            return self
        return replace(self, target=self.target + nearer * self.axes[2], half_height_mm=half_height)

    def towards(self, other: Self, share: float) -> Self:
        """Return the camera that is `share` of the way to `other`, turning the short way."""
        if share >= 1:
            return other
        turn = other.axes.T @ self.axes
        axis = np.linalg.svd(turn - np.eye(3))[2][2]
        sine = axis @ (turn - turn.T)[[2, 0, 1], [1, 2, 0]] / 2
        _, up, back = self.axes @ rotation(axis, share * math.degrees(math.atan2(sine, (np.trace(turn) - 1) / 2))).T
        half_height = self.half_height_mm ** (1 - share) * other.half_height_mm**share
        target = self.target + share * (other.target - self.target)
        return replace(self, target=target, direction=back, up=up, half_height_mm=half_height)

    def fitted(self, points: Points, aspect: float, padding: float, keep_target: bool = False) -> Self:
        """Frame the points, leaving `padding` of the picture free on each side."""
        room = np.array([aspect, 1.0]) * (1 - 2 * padding)
        boxes = [box_around(self._local(batch)) for batch in points()]
        if not boxes:
            return self
        box = box_around(np.array(boxes))
        camera = self if keep_target else replace(self, target=self.target + box.mean(axis=0) @ self.axes)
        if self.spread:
            locals_ = (camera._local(batch) for batch in points())
            half_height = max(((np.abs(p[:, :2]) / room).max(axis=1) + self.spread * p[:, 2]).max() for p in locals_)
        else:
            half_height = (np.abs(box if keep_target else box - box.mean(axis=0)).max(axis=0)[:2] / room).max()
        if half_height < _HALF_HEIGHTS_MM[0]:  # a line seen end on, or a point
            half_height = max(np.ptp(box[:, 2]) / 2, 1.0)
        return replace(camera, half_height_mm=float(half_height))

    def centred(self, points: Points, aspect: float, padding: float) -> Self:
        """Even out the margins of a fitted camera, which perspective leaves uneven."""
        camera = self
        for _ in range(2):
            if seen := [(one.min(axis=0), one.max(axis=0)) for one in map(camera.project, points()) if len(one)]:
                middle = (np.min(seen, axis=(0, 1)) + np.max(seen, axis=(0, 1))) / 2
                camera = camera.panned(-middle).fitted(points, aspect, padding, keep_target=True)
        return camera

    def _local(self, points: Floats) -> Floats:
        return (self.axes @ points.T - (self.axes @ self.target)[:, None]).T
