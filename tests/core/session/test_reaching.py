import numpy as np
import pytest

from stepmotion.core import open_document
from stepmotion.core.session.posing import Controls
from stepmotion.core.session.reaching import Reach, free_strides
from support.crane import ELBOW, crane, swung
from support.models import model

DOWN = np.array([0.0, 0, -1])


def pulled(document, part, point, targets):
    reach = Reach(document, Controls(document), document.start, document.find(part).leaf_range.start, np.array(point))
    pose = document.start
    for target in targets:
        pose = reach.towards(pose, np.array(target), DOWN)
    return reach, pose


def test_a_chain_reaches_what_it_can_and_others_make_up_for_a_joint_at_its_limit(tmp_path):
    with open_document(crane(tmp_path)) as document:
        tip = (80.0, 5, 19)
        reach, pose = pulled(document, "hand", tip, [(60, 30, 0), (45, 40, 0)])
        assert reach.names == ["swing", "elbow"]
        assert swung(swung(tip, pose["elbow"], ELBOW), pose["swing"])[:2] == pytest.approx((45, 40), abs=0.02)

        behind = swung(swung(tip, 70, ELBOW), 90)
        _, pose = pulled(document, "hand", tip, [swung(tip, 45), swung(tip, 85), swung(tip, 110), behind, behind])
        assert dict(pose) == pytest.approx({"swing": 90, "elbow": 70}, abs=0.1)

        _, pose = pulled(document, "finger", (80.0, 5, 22), [(300, 0, 0)] * 4)
        assert pose["reach"] == 15
        assert pulled(document, "post", tip, [(0, 0, 0)])[0].names == []


def test_pulling_a_geared_part_turns_its_coupling():
    with open_document(model("gearbox")) as document:
        assert list(free_strides(document, Controls(document))) == ["drive"]
        _, pose = pulled(document, "carrier", (30.0, 0, 0), [swung((30, 0, 0), turn) for turn in range(30, 211, 30)])
        assert list(pose) == ["drive"]
        assert document.frame(pose).values["carrier"] == pytest.approx(210, abs=0.02)


def test_pulling_a_follower_drives_its_loop_which_stays_closed():
    with open_document(model("slider-crank")) as document:
        (driver,) = free_strides(document, Controls(document))
        (slide,) = (dof for dof in document.dofs.values() if dof.unit == "mm")
        start, goal = (document.resolve_pose({driver: turn})[0] for turn in (50, 110))
        reach = Reach(document, Controls(document), start, slide.moves.leaf_range.start, np.zeros(3))
        way = reach.position(goal) - reach.position(start)
        across = np.cross(way, (1, 2, 3))
        pose = reach.towards(start, reach.position(goal), across / np.linalg.norm(across))
        assert dict(pose) == pytest.approx(dict(goal), abs=0.05)
