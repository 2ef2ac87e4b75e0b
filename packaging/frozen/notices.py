"""Gathers the licences of whatever went into the frozen app, from the packages' own metadata."""

import re
import shutil
import sys
import sysconfig
from collections.abc import Iterable
from importlib.metadata import Distribution, distributions
from pathlib import Path

HERE = Path(__file__).parent
_LICENCE_FILE = re.compile(r"licen[cs]e|copying|copyright|notice|sbom", re.IGNORECASE)


def licence_of(package: Distribution) -> str:
    fields = package.metadata
    classifiers = [row.rpartition(" :: ")[2] for row in fields.get_all("Classifier", []) if row.startswith("License")]
    first_line = fields.get("License", "").partition("\n")[0]
    return fields.get("License-Expression") or ", ".join(classifiers) or first_line or "See its licence file"


def packages_holding(sources: Iterable[str]) -> list[Distribution]:
    bundled = set(map(Path, sources))
    found = {one.name.lower(): one for one in distributions() if any(f.locate() in bundled for f in one.files or [])}
    return [found[name] for name in sorted(found)]


def write_notices(app: Path, sources: Iterable[str]) -> None:
    """Write NOTICES.md and licences/ into the app's folder. `sources` are the files that it was made from."""
    licences = app / "licences"
    shutil.copytree(HERE / "licences", licences, dirs_exist_ok=True)
    shutil.copy(_pythons_licence(), licences / "Python.txt")
    rows = []
    for package in packages_holding(sources):
        rows.append(f"| {package.name} | {package.version} | {licence_of(package)} |\n")
        for file in package.files or []:
            if _LICENCE_FILE.search(str(file)) and file.suffix not in (".py", ".pyc"):
                target = licences.joinpath(package.name, *file.parts[1:] or file.parts)
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(file.locate(), target)
    table = "\n## Packages in this build\n\n| Package | Version | Licence, as the package states it |\n|---|---|---|\n"
    text = (HERE / "NOTICES.md").read_text(encoding="utf-8") + table + "".join(rows)
    (app / "NOTICES.md").write_text(text, encoding="utf-8")


def _pythons_licence() -> Path:
    places = [Path(folder, "LICENSE.txt") for folder in (sysconfig.get_path("stdlib"), sys.base_prefix)]
    return next(place for place in places if place.exists())
