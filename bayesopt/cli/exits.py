"""What a program's exit status says about why it ended."""

from enum import Enum, auto


class Exit(Enum):
    SUCCESS = auto()
    FAILURE = auto()
    INTERRUPTED = auto()  # by someone who wanted it to end
    KILLED = auto()  # perhaps by pre-emption, perhaps for the memory that its settings need


_SIGNALS = {1: Exit.INTERRUPTED, 2: Exit.INTERRUPTED, 15: Exit.INTERRUPTED, 9: Exit.KILLED}  # HUP, INT, TERM, KILL
_SHELL_OFFSET = 128  # a shell in between reports a signal as so much more
_WINDOWS = {
    0xC000013A: Exit.INTERRUPTED,  # Ctrl-C, or its console was closed
    0x40010004: Exit.INTERRUPTED,  # the machine is shutting down
    0xFFFFFFFF: Exit.KILLED,  # PowerShell's Stop-Process
    9: Exit.KILLED,  # Python's os.kill and psutil, which pass the signal's number
    15: Exit.KILLED,
}
_TASKKILL = 1  # and Task Manager. It is also the commonest status of a failure, but a failure writes to stderr.


def meaning(status: int, is_windows: bool, wrote_to_stderr: bool) -> Exit:
    """`wrote_to_stderr` counts only what it wrote just before it ended."""
    if status == 0:
        return Exit.SUCCESS
    if is_windows and status == _TASKKILL and not wrote_to_stderr:
        return Exit.KILLED
    if is_windows and status in _WINDOWS:
        return _WINDOWS[status]
    signal = -status if status < 0 else status - _SHELL_OFFSET
    return _SIGNALS.get(signal, Exit.FAILURE)
