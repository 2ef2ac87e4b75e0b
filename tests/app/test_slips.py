"""Slips in the arguments of several commands get a message, and cost no file."""

import math

import pytest

from stepmotion import core
from support.commands import run
from support.models import copy_of, model, sidecar_of

LONG = "x" * 300


@pytest.mark.parametrize(
    "words",
    [
        [LONG],
        ["info", LONG],
        ["check", LONG],
        ["stl", "build", f"{LONG}.glb"],
        ["sweep", model("hinge"), "--drive", "swing=0:9", "--frames", 2, "--csv", f"{LONG}.csv"],
    ],
    ids=lambda words: words[0][:8],
)
def test_a_name_that_is_too_long(words, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ran = run(*words)
    assert ran.code in (1, 2) and LONG in ran.err


def test_a_table_never_replaces_the_model_or_its_sidecar(tmp_path):
    path = copy_of("hinge", tmp_path)
    for target in (path, sidecar_of(path)):
        before = target.read_bytes()
        ran = run("sweep", path, "--drive", "swing=0:9", "--frames", 2, "--csv", target, "--json")
        assert (ran.json["error"]["code"], target.read_bytes()) == ("bad_argument", before)


def test_a_swept_volume_that_could_not_be_saved_is_refused_before_the_sweep(tmp_path):
    path, table = copy_of("hinge", tmp_path), tmp_path / "a.csv"
    ran = run("sweep", path, "--drive", "swing=0:9", "--csv", table, "--swept", "#lever", "--out", path / "a.stl")
    assert (ran.code, "Cannot write" in ran.err, table.exists()) == (2, True, False)


@pytest.mark.parametrize("point", [(1, 2), (1, 2, math.nan), "123", 5], ids=str)
def test_a_probe_that_is_no_point(point):
    with pytest.raises(core.UserError, match="three finite numbers"):
        core.pose(model("hinge"), probes=[("#lever", point)])
