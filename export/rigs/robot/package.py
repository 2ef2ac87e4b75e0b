"""A ROS 2 package goes around a URDF. Its other files are written once, and are then their user's to edit."""

import re
from pathlib import Path
from string import Template
from xml.etree.ElementTree import ParseError, parse

from .... import resources
from ....base import files
from ....base.issues import UserError
from ....base.wording import listing
from ....core.model.geometry import Floats
from ...meshes.request import PACKAGE_ENDING
from .links import ROOT
from .naming import SIGNATURE, identifier

# Each file, and its template in `resources/ros`.
_TEMPLATES = {
    "package.xml": "package.xml",
    "CMakeLists.txt": "CMakeLists.txt",
    "launch/display.launch.py": "display.launch.py.in",
    "rviz/display.rviz": "display.rviz",
}
_HEAD_BYTES = 500  # of a file, within which it says who wrote it


class Package:
    def __init__(self, folder: Path) -> None:
        """Refuse a folder in which the URDF would take the place of somebody else's."""
        self.folder = folder
        self.name = _declared_name(folder / "package.xml") or identifier(folder.name, "robot").lower()
        self.robot = self.name.removesuffix(PACKAGE_ENDING) or self.name
        self.urdf = folder / "urdf" / f"{self.robot}.urdf"
        self.scaffolding = [folder / name for name in _TEMPLATES]
        if _is_foreign(self.urdf):
            message = f"{self.urdf} was not written by stepmotion, and would be replaced."
            raise UserError("robot.foreign_file", message, "Move it away, or choose another folder.")

    def missing_files(self, centre: Floats, size: float, warnings: list[str]) -> dict[Path, bytes]:
        """RViz is to look at a model of this centre and size."""
        numbers = {"distance": 2 * size, "cell": size / 5, **dict(zip("xyz", centre.tolist(), strict=True))}
        fields = {"package": self.name, "robot": self.robot, "root": ROOT, "signature": SIGNATURE}
        fields |= {name: f"{number:.4f}" for name, number in numbers.items()}
        if foreign := [name for name in _TEMPLATES if _is_foreign(self.folder / name)]:
            warnings.append(f"The folder's own {listing(foreign)} stayed. See that it installs meshes and urdf.")
        return {
            path: Template(resources.read_text(f"ros/{template}")).substitute(fields).encode()
            for path, template in zip(self.scaffolding, _TEMPLATES.values(), strict=True)
            if not files.exists(path)
        }


def _declared_name(manifest: Path) -> str | None:
    if not files.is_file(manifest):
        return None
    try:
        name = parse(manifest).findtext("name", "").strip()
    except (ParseError, OSError, ValueError, LookupError):
        name = ""
    if not re.fullmatch(r"\w[\w-]*", name, re.ASCII):
        message = f"{manifest} does not give the name of a ROS package."
        raise UserError("robot.foreign_file", message, "Mend it, or choose another folder.")
    return name


def _is_foreign(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return SIGNATURE.encode() not in file.read(_HEAD_BYTES)
    except OSError:
        return files.exists(path)
