"""The ground link is a guess. Geometry cannot tell, but a base is heavy, flat underneath, and drawn first."""

import re
from collections import Counter
from collections.abc import Mapping

import numpy as np

from ..model.geometry import Ints
from .evidence import Evidence

_HINT = re.compile(r"(?<![a-z])(base|frame|ground|chassis|housing|stand|pedestal|bed)(?![a-z])", re.IGNORECASE)
_WEIGHTS = (1.0, 0.7, 0.5, 0.6, 0.3)  # of volume, sole, joints, a hint, and being first


def likeliest_ground(evidence: Evidence, leaves_of: Mapping[int, Ints], joint_counts: Counter[int]) -> int:
    survey, rows = evidence.survey, []
    rings = {pair.b.leaf for pair in evidence.gear_pairs if pair.b.is_ring}
    for link, leaves in leaves_of.items():
        main, foot = (int(leaves[sizes[leaves].argmax()]) for sizes in (survey.volumes_mm3, survey.soles_mm2))
        is_hinted = any(_HINT.search(survey.name_of(leaf)) for leaf in (main, foot))
        is_hinted |= not rings.isdisjoint(leaves.tolist())
        sole_mm2 = survey.soles_mm2[foot] if is_hinted or foot not in evidence.wheels else 0.0
        is_gear = any(gear.leaf == main and not gear.is_ring for gear in evidence.gears)
        is_first = leaves[0] == survey.leaves[0]
        rows.append(
            (survey.volumes_mm3[leaves].sum() * (not is_gear), sole_mm2, joint_counts[link], is_hinted, is_first)
        )
    shares = np.array(rows) / np.max(rows, axis=0).clip(min=1e-9)
    return list(leaves_of)[int((shares @ _WEIGHTS).round(6).argmax())]
