"""The examples in docs/mechanisms.md do what the page says."""

import json
import re
import shutil
from pathlib import Path

from pytest import approx

from stepmotion.core import pose
from stepmotion.resources import FOLDER

PAGE = (Path(__file__).parents[3] / "docs" / "mechanisms.md").read_text(encoding="utf-8")


def block(language):
    return re.search(rf"^```{language}\n(.*?)^```", PAGE, re.DOTALL | re.MULTILINE)[1]


def test_the_file(copy):
    report = pose(copy("four_bar", lambda mech: mech.update(json.loads(block("json")))), kinematics={"crank": 90})
    assert (report["values"]["rocker"], report["warnings"]) == (approx(8.184, abs=1e-3), [])


def test_the_script(tmp_path, monkeypatch, capsys, kernel_reads):
    for file in FOLDER.glob("examples/cam.step*"):
        shutil.copy(file, tmp_path)
    monkeypatch.chdir(tmp_path)
    exec(block("python"), {})
    *_, posed, reloaded = capsys.readouterr().out.splitlines()
    assert json.loads(posed.replace("'", '"'))["float"] == approx(2)
    assert reloaded == posed
