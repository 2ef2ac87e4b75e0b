import itertools
import json
import random
import re
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from stepmotion.base.worker import PYTHON_VARIABLE, Worker
from stepmotion.core import UserError, open_document
from stepmotion.export import glb, step, stl, threemf
from stepmotion.export.annotating.reproducible import steadied
from stepmotion.sidecar import revolute
from support.made_steps import rig
from support.models import model, sidecar_of

LIFT = revolute("lift", parent="#base", child="#arm", origin=(0, 0, 0), direction=(0, 0, 1), limits=(0, 90))
_seconds = itertools.count()


def write_rig(_, path):
    """As both libraries do, it stamps the time."""
    Path(path).write_text(rig().text().replace("2026-01-01T00:00:00", f"2026-01-01T00:00:{next(_seconds):02}"))


def stand_in(library, **members):
    return type("Model", (), {"__module__": f"{library}.shapes", **members})()


@pytest.fixture(autouse=True)
def build123d(monkeypatch):
    monkeypatch.setitem(sys.modules, "build123d", SimpleNamespace(export_step=write_rig))


@pytest.fixture
def script(tmp_path):
    """Runs text as a script in a folder that is not the working directory, and returns its names."""

    def run_script(source):
        names = {"__file__": str(tmp_path / "script.py"), "calls": [], "LIFT": LIFT, "stand_in": stand_in}
        exec(source, names := names | {"step": step, "stl": stl, "glb": glb, "threemf": threemf})
        return SimpleNamespace(**names)

    return run_script


@pytest.mark.parametrize(
    "made",
    [
        stand_in("build123d", wrapped=1, label=""),
        stand_in("build123d", part="a builder's"),
        stand_in("cadquery", export=write_rig),
        stand_in("cadquery", exportStep=write_rig),
    ],
)
def test_an_annotation_edit_never_changes_the_step_file(out, made):
    assert step(out=out)(lambda: made)() is made
    first = out.stat().st_ino, out.read_bytes()
    step(out=out, kinematics={"mates": [LIFT]})(lambda: made)()
    assert (out.stat().st_ino, out.read_bytes()) == first
    assert list(open_document(out).dofs) == ["lift"]


def test_stacked_decorators_make_the_model_once_and_write_beside_the_script(script, tmp_path):
    (tmp_path / "joints.json").write_text(json.dumps({"mates": [LIFT]}))
    ran = script(
        "@stl\n"
        "def piece():\n"
        "    return stand_in('build123d')\n"
        "@glb(out='web/up.glb', kinematics={'lift': 90})\n"
        "@step(kinematics='joints.json')\n"
        "@threemf\n"
        "def crane():\n"
        "    calls.append(1)\n"
        "    return piece()\n"
    )
    assert [path.name for path in tmp_path.iterdir()] == ["joints.json"]
    ran.crane()
    names = sorted(path.relative_to(tmp_path).as_posix() for path in tmp_path.rglob("*.*"))
    assert (ran.calls, names) == ([1], ["crane.3mf", "crane.step", "crane.step.json", "joints.json", "web/up.glb"])
    ran.piece()
    assert open_document(tmp_path / "piece.stl").assembly.triangle_count == 11 * 12


def test_a_function_that_returns_no_model_is_told_so(out):
    with pytest.raises(UserError, match="returned nothing"):
        step(out=out)(lambda: None)()
    assert not sidecar_of(out).parent.exists()


def test_the_workers_can_come_from_another_environment(monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "OCP", SimpleNamespace(__version__="7.9.3.1"))
    with pytest.raises(UserError, match=f"needs 8.*{PYTHON_VARIABLE}"):
        step(out=tmp_path / "a.step")(lambda: stand_in("cadquery", export=write_rig))()
    monkeypatch.setenv(PYTHON_VARIABLE, str(tmp_path / "python"))
    with pytest.raises(UserError, match=PYTHON_VARIABLE):
        Worker("json")


def test_counters_and_the_order_of_colours_do_not_show():
    text = model("hinge").read_bytes()
    start, end = re.search(rb"#(\d+) = MECHANICAL_DESIGN", text).span()[0], text.rindex(b"ENDSEC")
    entities = re.findall(rb"#\d+ = .*?;\n", text[start:end], re.DOTALL)
    numbers = [entity.split()[0] for entity in entities]
    renamed = dict(zip(numbers, random.Random(1).sample(numbers, len(numbers)), strict=True))
    roots_first = sorted(entities, key=lambda entity: (b"MECHANICAL" not in entity, renamed[entity.split()[0]]))
    shuffled = re.sub(rb"#\d+", lambda found: renamed.get(found[0], found[0]), b"".join(roots_first))
    other = re.sub(rb"OCCURRENCE\('(\d+)", rb"OCCURRENCE('99\1", text[:start]) + shuffled + text[end:]
    assert other != text
    assert steadied(other) == steadied(text)
    assert steadied(text).count(b";\n") == text.count(b";\n")
