import json

import pytest

from stepmotion import export
from stepmotion.core import UserError, open_document
from stepmotion.export.annotating.reattaching import plan_reattachment, reattach
from stepmotion.sidecar import couple, revolute
from support.made_steps import Step
from support.models import clip_script, codes, sidecar_of

SCRIPT = clip_script("m.get('#o1.3').translate([t, 0, 0]); m.get('base'); const o1 = 2; if (t > 9) m.get(`o1.${o1}`);")


@pytest.fixture
def stale(rig, out):
    """The rig, exported again with a new first part, the hand moved 7 mm along y, and no tool."""
    hinge = {"origin": (45, 5, 0), "direction": (0, 0, 1), "limits": (-90, 90)}
    mates = [
        revolute("wrist", parent="#base", child="#hand", **hinge),
        revolute("grip", parent="#hand", child="#tool", **hinge),
    ]
    mates.append(revolute("spin", parent="#base", child="#pin_2", **hinge))
    kinematics = {"mates": mates, "couplings": [couple("go", {"wrist": 1, "grip": 2})], "poses": {"shut": {"grip": 5}}}
    painted = [{"targets": ["#hand", "#tool", "#lower"], "material": "red"}]
    materials = {"definitions": {"red": {"baseColor": "#FF0000"}}, "assignments": painted}
    export.annotate(rig, out, kinematics=kinematics, materials=materials, animation=SCRIPT)
    step = Step()
    root, arm, box = step.product("rig"), step.product("arm"), step.product("box", step.box())
    step.place(box, arm, "lower", at=(0, 0, 40))
    places = {"cover": (0, 50, 0), "base": (0, 0, 0), "arm": (20, 0, 0), "hand": (40, 7, 0)}
    for name, at in [*places.items(), ("pin", (100, 0, 0)), ("pin", (80, 0, 0))]:
        step.place(arm if name == "arm" else box, root, name, at=at)
    return step.write(out)


def outcomes(plan):
    return {(match.subject, match.name, match.status) for match in plan.matches}


def test_parts_are_found_by_the_names_that_they_had(stale):
    old, document = sidecar_of(stale).read_bytes(), open_document(stale)
    assert codes(document) == ["sidecar.stale"]
    plan = plan_reattachment(document)
    assert sidecar_of(stale).read_bytes() == old
    assert outcomes(plan) == {
        *[("mate", "wrist", "matched"), ("mate", "grip", "lost"), ("mate", "spin", "matched")],
        *[("coupling", "go", "unsure"), ("pose", "shut", "lost")],
        *[("material", "red", "matched"), ("material", "red", "lost")],
        *[("clip", "o1.3", "matched"), ("clip", "computed ids", "unsure")],
    }
    stale.with_name("out.step.json.bak").write_text("earlier")
    backup = reattach(plan)
    assert (backup.name, backup.read_bytes()) == ("out.step.json.bak2", old)
    with open_document(stale) as mended:
        wrist, spin = mended.sidecar.mates
        assert (codes(mended), wrist.child_id, wrist.axis.origin, spin.child_id) == ([], "o1.4", (45, 12, 0), "o1.5")
        assert mended.sidecar.assignments == {"o1.4": "red", "o1.3.1": "red"}
        assert mended.sidecar.animation.source == SCRIPT.replace("#o1.3", "#o1.4")


def test_without_the_earlier_model_only_labels_are_sure(stale):
    sidecar = json.loads(sidecar_of(stale).read_bytes())
    sidecar_of(stale).write_text(json.dumps(sidecar | {"documentHash": "0" * 64}))
    plan = plan_reattachment(open_document(stale))
    assert outcomes(plan) >= {("mate", "wrist", "matched"), ("mate", "grip", "lost"), ("mate", "spin", "unsure")}
    mended = json.loads(plan.new_content)
    assert mended["appearance"]["assignments"] == {"o1.4": "red"}
    assert mended["kinematics"]["mates"][0]["axis"]["origin"] == [45, 5, 0]


def test_a_sidecar_that_changed_meanwhile_is_left_alone(stale):
    plan = plan_reattachment(open_document(stale))
    sidecar_of(stale).write_text("{}")
    with pytest.raises(UserError, match="changed after"):
        reattach(plan)
    assert sorted(path.name for path in stale.parent.iterdir()) == ["out.step", "out.step.json"]
