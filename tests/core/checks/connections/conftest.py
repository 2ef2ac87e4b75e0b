import json
import shutil

import pytest

from stepmotion.core import open_document
from stepmotion.core.checks.connections import proving
from support.made_steps import Step, write_sidecar


@pytest.fixture(scope="session")
def parts_file(tmp_path_factory):
    """o1.1 base, o1.2 arm, o1.3 follower and o1.4 tool, and o1.5 hand (o1.5.1 palm, o1.5.2 thumb): 10 mm cubes."""
    step = Step()
    root, hand, box = step.product("rig"), step.product("hand"), step.product("box", step.box())
    for name in ("base", "arm", "follower"):
        step.place(box, root, name)
    step.place(box, root, "tool", at=(45, 0, 0), x=(0, 1, 0))
    step.place(box, hand, "palm")
    step.place(box, hand, "thumb", at=(0, 50, 0))
    step.place(hand, root, "hand", at=(100, 0, 0))
    return step.write(tmp_path_factory.mktemp("parts") / "rig.step")


@pytest.fixture
def short_scan(monkeypatch):
    """For tests in which the scan for a witness has nothing to find."""
    monkeypatch.setattr(proving, "SCANNED_TIMES", 64)


@pytest.fixture
def rig(parts_file, tmp_path):
    """Opens those parts with a script, a sidecar's mates and the keys of a mechanism file."""
    documents = []

    def make(script=None, mates=(), mech=None, laws=None):
        path = tmp_path / "rig.step"
        shutil.copy(parts_file, path)
        sections = {"animation": {"language": "javascript", "source": script}} if script else {}
        write_sidecar(path, **sections, **({"kinematics": {"mates": list(mates)}} if mates else {}))
        if mech:
            path.with_name("rig.step.mech.json").write_text(json.dumps({"version": 1} | mech))
        documents.append(open_document(path, **({"laws": laws} if laws else {})))
        return documents[-1]

    yield make
    for document in documents:
        document.close()
