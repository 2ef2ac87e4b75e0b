"""Files are read with a limit, and written so that a failure never costs the file that was there."""

import errno
import hashlib
import os
import stat
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from itertools import count
from pathlib import Path

from .issues import UserError
from .limits import size_text
from .progress import Progress

PathLike = str | os.PathLike[str]

# Unlike pathlib's methods, these say no to a name that is too long, and do not raise.
exists, is_file, is_folder = os.path.exists, os.path.isfile, os.path.isdir

_OPEN_ELSEWHERE = (5, 32)  # Windows's ERROR_ACCESS_DENIED and ERROR_SHARING_VIOLATION
_TRIES, _PAUSE_S = 20, 0.05
_waiting: ContextVar[Progress | None] = ContextVar("waiting", default=None)


def absolute(path: PathLike) -> Path:
    """Expand `~` too. Unlike `Path.expanduser`, this does not raise on a file called `~part.step`."""
    return Path(os.path.expanduser(path)).absolute()  # noqa: PTH111


def real(path: Path) -> Path:
    """Follow links. Unlike `Path.resolve`, this does not raise on a link that leads to itself."""
    return Path(os.path.realpath(path))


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


def check_replaceable(path: Path) -> None:
    """Refuse an output that is read-only, is no regular file, or cannot be reached, such as a link to itself."""
    try:
        mode = path.stat().st_mode
    except FileNotFoundError:
        return
    except OSError as error:
        raise _unwritable(path, error) from None
    if not stat.S_ISREG(mode):
        raise UserError("file.unwritable", f"Cannot write {path}: it is a folder or a device.", "Choose another name.")
    if not (mode & 0o222 and os.access(path, os.W_OK)):  # `access` alone says yes to an administrator
        remedy = "Make it writable, or choose another name."
        raise UserError("file.unwritable", f"Cannot write {path}: it is read-only.", remedy)


@contextmanager
def replacing(path: Path, is_cache: bool = False) -> Iterator[Path]:
    """Yield a temporary path that becomes `path` if the block ends well, and is removed otherwise.

    The new file gets the old one's permissions, and is on the disk before it takes its place, unless `is_cache`.
    """
    check_replaceable(path)
    target = real(path)  # through a link, write the file that it points to
    partial = target.with_name(f".{os.getpid()}-{threading.get_native_id()}-{target.name[-48:]}.part")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        yield partial
        if is_cache:
            partial.replace(target)
        else:
            sync(partial)
            _copy_permissions(target, partial)
            _put_in_place(partial, target)
    except OSError as error:
        raise _unwritable(path, error) from None
    finally:
        with suppress(OSError):
            partial.unlink()


def sync(path: Path) -> None:
    """Wait until the file is on the disk. A network drive may tell only now that it is full."""
    with path.open("rb+") as file:
        try:
            os.fsync(file.fileno())
        except OSError as error:
            if error.errno not in (errno.EINVAL, errno.ENOTSUP):  # some file systems cannot be asked
                raise


@contextmanager
def waiting_for_open_files(progress: Progress) -> Iterator[None]:
    """In the block, an output that another program has open is waited for, until it is closed or we are cancelled."""
    token = _waiting.set(progress)
    try:
        yield
    finally:
        _waiting.reset(token)


def write_bytes(path: Path, content: bytes) -> None:
    with replacing(path) as partial:
        partial.write_bytes(content)


def discard_partials(folder: Path, process_id: int) -> None:
    """Remove what a killed process left half written in `folder`."""
    for partial in folder.glob(f".{process_id}-*.part"):
        with suppress(OSError):
            _retry_while_open(partial.unlink)  # Windows takes a moment to close a killed process's files


def is_closed_pipe(error: OSError) -> bool:
    """Say whether a write failed because its reader has gone, which Windows calls an invalid argument."""
    return isinstance(error, BrokenPipeError) or (sys.platform == "win32" and error.errno == errno.EINVAL)


def _unwritable(path: Path, error: OSError) -> UserError:
    remedy = "Check the folder's permissions and free space, or choose another place."
    return UserError("file.unwritable", f"Cannot write {path}: {error.strerror or error}.", remedy)


def _copy_permissions(old: Path, new: Path) -> None:
    with suppress(OSError):  # there may be no old file, and some file systems have no permissions
        status = old.stat()
        new.chmod(stat.S_IMODE(status.st_mode))
        if sys.platform != "win32":
            os.chown(new, -1, status.st_gid)
            os.chown(new, status.st_uid, -1)  # only an administrator may


def _put_in_place(partial: Path, target: Path) -> None:
    """Windows does not replace a file that is open. The finished one is then kept under another name."""
    while not _retry_while_open(lambda: partial.replace(target)):
        if progress := _waiting.get():
            progress.report(f"{target.name} is open in another program. Close it to finish")
            continue
        names = (target.with_stem(f"{target.stem}-new{f'-{number}' * (number > 1)}") for number in count(1))
        kept = partial.rename(next(name for name in names if not os.path.lexists(name)))
        remedy = f"Close it and try again, or use {kept.name}, which is the finished file."
        raise UserError("file.unwritable", f"Cannot replace {target}: it is open in another program.", remedy)


def _retry_while_open(action: Callable[[], object]) -> bool:
    """Return whether it was done. A virus scanner or an indexer has a file open for only a moment."""
    for _ in range(_TRIES):
        try:
            action()
        except PermissionError as error:
            if getattr(error, "winerror", None) not in _OPEN_ELSEWHERE:
                raise
            time.sleep(_PAUSE_S)
        else:
            return True
    return False
