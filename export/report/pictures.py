"""A report's pictures are drawn in a worker, since an off-screen context must not share a process with Qt."""

from collections.abc import Sequence
from dataclasses import replace
from io import BytesIO

import numpy as np
from PIL import Image

from ...base.progress import Progress
from ...core.attaching import with_bodies
from ...core.model.geometry import Floats, box_around, corners
from ...core.opening import DocumentState, opened
from ...sidecar.mech.fields import UpAxis
from ...viewer.backend import HelperMesh
from ...viewer.camera import Camera, standard_view
from ...viewer.offscreen import OffscreenView
from ...viewer.paint import OVERLAP_COLOR, LeafMarks
from .subjects import PictureSubject

_SIZE_PX = (720, 540)
_CONTEXT = 0.25  # the least share of the two sides' size that a close view takes in


def draw(
    state: DocumentState, split_parts: Sequence[str], up: UpAxis, subjects: Sequence[PictureSubject], progress: Progress
) -> list[list[bytes]]:
    """Return JPEG pictures of each subject: the whole model, and then a close view if it has a fault."""
    with opened(state, progress) as whole:
        document, pictures = replace(with_bodies(whole, split_parts), up_override=up), []
        with OffscreenView(document, subjects[0].frame, _SIZE_PX) as view:
            scene, camera = view.scene, Camera().looking(*standard_view("iso", up))
            hidden, aspect = document.assembly.hidden, _SIZE_PX[0] / _SIZE_PX[1]
            for number, (frame, sides, parts, overlap) in enumerate(subjects):
                progress.report("Drawing", number, len(subjects))
                scene.frame, scene.helpers = frame, ()
                scene.marks = LeafMarks(hidden, alarmed=sides if sides.any() else None)
                scene.camera = camera.fitted(scene.points, aspect, 0.04)
                pictures.append([_jpeg(view)])
                if not parts.any():
                    continue
                box = box_around(scene.leaf_boxes[parts])
                if overlap:
                    scene.helpers, box = (HelperMesh(overlap, OVERLAP_COLOR),), _around(overlap.box, box)
                scene.marks = LeafMarks(hidden, ~sides, alarmed=parts, see_through=sides if overlap else None)
                scene.camera = camera.fitted(lambda box=box: [corners(box)], aspect, 0.08)
                pictures[-1].append(_jpeg(view))
    return pictures


def _around(overlap: Floats, parts: Floats) -> Floats:
    margin_mm = _CONTEXT * float(np.ptp(parts, axis=0).max()) / 2
    return overlap + margin_mm * np.array([[-1], [1]])


def _jpeg(view: OffscreenView) -> bytes:
    Image.fromarray(view.draw()).convert("RGB").save(file := BytesIO(), "JPEG", quality=88, subsampling=0)
    return file.getvalue()
