"""View mode: one PNG."""

from PIL import Image

from ...base import files
from .easel import Easel
from .plan import Picture, Plan
from .subject import Subject


def save_still(subject: Subject, plan: Plan, picture: Picture) -> None:
    with Easel(subject, plan, picture) as easel:
        easel.fit(easel.scene.points, easel.scene.exact_box)
        save_png(easel.draw(subject.frame), picture)


def save_png(image: Image.Image, picture: Picture) -> None:
    with files.replacing(picture.path) as partial:
        image.save(partial, "PNG", compress_level=3)
