"""Files that only their owner, and the machine's administrators, can read.

Windows ignores a file's mode, and gives a new file the access list of its folder. There the list is set outright.
"""

import os
import sys
from contextlib import suppress
from pathlib import Path

if sys.platform == "win32":
    import pywintypes
    import win32api
    import win32file
    import win32security

    def create_private(path: Path) -> None:
        """An empty file, unless there is one."""
        process = win32security.OpenProcessToken(win32api.GetCurrentProcess(), win32security.TOKEN_QUERY)
        user, _ = win32security.GetTokenInformation(process, win32security.TokenUser)
        trustees = [win32security.ConvertSidToStringSid(user), "SY", "BA"]  # also the system and the administrators
        full_access = "".join(f"(A;;FA;;;{trustee})" for trustee in trustees)
        attributes = win32security.SECURITY_ATTRIBUTES()
        attributes.SECURITY_DESCRIPTOR = win32security.ConvertStringSecurityDescriptorToSecurityDescriptor(
            f"D:P{full_access}", win32security.SDDL_REVISION_1
        )
        sharing = win32file.FILE_SHARE_READ | win32file.FILE_SHARE_WRITE
        try:
            handle = win32file.CreateFile(
                str(path), win32file.GENERIC_READ, sharing, attributes, win32file.OPEN_ALWAYS, 0, None
            )
        except pywintypes.error as error:
            raise OSError(None, error.strerror, str(path), error.winerror) from None
        handle.Close()

    def copy_access(source: Path, target: Path) -> None:
        """Let into `target` only those who may open `source`."""
        # A disk may keep no access lists, and a target that another user made has its list from them.
        with suppress(pywintypes.error):
            descriptor = win32security.GetFileSecurity(str(source), win32security.DACL_SECURITY_INFORMATION)
            win32security.SetFileSecurity(str(target), win32security.DACL_SECURITY_INFORMATION, descriptor)

else:

    def create_private(path: Path) -> None:
        """An empty file, unless there is one."""
        # Opening a database that this process has open, and closing it again, would drop SQLite's locks on it.
        with suppress(FileExistsError):
            os.close(os.open(path, os.O_CREAT | os.O_EXCL, 0o600))
