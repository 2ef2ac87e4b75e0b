"""This module gives a STEP file's text as the kernel needs it, and finds the faults that show without parsing."""

import codecs
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from ....base import limits
from ....base.issues import Place, UserError
from ....base.progress import Progress
from ..xbf import XBF_SUFFIX
from .faults import GET_AGAIN
from .unpacking import is_packed, unpack

_SNIFFED_BYTES = 65536


@dataclass(frozen=True, slots=True)
class StepFile:
    name: str  # of the user's file, for messages
    text: Path  # unpacked, and in UTF-8
    home: Path  # the files that it refers to are beside this one
    is_xbf: bool = False
    has_lost_letters: bool = False  # some of its bytes meant nothing in the encoding

    @property
    def is_by_kernel(self) -> bool:
        """This is true if the header says that Open CASCADE wrote the file."""
        with self.text.open("rb") as file:
            return b"Open CASCADE" in file.read(_SNIFFED_BYTES).partition(b"ENDSEC")[0]


@contextmanager
def plain_text(path: Path, encoding: str, progress: Progress) -> Iterator[StepFile]:
    """Yield the file itself, or a copy if it is packed or not plain ASCII."""
    if path.suffix.lower() == XBF_SUFFIX:  # it is binary
        yield StepFile(path.name, path, path, is_xbf=True)
        return
    with ExitStack() as stack:

        def scratch() -> Path:
            return Path(stack.enter_context(TemporaryDirectory(prefix="stepmotion-")))

        try:
            text, *others = unpack(path, scratch(), progress) if is_packed(path) else [path]
            home = text if others else path
            _check_whole(text, path.name)
            has_lost_letters = False
            if not _is_ascii(text) or not str(text).isprintable():  # the kernel opens only Unicode paths
                written, text = text, scratch() / "model.stp"
                has_lost_letters = _to_utf8(written, encoding, text)
        except OSError as error:
            message = f"Cannot read {path.name}, or make a working copy of it: {error.strerror or error}."
            remedy = "Check that the file is still there, and that the temporary folder has room."
            raise UserError("file.unreadable", message, remedy, Place(path.name)) from None
        yield StepFile(path.name, text, home, has_lost_letters=has_lost_letters)


def _is_ascii(path: Path) -> bool:
    with path.open("rb") as file:
        return all(block.isascii() for block in iter(partial(file.read, limits.MEGABYTE), b""))


def _to_utf8(path: Path, encoding: str, target: Path) -> bool:
    """Return whether letters were lost.

    The kernel stops at a byte-order mark, and makes plausible wrong letters of bytes that are not UTF-8.
    """

    def convert(errors: str) -> None:
        with path.open("rb") as file, target.open("w", encoding="utf-8", newline="") as copy:
            copy.writelines(codecs.iterdecode(map(_rejoined, file), encoding, errors))

    try:
        convert("strict")
    except UnicodeDecodeError:
        convert("replace")
        return True
    return False


def _rejoined(line: bytes) -> bytes:
    """STEP ignores line breaks, so an exporter may put one in the middle of a character."""
    bare = line.rstrip(b"\r\n")
    return line if bare[-1:].isascii() else bare


def _check_whole(path: Path, name: str) -> None:
    with path.open("rb") as file:
        head = file.read(_SNIFFED_BYTES)
        file.seek(max(0, path.stat().st_size - _SNIFFED_BYTES))
        tail = file.read()
    place = Place(name)
    if not head.removeprefix(codecs.BOM_UTF8).strip():
        raise UserError("step.empty", f"{name} is empty.", GET_AGAIN, place)
    if head.startswith(b"version https://git-lfs"):
        raise UserError("step.not_step", f"{name} is only a Git LFS pointer.", "Run git lfs pull.", place)
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise UserError("step.not_step", f"{name} was saved as UTF-16, which STEP forbids.", "Save it as UTF-8.", place)
    if b"ISO-10303-21" not in head.upper():
        what = "a web page" if b"<html" in head.lower() else "not a STEP file"
        raise UserError("step.not_step", f"{name} is {what}: it does not begin with ISO-10303-21.", GET_AGAIN, place)
    if b"END-ISO-10303-21" not in tail.upper():
        message = f"{name} is cut short: it does not end with END-ISO-10303-21."
        raise UserError("step.truncated", message, GET_AGAIN, place)
