"""A snapshot job has the shape of cadgen's job files."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, field

from ...base import limits
from ...base.typed_json import Finite, NonNegative, Positive, Vec3
from ..span import DEFAULT_FPS, Fps

SIZE_PROFILES = {
    "simple": (1200, 900),
    "simple-square": (1024, 1024),
    "diagnostic": (1600, 1200),
    "labeled": (1600, 1200),
    "assembly": (1800, 1200),
    "assembly-large": (1920, 1440),
    "presentation": (2400, 1600),
    "contact-sheet": (2400, 1600),
    "presentation-large": (2800, 1800),
}
DEFAULT_PROFILE = "diagnostic"

Side = Annotated[int, Meta(ge=1, le=limits.PICTURE_SIDE_PX)]
Quality = Literal["draft", "review", "high"]
Plane = Literal["XY", "XZ", "YZ"]


class JobKeys(Struct, frozen=True, rename="camel"):
    pass


class CameraKeys(JobKeys, frozen=True):
    preset: str | None = None
    direction: Vec3 | None = None
    up: Vec3 | None = None
    target: Vec3 | None = None
    position: Vec3 | None = None
    zoom: Positive = 1.0
    orthographic_half_height: Positive | None = None
    name: str | None = None


class Output(JobKeys, frozen=True):
    path: str
    width: Side | None = None
    height: Side | None = None
    camera: Any = None
    label: str | None = None
    view_label: str | None = None


class OutputOptions(JobKeys, frozen=True):
    size_profile: str = DEFAULT_PROFILE
    padding: Annotated[float, Meta(ge=0, le=0.15)] = 0.04
    tight_frame: bool = True
    view_labels: bool = False
    transparent: bool = False
    render_scale: Annotated[float, Meta(ge=1, le=3)] | None = None


class ClipTime(JobKeys, frozen=True):
    clip: str
    time: NonNegative | None = None


class Video(JobKeys, frozen=True):
    fps: Fps = DEFAULT_FPS
    start: NonNegative = 0.0
    seconds: Positive | None = None
    quality: Quality = "review"
    loop: bool = True


class Section(JobKeys, frozen=True):
    plane: Plane = "XY"
    offset: Finite = 0.0


class Selection(JobKeys, frozen=True):
    focus: tuple[str, ...] | str = ()
    hide: tuple[str, ...] | str = ()
    show: tuple[str, ...] | str = ()  # of what the file hides


class Tessellation(JobKeys, frozen=True):
    chord_tolerance: Annotated[float, Meta(ge=1e-5, le=0.05)] | None = None
    angle_tolerance: Annotated[float, Meta(ge=5e-3, le=1e3)] | None = None


class QualityKeys(JobKeys, frozen=True):
    tessellation: Tessellation = field(default_factory=Tessellation)


class Job(JobKeys, frozen=True):
    input: str
    outputs: tuple[Output, ...] = ()
    mode: Literal["view", "section", "list"] = "view"
    camera: Any = None
    up: str | None = None
    display: str | dict[str, Any] = "solid"
    kinematics: str | dict[str, Any] | None = None
    animation: ClipTime | None = None
    drive: str | tuple[str, ...] = ()
    duration: Positive | None = None
    video: Video | None = None
    section: Section | None = None
    selection: Selection = field(default_factory=Selection)
    output: OutputOptions = field(default_factory=OutputOptions)
    quality: QualityKeys = field(default_factory=QualityKeys)
    timeout_seconds: Positive | None = None
    debug: bool = False
    scale: Literal["cad", "urdf"] = "cad"
    joint_values: Any = None
