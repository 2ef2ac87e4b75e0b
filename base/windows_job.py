"""A Windows job object does for a worker what a process group and a lifeline do on other systems.

The parent holds its only handle. When that closes, as it does if the parent dies, Windows ends the worker and all that
the worker has started. The worker joins by name, since in a venv the parent knows only the process of its launcher.
"""

import ctypes
import sys
import uuid
from ctypes import wintypes

assert sys.platform == "win32"

_EXTENDED_LIMITS = 9  # JobObjectExtendedLimitInformation
_KILL_ON_CLOSE = 0x2000
_MAY_ASSIGN = 0x1
_THIS_PROCESS = wintypes.HANDLE(-1)

_kernel = ctypes.WinDLL("kernel32", use_last_error=True)
_kernel.CreateJobObjectW.restype = _kernel.OpenJobObjectW.restype = wintypes.HANDLE


class _Limits(ctypes.Structure):
    """This is JOBOBJECT_EXTENDED_LIMIT_INFORMATION on 64 bits. Only its flags are set."""

    _fields_ = (("times", ctypes.c_int64 * 2), ("flags", wintypes.DWORD), ("others", ctypes.c_uint64 * 15))


class WindowsJob:
    def __init__(self) -> None:
        self.name = f"stepmotion-{uuid.uuid4()}"
        self._handle = wintypes.HANDLE(_kernel.CreateJobObjectW(None, self.name))
        limits = _Limits(flags=_KILL_ON_CLOSE)
        if not _kernel.SetInformationJobObject(
            self._handle, _EXTENDED_LIMITS, ctypes.byref(limits), ctypes.sizeof(limits)
        ):
            raise ctypes.WinError(ctypes.get_last_error())

    def close(self) -> None:
        _kernel.CloseHandle(self._handle)


def join(name: str) -> bool:
    """Put this process in the job. Return False if the job is gone, and so its parent."""
    if not (handle := wintypes.HANDLE(_kernel.OpenJobObjectW(_MAY_ASSIGN, False, name))):
        return False
    _kernel.AssignProcessToJobObject(handle, _THIS_PROCESS)
    _kernel.CloseHandle(handle)
    return True
