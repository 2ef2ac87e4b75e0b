"""glTF materials become colours and finishes. A texture counts as its mean."""

import io
import warnings
from dataclasses import dataclass
from functools import cache

import numpy as np

from ....base import limits
from ....base.issues import Issue, Place, UserError
from ....sidecar import Material
from ...model.appearance import linear_to_srgb, srgb_to_linear
from ...model.geometry import Floats
from ..meshfiles.imported import check_unpacked
from . import schema
from .container import Glb

_FORMATS = ("PNG", "JPEG", "WEBP")
_THUMBNAIL_PX = 64


@dataclass(frozen=True, eq=False)
class GltfFinish:
    linear: Floats  # (4,) with alpha
    blends: bool  # otherwise no alpha counts, not even a vertex's
    material: Material | None

    def colors(self, tints: Floats) -> Floats:
        """Return (k, 4) sRGB and alpha under (k, 4) linear vertex colours."""
        linear = self.linear * tints
        alphas = linear[:, 3].clip(0, 1) if self.blends else np.ones(len(linear))
        return np.column_stack([linear_to_srgb(linear[:, :3]), alphas])


class MaterialReader:
    def __init__(self, glb: Glb, issues: list[Issue]) -> None:
        self._glb, self._issues = glb, issues
        self._decoded_bytes = 0
        self.paint = cache(self._paint)
        self._thumbnail = cache(self._read_thumbnail)

    def _paint(self, index: int | None) -> GltfFinish:
        if index is None:
            return GltfFinish(np.ones(4), False, None)
        entry = self._glb.item(self._glb.json.materials, index, "materials")
        pbr, coat = entry.pbr_metallic_roughness, entry.extensions.clearcoat
        texels = self._texels(pbr.base_color_texture)
        alphas = texels[:, 3] + 1e-9  # what is cut away should not tint what is left
        mean = [*np.average(srgb_to_linear(texels[:, :3]), axis=0, weights=alphas), texels[:, 3].mean()]
        _, roughness, metalness, _ = self._texels(pbr.metallic_roughness_texture).mean(axis=0)
        finish = pbr.roughness_factor * roughness, pbr.metallic_factor * metalness
        finish = np.clip([*finish, coat.clearcoat_factor, coat.clearcoat_roughness_factor], 0, 1).tolist()
        material = Material(entry.name or f"material_{index}", None, *finish)
        return GltfFinish(np.clip(pbr.base_color_factor, 0, 1) * mean, entry.alpha_mode == "BLEND", material)

    def _texels(self, use: schema.TextureUse | None) -> Floats:
        """Return (k, 4) samples of a texture, from 0 to 1; white if there is none or it cannot be read."""
        source = use and self._glb.item(self._glb.json.textures, use.index, "textures").source
        return np.ones((1, 4)) if source is None else self._thumbnail(source)

    def _read_thumbnail(self, index: int) -> Floats:
        image, key = self._glb.item(self._glb.json.images, index, "images"), f"images[{index}]"
        try:
            is_in_view = image.buffer_view is not None
            content = self._glb.view(image.buffer_view or 0) if is_in_view else self._glb.embedded(image.uri or "", key)
            texels = self._decode(content, Place(self._glb.file_name, key))
        except UserError as error:
            cause = error.issue
            message = f"A texture is left out. {cause.message}"
            self._issues.append(Issue.warning("glb.texture", message, cause.remedy, cause.place))
            return np.ones((1, 4))
        message = "Textures are not drawn: each surface has the mean colour of its texture."
        self._issues.append(Issue.note("glb.textures", message, place=Place(self._glb.file_name)))
        return texels

    def _decode(self, content: memoryview, place: Place) -> Floats:
        from PIL import Image

        try:
            with warnings.catch_warnings(action="ignore"), Image.open(io.BytesIO(content), formats=_FORMATS) as image:
                if max(image.size) > limits.PICTURE_SIDE_PX:
                    message = f"It is larger than the limit of {limits.PICTURE_SIDE_PX:,} px a side."
                    raise UserError("limit.picture_side", message, "Scale it down.", place)
                image.draft(None, (_THUMBNAIL_PX, _THUMBNAIL_PX))
                self._decoded_bytes += 4 * image.width * image.height
                check_unpacked(self._decoded_bytes)
                size = min(image.width, _THUMBNAIL_PX), min(image.height, _THUMBNAIL_PX)
                return np.asarray(image.convert("RGBA").resize(size, Image.Resampling.BOX)).reshape(-1, 4) / 255
        except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
            raise UserError("glb.texture", "It is no readable PNG, JPEG or WebP.", "Export it again.", place) from None
