"""A page is made of its style, its scripts and the model, with a policy that lets nothing else run or load."""

import base64
import hashlib
import html
from string import Template
from urllib.parse import quote

from .... import resources
from ....base import files
from ....base.progress import Progress
from ....resources.palettes import GRADIENTS, PALETTES
from ....viewer.camera import STANDARD_VIEWS
from ....viewer.studio import KEY_DEFINE
from ...meshes.building import Written
from ...meshes.resolving import ResolvedRequest
from .clips import clips_data
from .mechanism import lost_sliders, mechanism_data
from .packing import pack
from .parts import parts_data

_SCRIPTS = ("unpacking", "kinematics", "solving", "clips", "session", "drawing", "view", "panels", "main")
_ICONS = ("down", "right", "shown", "partly-shown", "hidden")


def page_losses(resolved: ResolvedRequest) -> list[str]:
    return lost_sliders(resolved.document)[1]


def write_page(resolved: ResolvedRequest, progress: Progress) -> Written:
    document, request = resolved.document, resolved.request
    resolved.warnings.extend(page_losses(resolved))
    start = document.resolve_pose(request.kinematics)[0]
    data = {
        "parts": parts_data(document, resolved.shown),
        "mechanism": mechanism_data(document, start, resolved.warnings, progress),
        "clips": clips_data(resolved, start, progress),
        "opening": request.bake and request.bake.clip,
        "views": {name.title(): direction for name, (direction, _) in STANDARD_VIEWS.items()},
    }
    progress.report("Writing the page")
    page = _page(document.path.stem, pack(data))
    progress.raise_if_cancelled()
    files.write_bytes(request.out, page.encode(errors="replace"))
    return Written([request.out])


def _page(title: str, packed: str) -> str:
    scripts = {
        "three": resources.read_text("page/three.js"),
        "program": "\n".join(resources.read_text(f"page/{name}.js") for name in _SCRIPTS),
    }
    hashes = (base64.b64encode(hashlib.sha256(text.encode()).digest()).decode() for text in scripts.values())
    shaders = {name: resources.read_text(f"shaders/{name}.glsl") for name in ("light", "braid")}
    icons = {name.replace("-", "_"): _icon(name) for name in _ICONS}
    return _filled(
        "page.html",
        title=html.escape(title),
        logo=_icon("stepmotion"),
        style=_filled("page.css", light=_colors("light"), dark=_colors("dark"), **icons),
        vertex_shader=resources.read_text("page/part.vert"),
        fragment_shader=_filled("part.frag", key=KEY_DEFINE, **shaders),
        data=packed,
        script_hashes=" ".join(f"'sha256-{one}'" for one in hashes),
        **scripts,
    )


def _filled(name: str, **texts: str) -> str:
    return Template(resources.read_text(f"page/{name}")).substitute(texts)


def _colors(theme: str) -> str:
    colors = PALETTES[theme] | dict(zip(("sky", "ground"), GRADIENTS[theme], strict=True))
    return " ".join([f"color-scheme: {theme};", *(f"--{name}: {color};" for name, color in colors.items())])


def _icon(name: str) -> str:
    return "data:image/svg+xml," + quote(resources.read_text(f"icons/{name}.svg"))
