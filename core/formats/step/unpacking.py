"""The text is unpacked from a .stpZ, which may be gzip or zip."""

import gzip
import lzma
import zipfile
import zlib
from pathlib import Path

from ....base import limits
from ....base.issues import Place, UserError
from ....base.progress import Progress
from .faults import GET_AGAIN

_GZIP, _ZIP = b"\x1f\x8b", b"PK\x03\x04"
_SUFFIXES = (".stp", ".step", ".p21")
_FAILURES = (OSError, EOFError, ValueError, RuntimeError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)


def is_packed(path: Path) -> bool:
    return _magic(path).startswith((_GZIP, _ZIP))


def unpack(path: Path, folder: Path, progress: Progress) -> list[Path]:
    """Return the unpacked files: first the model, then those that it may refer to."""
    progress.report("Unpacking")
    try:
        return _unzip(path, folder) if _magic(path) == _ZIP else [_gunzip(path, folder, progress)]
    except _FAILURES as error:
        message = f"{path.name} cannot be unpacked: {error}."
        raise UserError("step.unpack", message, GET_AGAIN, Place(path.name)) from None


def _magic(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(len(_ZIP))


def _gunzip(path: Path, folder: Path, progress: Progress) -> Path:
    text = folder / "model.stp"
    with gzip.open(path) as packed, text.open("wb") as file:
        while block := packed.read(limits.MEGABYTE):
            progress.raise_if_cancelled()
            if file.tell() + len(block) > limits.MODEL_BYTES:
                raise _too_large(path.name)
            file.write(block)
    return text


def _unzip(path: Path, folder: Path) -> list[Path]:
    with zipfile.ZipFile(path) as archive:
        members = [member for member in archive.infolist() if not member.is_dir() and "__MACOSX" not in member.filename]
        members = [member for member in members if Path(member.filename).suffix.lower() in _SUFFIXES] or members
        if sum(member.file_size for member in members) > limits.MODEL_BYTES:
            raise _too_large(path.name)
        named_alike = [member for member in members if Path(member.filename).stem in (path.stem, "ISO-10303")]
        if len(members) != 1 and len(named_alike) != 1:
            message = f"{path.name} holds {len(members)} files, and no one of them is named {path.stem}."
            raise UserError("step.unpack", message, "Unpack it, and open the file that you want.", Place(path.name))
        members.sort(key=lambda member: member not in named_alike)
        return [Path(archive.extract(member, folder)) for member in members]


def _too_large(name: str) -> UserError:
    message = f"{name} unpacks to more than the limit of {limits.size_text(limits.MODEL_BYTES)}."
    return UserError("limit.file_size", message, "Split the model.", Place(name))
