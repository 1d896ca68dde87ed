"""On Windows: a program with all that it starts, in a job object, which the system ends when this process dies."""

import ctypes
import subprocess
import sys
from collections.abc import Sequence
from ctypes import wintypes
from typing import Any

import psutil

assert sys.platform == "win32"

# Named as in the Windows API.
_CREATE_SUSPENDED = 0x4
_PROCESS_TERMINATE = 0x1
_PROCESS_SET_QUOTA = 0x100
_JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE = 0x2000
_JOB_OBJECT_EXTENDED_LIMIT_INFORMATION = 9

_kernel = ctypes.WinDLL("kernel32", use_last_error=True)
_kernel.CreateJobObjectW.restype = wintypes.HANDLE
_kernel.OpenProcess.restype = wintypes.HANDLE


class _BasicLimits(ctypes.Structure):
    _fields_ = (
        ("PerProcessUserTimeLimit", wintypes.LARGE_INTEGER),
        ("PerJobUserTimeLimit", wintypes.LARGE_INTEGER),
        ("LimitFlags", wintypes.DWORD),
        ("MinimumWorkingSetSize", ctypes.c_size_t),
        ("MaximumWorkingSetSize", ctypes.c_size_t),
        ("ActiveProcessLimit", wintypes.DWORD),
        ("Affinity", ctypes.c_size_t),
        ("PriorityClass", wintypes.DWORD),
        ("SchedulingClass", wintypes.DWORD),
    )


class _ExtendedLimits(ctypes.Structure):
    _fields_ = (
        ("BasicLimitInformation", _BasicLimits),
        ("IoInfo", ctypes.c_ulonglong * 6),
        ("MemoryLimitsAndPeaks", ctypes.c_size_t * 4),
    )


class ProcessTree:
    def __init__(self, arguments: Sequence[str], **options: Any) -> None:
        self._job = _new_job()
        # Suspended, so that it starts nothing before it is in the job. In a group of its own, it gets no Ctrl-C.
        flags = _CREATE_SUSPENDED | subprocess.CREATE_NEW_PROCESS_GROUP
        try:
            self.root: subprocess.Popen[str] = subprocess.Popen(arguments, creationflags=flags, **options)
        except BaseException:
            self.close()
            raise
        try:
            _assign(self._job, self.root.pid)
            psutil.Process(self.root.pid).resume()
        except BaseException:
            self.root.kill()
            self.close()
            raise

    def end(self) -> None:
        _kernel.TerminateJobObject(self._job, 1)

    def close(self) -> None:
        _kernel.CloseHandle(self._job)


def _new_job() -> wintypes.HANDLE:
    job = wintypes.HANDLE(_checked(_kernel.CreateJobObjectW(None, None)))
    limits = _ExtendedLimits(_BasicLimits(LimitFlags=_JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE))
    kind = _JOB_OBJECT_EXTENDED_LIMIT_INFORMATION
    _checked(_kernel.SetInformationJobObject(job, kind, ctypes.byref(limits), ctypes.sizeof(limits)))
    return job


def _assign(job: wintypes.HANDLE, pid: int) -> None:
    process = wintypes.HANDLE(_checked(_kernel.OpenProcess(_PROCESS_SET_QUOTA | _PROCESS_TERMINATE, False, pid)))
    try:
        _checked(_kernel.AssignProcessToJobObject(job, process))
    finally:
        _kernel.CloseHandle(process)


def _checked(result: int | None) -> int:
    if not result:
        raise ctypes.WinError(ctypes.get_last_error())
    return result
