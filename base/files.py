"""Reading with a limit, and writing so that a failure never costs the file that was there."""

import hashlib
import os
import stat
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from .issues import UserError
from .limits import size_text

PathLike = str | os.PathLike[str]

# Unlike pathlib's methods, these say no to a name that is too long, and do not raise.
exists, is_file, is_folder = os.path.exists, os.path.isfile, os.path.isdir


def absolute(path: PathLike) -> Path:
    """Expand `~` too. Unlike `Path.expanduser`, this does not raise on a file called `~part.step`."""
    return Path(os.path.expanduser(path)).absolute()  # noqa: PTH111


def check_readable(path: Path, limit_bytes: int) -> None:
    """Refuse anything but a readable, regular file within the limit."""
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise UserError("file.unreadable", f"{path} is not a file.", "Name a file, not a folder or a device.")
        path.open("rb").close()
    except FileNotFoundError:
        raise UserError("file.missing", f"There is no file {path}.", "Check the name and the folder.") from None
    except OSError as error:
        raise UserError(
            "file.unreadable", f"Cannot read {path}: {error.strerror}.", "Check its name and permissions."
        ) from None
    if status.st_size > limit_bytes:
        raise UserError(
            "limit.file_size",
            f"{path.name} is {size_text(status.st_size)}; the limit is {size_text(limit_bytes)}.",
            "Split it, or leave out what is not needed.",
        )


def read_bytes(path: Path, limit_bytes: int) -> bytes:
    check_readable(path, limit_bytes)
    return path.read_bytes()


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def sha256_if_readable(path: Path) -> str | None:
    try:
        return sha256_of(path) if path.is_file() else None
    except OSError:
        return None


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a temporary path that becomes `path` if the block ends well, and is removed otherwise."""
    target = path.resolve()  # through a link, write the file that it points to
    partial = target.with_name(f".{os.getpid()}-{threading.get_native_id()}-{target.name[-48:]}.part")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        yield partial
        partial.replace(target)
    except OSError as error:
        raise UserError(
            "file.unwritable",
            f"Cannot write {path}: {error.strerror or error}.",
            "Check the folder's permissions and free space, or choose another place.",
        ) from None
    finally:
        with suppress(OSError):
            partial.unlink()


def write_bytes(path: Path, content: bytes) -> None:
    with replacing(path) as partial:
        partial.write_bytes(content)


def discard_partials(folder: Path, process_id: int) -> None:
    """Remove what a killed process left half written in `folder`."""
    for partial in folder.glob(f".{process_id}-*.part"):
        partial.unlink(missing_ok=True)
