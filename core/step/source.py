"""The text of a STEP file, before the kernel sees it: unpacking, and faults that show without parsing."""

import gzip
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

from ...base import limits
from ...base.issues import Place, UserError

_BYTE_ORDER_MARK = b"\xef\xbb\xbf"
_SNIFFED_BYTES = 65536
GET_AGAIN = "Export or copy the file again."


@contextmanager
def plain_text(path: Path) -> Iterator[Path]:
    """Yield a file that holds the STEP text: `path` itself, or an unpacked copy. A .stpZ may be gzip or zip."""
    with path.open("rb") as file:
        magic = file.read(4)
    if not magic.startswith((b"\x1f\x8b", b"PK\x03\x04")):
        _check_whole(path, path.name)
        yield path
        return
    with TemporaryDirectory(prefix="stepmotion-") as folder:
        try:
            text = _unzip(path, Path(folder)) if magic.startswith(b"PK") else _gunzip(path, Path(folder))
        except (OSError, EOFError, zlib.error, zipfile.BadZipFile, RuntimeError) as error:
            message = f"{path.name} cannot be unpacked: {error}."
            raise UserError("step.unpack", message, GET_AGAIN, Place(path.name)) from None
        _check_whole(text, path.name)
        yield text


def _gunzip(path: Path, folder: Path) -> Path:
    text = folder / "model.stp"
    with gzip.open(path) as packed:
        _copy_within_limit(packed, text, path.name)
    return text


def _unzip(path: Path, folder: Path) -> Path:
    """Unpack every STEP file of the archive, since the first may refer to the others."""
    with zipfile.ZipFile(path) as archive:
        members = [member for member in archive.infolist() if not member.is_dir() and "__MACOSX" not in member.filename]
        steps = [member for member in members if Path(member.filename).suffix.lower() in (".stp", ".step", ".p21")]
        members = steps or members
        if sum(member.file_size for member in members) > limits.MODEL_BYTES:
            raise _too_large(path.name)
        named_alike = [member for member in members if Path(member.filename).stem in (path.stem, "ISO-10303")]
        if len(members) != 1 and len(named_alike) != 1:
            message = f"{path.name} holds {len(members)} files, and none is named {path.stem}."
            raise UserError("step.unpack", message, "Unpack it, and open the file that you want.", Place(path.name))
        unpacked = {member: Path(archive.extract(member, folder)) for member in members}
    return unpacked[(named_alike or members)[0]]


def _copy_within_limit(packed: IO[bytes] | gzip.GzipFile, target: Path, name: str) -> None:
    with target.open("wb") as file:
        while block := packed.read(limits.MEGABYTE):
            if file.tell() + len(block) > limits.MODEL_BYTES:
                raise _too_large(name)
            file.write(block)


def _too_large(name: str) -> UserError:
    message = f"{name} unpacks to more than the limit of {limits.size_text(limits.MODEL_BYTES)}."
    return UserError("limit.file_size", message, "Split the model.", Place(name))


def _check_whole(path: Path, name: str) -> None:
    with path.open("rb") as file:
        head = file.read(_SNIFFED_BYTES)
        file.seek(max(0, path.stat().st_size - _SNIFFED_BYTES))
        tail = file.read()
    place = Place(name)
    if not head.removeprefix(_BYTE_ORDER_MARK).strip():
        raise UserError("step.empty", f"{name} is empty.", GET_AGAIN, place)
    if head.startswith(b"version https://git-lfs"):
        raise UserError("step.not_step", f"{name} is only a Git LFS pointer.", "Run git lfs pull.", place)
    if head.startswith((b"\xff\xfe", b"\xfe\xff")):
        raise UserError("step.not_step", f"{name} was saved as UTF-16, which STEP forbids.", "Save it as UTF-8.", place)
    if b"ISO-10303-21" not in head.upper():
        what = "a web page" if b"<html" in head.lower() else "not a STEP file"
        raise UserError("step.not_step", f"{name} is {what}: it does not begin with ISO-10303-21.", GET_AGAIN, place)
    if b"END-ISO-10303-21" not in tail.upper():
        raise UserError(
            "step.truncated", f"{name} is cut short: it does not end with END-ISO-10303-21.", GET_AGAIN, place
        )
