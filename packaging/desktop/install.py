"""Puts stepmotion in your Linux desktop's menu, and under "Open with" for the files that it opens."""

import argparse
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
DATA = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share")
ENTRY = DATA / "applications/stepmotion.desktop"
COPIES = {
    HERE / "stepmotion.xml": DATA / "mime/packages/stepmotion.xml",
    ROOT / "resources/icons/stepmotion.svg": DATA / "icons/hicolor/scalable/apps/stepmotion.svg",
}


def exec_word(path: Path) -> str:
    """Quote a path for the Exec key, which unescapes it once as a string and once as an argument."""
    if re.fullmatch(r"[\w/.+-]+", str(path)):
        return str(path)  # xdg-open's own launcher does not understand quotes
    argument = re.sub(r'["`$\\]', r"\\\g<0>", str(path))
    return '"{}"'.format(argument.replace("\\", "\\\\").replace("%", "%%"))


def install(command: Path) -> None:
    for target in (ENTRY, *COPIES.values()):
        target.parent.mkdir(parents=True, exist_ok=True)
    for source, target in COPIES.items():
        shutil.copyfile(source, target)
    entry = (HERE / ENTRY.name).read_text(encoding="utf-8")
    ENTRY.write_text(entry.replace("Exec=stepmotion", f"Exec={exec_word(command)}"), encoding="utf-8")
    print(f"Wrote {ENTRY}, which runs {command}")


def remove() -> None:
    for target in (ENTRY, *COPIES.values()):
        target.unlink(missing_ok=True)
    print(f"Removed {ENTRY}")


def tell_the_desktop() -> None:
    for program, package, folder in (
        ("update-mime-database", "shared-mime-info", DATA / "mime"),
        ("update-desktop-database", "desktop-file-utils", ENTRY.parent),
    ):
        if not shutil.which(program):
            print(f'"Open with" may not follow until you install {package} and run this again.')
        elif folder.exists():
            subprocess.call([program, folder])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", nargs="?", help="the stepmotion to run (default: the one on PATH, or in .venv)")
    parser.add_argument("--remove", action="store_true", help="take it out again")
    arguments = parser.parse_args()
    candidates = [arguments.command] if arguments.command else ["stepmotion", ROOT / ".venv/bin/stepmotion"]
    if sys.platform != "linux":
        parser.error('this is for Linux. Elsewhere, choose the stepmotion program once under "Open with"')
    try:
        if arguments.remove:
            remove()
        elif found := next(filter(None, map(shutil.which, candidates)), None):
            install(Path(found).absolute())
        else:
            parser.error(f"there is no program {candidates[0]}. Install stepmotion first, or give its path")
    except OSError as error:
        sys.exit(f"{error.filename} could not be changed: {error.strerror}.")
    tell_the_desktop()
