import configparser
import os
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from PySide6.QtGui import QGuiApplication

from stepmotion.core.opening import MODEL_SUFFIXES

FOLDER = Path(__file__).parents[2] / "packaging/desktop"
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="desktop entries are Linux's")


def read_entry(path):
    parser = configparser.ConfigParser(interpolation=None)
    parser.read(path, encoding="utf-8")
    return parser["Desktop Entry"]


def install(data, *arguments):
    command = [sys.executable, FOLDER / "install.py", *arguments]
    return subprocess.run(command, env=os.environ | {"XDG_DATA_HOME": str(data)}, capture_output=True, text=True)


def test_every_kind_of_model_is_offered():
    types = ElementTree.parse(FOLDER / "stepmotion.xml").getroot()
    offered = read_entry(FOLDER / "stepmotion.desktop")["MimeType"].rstrip(";").split(";")
    assert [kind.get("type") for kind in types] == offered
    assert {glob.get("pattern") for glob in types.iterfind(".//{*}glob")} >= {f"*{end}" for end in MODEL_SUFFIXES}


def test_the_window_names_its_entry(window):
    assert (FOLDER / f"{QGuiApplication.desktopFileName()}.desktop").exists()


@on_linux
def test_installing_quotes_the_command_and_removing_leaves_none_of_its_files(tmp_path):
    command = tmp_path / "my $5 tools/stepmotion"
    command.parent.mkdir()
    command.touch(0o755)
    data = tmp_path / "data"
    entry = data / "applications/stepmotion.desktop"

    assert install(data, command).returncode == 0
    assert read_entry(entry)["Exec"] == rf'"{tmp_path}/my \\$5 tools/stepmotion" view %F'
    assert {path.suffix for path in data.rglob("stepmotion.*")} == {".desktop", ".svg", ".xml"}
    if shutil.which("desktop-file-validate"):
        assert subprocess.check_output(["desktop-file-validate", entry]) == b""

    assert install(data, "--remove").returncode == 0
    assert list(data.rglob("stepmotion.*")) == []


@on_linux
def test_a_missing_command_installs_nothing(tmp_path):
    ran = install(tmp_path, tmp_path / "nowhere")
    assert (ran.returncode, "there is no program" in ran.stderr, list(tmp_path.iterdir())) == (2, True, [])
