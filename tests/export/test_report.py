"""The checks as one HTML file."""

import hashlib
from base64 import b64decode
from html.parser import HTMLParser
from io import BytesIO

import numpy as np
import pytest
from PIL import Image

from stepmotion import export
from stepmotion.core import UserError
from stepmotion.core.attaching import save_mech
from support.clashes import cube_at, rigged
from support.commands import run
from support.contracts import CASES
from support.linkages import ORIGIN, X, entry

HOSTILE = '<script>alert("x")</script> & <img src=x>'


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.sources, self.text = set(), [], ""
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.sources += [value for key, value in attributes if key in ("src", "href")]

    def handle_data(self, data):
        self.text += data


def red_share(source):
    red, green, _ = np.array(Image.open(BytesIO(b64decode(source.partition(",")[2])))).astype(int).T
    return (red > green + 80).mean()


def test_a_report_has_the_hash_the_faults_in_pictures_and_what_was_accepted_with_names_as_text(tmp_path):
    solids = {"rail": cube_at((0, 9, 0), 2), "ram": cube_at(ORIGIN, 4), HOSTILE: cube_at((32, 0, 0), 4)}
    solids["plug"] = cube_at((0, 10, 0), 2)
    accepted = [{"a": "#rail", "b": "#plug", "why": "<b>Pressed in</b>"}]
    document = rigged(tmp_path, solids, [entry("x", "rail", "ram", ORIGIN, X, "slider")], accepted=accepted)
    report = export.build_report(document, tmp_path / "out.html", drive="x=0:60", frames=7, prove=True)
    page = Page(tmp_path / "out.html")
    assert (report["file"], report["interference"]["pairCount"]) == (str(tmp_path / "out.html"), 1)
    for text in (
        hashlib.sha256(document.path.read_bytes()).hexdigest(),
        "The mechanism, which is not saved",
        "A sweep of x 0 to 60",
        f"ram and {HOSTILE} overlap at x = 30 mm.",
        "32 mm³ (mesh)",
        "<b>Pressed in</b>",
        "No proof is possible",
        "Mates that are not checked: x.",
    ):
        assert text in page.text
    assert "script" not in page.tags
    assert [source[:23] for source in page.sources] == ["data:image/jpeg;base64,"] * 3
    assert [red_share(source) > 0.002 for source in page.sources] == [False, True, True]


def test_a_mechanism_that_has_just_been_saved_is_cited_by_its_file(tmp_path):
    document = rigged(tmp_path, {"a": cube_at(ORIGIN, 1)}, [], up="y")
    saved = save_mech(document)
    export.build_report(document, tmp_path / "out.html")
    text = Page(tmp_path / "out.html").text
    assert (hashlib.sha256(saved.read_bytes()).hexdigest() in text, "not saved" in text) == (True, False)


def test_connection_checks_make_a_report_of_their_own(tmp_path):
    folder = CASES / "two-turns"
    ran = run("check", folder / "scene.usda", folder / "quarters.contract.json", "--report", tmp_path / "out.html")
    text = Page(tmp_path / "out.html").text
    assert (ran.code, "A check failed" in text, ran.out.splitlines()[0].partition(": ")[2] in text) == (1, True, True)


def test_a_bad_name_is_refused_before_any_work(tmp_path):
    document = rigged(tmp_path, {"a": cube_at(ORIGIN, 1)}, [])
    with pytest.raises(UserError, match="not an HTML file"):
        export.build_report(document, document.path)
