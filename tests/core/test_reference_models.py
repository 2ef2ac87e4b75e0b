"""The reference models' answers were computed by cadgen."""

import numpy as np
import pytest

from stepmotion.core import info, open_document, pose
from stepmotion.core.model.geometry import apply
from support.models import expected, model

NAMES = ["arm", "gearbox", "hinge", "nested", "reveal", "tendon"]


@pytest.mark.parametrize("name", NAMES)
def test_tree_parts_and_clips_match_cadgen(name):
    report, right = info(model(name)), expected(name)

    assert report["issues"] == []
    assert [{key: one[key] for key in ("id", "label", "leaf")} for one in report["occurrences"]] == right["occurrences"]
    assert report["clips"] == right["clips"]
    for leaf, part in right["parts"].items():
        ours = report["parts"][leaf]
        assert ours["placement"] == pytest.approx(part["placement"], abs=1e-6)
        assert (ours["material"], ours["baseOpacity"]) == (part["material"], pytest.approx(part["baseOpacity"]))
        assert list(bytes.fromhex(ours["color"][1:])) == pytest.approx(list(bytes.fromhex(part["color"][1:])), abs=1)


@pytest.mark.parametrize("name", NAMES)
def test_every_frame_matches_cadgen(name):
    with open_document(model(name)) as document:
        for frame in expected(name)["frames"]:
            time = frame["time"] if frame["clip"] else None
            ours = pose(document, kinematics=frame["kinematics"], animation=frame["clip"], time=time)

            assert list(ours["delta"]) == list(frame["delta"])
            np.testing.assert_allclose(list(ours["delta"].values()), list(frame["delta"].values()), atol=1e-6)
            assert ours["opacity"] == pytest.approx(frame["opacity"], abs=1e-6)
            assert ours["visible"] == frame["visible"]


def test_probes_follow_the_bent_cord_as_in_cadgen():
    bent = [frame for frame in expected("tendon")["frames"] if frame.get("tubes")]
    assert len(bent) == 9
    with open_document(model("tendon")) as document:
        for frame in bent:
            [(leaf, tube)] = frame["tubes"].items()
            probes = [(leaf, point["rest"]) for point in tube["points"]]
            moment = {"kinematics": frame["kinematics"], "animation": frame["clip"], "time": frame["time"]}

            ours = pose(document, probes=probes, **moment)["probes"]

            right = apply(np.reshape(frame["delta"][leaf], (4, 4)), [point["deformed"] for point in tube["points"]])
            np.testing.assert_allclose(ours, right, atol=2e-4, rtol=0)
