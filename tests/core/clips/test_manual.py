"""The modules that docs/clips.md shows do what it says."""

import re
from pathlib import Path

import numpy as np
from numpy.testing import assert_allclose

MANUAL = (Path(__file__).parents[3] / "docs" / "clips.md").read_text(encoding="utf-8")
LID, HOOK = (code for code in re.findall(r"```js\n(.*?)```", MANUAL, re.S) if "export const clips" in code)


def test_the_lid_opens_and_the_screw_fades(load):
    sample = load(LID, ["lid", "screw"]).clips["open"].sample(1.8)

    assert_allclose(sample.motion[0, :3, 1], [0, 0, 1], atol=1e-12)
    assert_allclose(sample.opacity, [1, 0.1])


def test_the_cord_rolls_into_a_hook(load):
    clip = load(HOOK, ["cord"]).clips["hook"]

    assert_allclose(clip.sample(0).shapes[0].carry([[60, 0, 0]]), [[60, 0.35, 0]], atol=0.01)
    assert_allclose(clip.sample(1).shapes[0].carry([[60, 0, 0]]), [[20, 80 / np.pi, 0]], atol=1e-9)
