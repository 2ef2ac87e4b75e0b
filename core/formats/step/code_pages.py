"""This module decides the encoding of a STEP file's names.

STEP is ASCII or UTF-8, but some exporters write names in their system's code page and do not say which. The user does.
"""

import codecs
import hashlib
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import platformdirs

from ....base import files, limits
from ....base.issues import UserError
from ....base.progress import Progress
from ....base.wording import quote
from .unpacking import is_packed, unpack

NAME_ENCODING = "step.name_encoding"
ENCODING_VARIABLE = "STEPMOTION_STEP_ENCODING"
STANDARD = "utf-8-sig"
CODE_PAGES = {
    "cp1252": "Western European",
    "cp1250": "Central European",
    "gbk": "Chinese, simplified",
    "cp950": "Chinese, traditional",
    "cp932": "Japanese",
    "cp949": "Korean",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp1257": "Baltic",
    "cp874": "Thai",
    "cp1258": "Vietnamese",
}

_TEXT = rb"\s*'((?:[^']|''){0,400})'\s*"
_NAMED = re.compile(rb"(?:PRODUCT|NEXT_ASSEMBLY_USAGE_OCCURRENCE)\s*\(%s,%s" % (_TEXT, _TEXT))
_MOST_SAMPLES = 12


def text_encoding(path: Path, content_hash: str) -> str:
    """Return what was chosen for this file, or else what the environment names, or else UTF-8."""
    by_content, by_path = map(_chosen_in, _choice_files(path, content_hash))
    if by_path and not by_content and _is_utf8(path):  # it has been exported anew, and properly
        by_path = None
    name = by_content or by_path or os.environ.get(ENCODING_VARIABLE) or STANDARD
    try:
        "".encode(name)
    except (LookupError, UnicodeError):
        message = f"{ENCODING_VARIABLE} is {quote(name)}, which is not an encoding."
        raise UserError("step.encoding", message, "Set it to one such as gbk, cp932 or cp1252, or unset it.") from None
    return codecs.lookup(name).name


def choose_encoding(path: Path, content_hash: str, encoding: str) -> None:
    """Remember one of `CODE_PAGES` for the file, its copies and its later versions. `STANDARD` forgets the choice."""
    for choice in _choice_files(path, content_hash):
        files.write_bytes(choice, encoding.encode())


def raw_names(path: Path, progress: Progress) -> list[bytes]:
    """Return the first few names that are not ASCII, as the file has them."""
    files.check_readable(path, limits.MODEL_BYTES)
    with TemporaryDirectory(prefix="stepmotion-") as scratch:
        text = unpack(path, Path(scratch), progress)[0] if is_packed(path) else path
        return list(islice(_distinct_names(text), _MOST_SAMPLES))


def _is_utf8(path: Path) -> bool:
    try:
        return all(True for _ in codecs.iterdecode(_blocks(path), "utf-8"))
    except (UnicodeError, OSError):
        return False


def _distinct_names(path: Path) -> Iterator[bytes]:
    seen = set()
    for block in _blocks(path):
        for identifier, name in () if block.isascii() else _NAMED.findall(block.translate(None, b"\r\n")):
            if not (name := name or identifier).isascii() and name not in seen:
                seen.add(name)
                yield name.replace(b"''", b"'")


def _blocks(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        yield from iter(partial(file.read, limits.MEGABYTE), b"")


def _choice_files(path: Path, content_hash: str) -> list[Path]:
    """The choices are settings, since the cache may be deleted, and the model's folder may not be ours to write in."""
    root = os.environ.get("STEPMOTION_SETTINGS_DIR")
    folder = Path(root, "stepmotion") if root else platformdirs.user_config_path("stepmotion", False, roaming=True)
    path_hash = hashlib.sha256(os.fsencode(os.path.normcase(files.real(path)))).hexdigest()
    return [files.absolute(folder) / "encodings" / name for name in (content_hash, f"path-{path_hash}")]


def _chosen_in(choice: Path) -> str | None:
    with suppress(OSError, UnicodeError):
        return name if (name := choice.read_text("ascii").strip()) in CODE_PAGES else None
    return None
