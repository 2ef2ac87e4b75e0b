"""The manual's examples run, and its links lead somewhere."""

import re
import runpy
import shlex
import shutil
from pathlib import Path

import pytest

from stepmotion.resources import FOLDER
from support.commands import run
from support.models import model

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
MODELS = {path.name for path in FOLDER.glob("examples/*.step")} | {"vendor.step"}
CAD_LIBRARIES = ("build123d", "cadquery")  # a user's own, and no dependency


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


def commands_on_examples():
    lines = [line for page in PAGES for block in blocks(page, "sh") for line in block.splitlines()]
    commands = [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("stepmotion ")]
    return [words for words in commands if any(Path(word).name in MODELS for word in words[1:])]


def on_every_page(language):
    return [
        pytest.param(block, id=f"{page.name} {number}")
        for page in PAGES
        for number, block in enumerate(blocks(page, language), 1)
    ]


@pytest.fixture
def among_examples(tmp_path, monkeypatch):
    for folder in (tmp_path, tmp_path / "resources/examples"):
        shutil.copytree(FOLDER / "examples", folder, dirs_exist_ok=True)
    shutil.copy(model("hinge"), tmp_path / "vendor.step")
    (tmp_path / "joints.json").write_text(blocks(ROOT / "docs/annotating.md", "json")[0])
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("words", commands_on_examples(), ids=" ".join)
def test_commands(among_examples, words):
    is_large_picture = "snapshot" in words and "--width" not in words
    ran = run(*words, *(["--width", "200", "--height", "150"] if is_large_picture else []))
    assert (ran.code, ran.err) == (0, "")


def test_clashes_are_reported_as_shown(among_examples):
    command, *shown = blocks(ROOT / "docs/interference.md", "text")[0].splitlines()
    assert run(*shlex.split(command)[2:]).out.splitlines() == shown


@pytest.mark.parametrize("source", on_every_page("python"))
def test_python(among_examples, capsys, source):
    for library in CAD_LIBRARIES:
        if re.search(rf"^(import|from) {library}\b", source, re.MULTILINE):
            pytest.importorskip(library)
    script = Path("example.py").resolve()
    script.write_text(source, encoding="utf-8")
    files = set(Path().iterdir())
    runpy.run_path(str(script), run_name="__main__")
    assert capsys.readouterr().out or set(Path().iterdir()) > files


def test_the_job_file(among_examples):
    Path("jobs.json").write_text(blocks(ROOT / "docs/pictures.md", "json")[0])
    assert len(run("snapshot", "--job", "jobs.json", "--width", 80, "--height", 60, "--json").json["files"]) == 3


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_the_readme_lists_each_page(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
    assert page == PAGES[0] or f"(docs/{page.name})" in PAGES[0].read_text(encoding="utf-8")
