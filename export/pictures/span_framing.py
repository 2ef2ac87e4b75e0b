"""Fits one camera to all that a span of a clip shows."""

import numpy as np

from ...base.issues import UserError
from ...base.progress import Progress
from ...core.model.geometry import Floats, box_around, corners
from .easel import Easel
from .subject import Subject

_MOST_FRAMES_FITTED = 192
_GROWTH = 0.01  # of the longest side, for what happens between the frames that were looked at
_MOST_PARTS_FITTED_APART = 2000


def fit_to_span(subject: Subject, easel: Easel, progress: Progress) -> None:
    assert subject.span
    boxes = _swept_boxes(subject, easel, subject.span.times_s, progress)
    box = box_around(boxes)
    easel.fit(lambda: [np.concatenate([corners(one) for one in boxes])], box)
    easel.scene.stage = box


def _swept_boxes(subject: Subject, easel: Easel, times_s: list[float], progress: Progress) -> Floats:
    """Return the box that each part sweeps. Framing these is closer than framing the one box around them all."""
    chosen = np.unique(np.linspace(0, len(times_s) - 1, _MOST_FRAMES_FITTED).round().astype(int)).tolist()
    scene = easel.scene
    swept = np.tile([[np.inf], [-np.inf]], (len(subject.document.leaves), 1, 3))
    for done, index in enumerate(chosen):
        progress.report("Framing", done, len(chosen))
        scene.frame = subject.frame_at(times_s[index])
        boxes, shown = scene.leaf_boxes, scene.shown
        swept[shown, 0] = np.minimum(swept[shown, 0], boxes[shown, 0])
        swept[shown, 1] = np.maximum(swept[shown, 1], boxes[shown, 1])
    swept = swept[np.isfinite(swept[:, 0, 0])]
    if not len(swept):
        raise UserError("job.invalid", "No part is visible at any time in the span.", "Choose another span.")
    box = box_around(swept)
    growth = _GROWTH * np.ptp(box, axis=0).max() * np.array([[-0.5], [0.5]])
    return (swept if len(swept) <= _MOST_PARTS_FITTED_APART else box[None]) + growth
