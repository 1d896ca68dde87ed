"""Telling whether a file is on another machine's disk, where SQLite's locks and shared memory do not hold."""

import sys
from pathlib import Path

import psutil

# As Linux and macOS name them, less any "fuse." in front. The folders that a virtual machine shares with its host
# (9p, virtiofs) are left out, since some containers have no other disk.
_NETWORK_FILE_SYSTEMS = {
    *("nfs", "nfs4", "cifs", "smb3", "smbfs", "afpfs", "afs", "webdav", "davfs", "sshfs"),  # file servers
    *("lustre", "gpfs", "beegfs", "ceph", "ceph-fuse", "glusterfs", "panfs", "wekafs", "gfs2", "ocfs2"),  # clusters
    *("s3fs", "gcsfuse", "rclone", "juicefs"),  # object stores
}


def is_on_network_drive(path: Path) -> bool:
    """The path must be resolved. On Windows that turns a mapped drive's letter into the name of its share."""
    if sys.platform == "win32":
        return not path.drive.endswith(":")
    return _file_system(path).removeprefix("fuse.") in _NETWORK_FILE_SYSTEMS


def _file_system(path: Path) -> str:
    try:
        mounts = psutil.disk_partitions(all=True)
    except OSError:  # a sandbox may hide them
        return ""
    kinds = {Path(mount.mountpoint): mount.fstype for mount in mounts}  # a later mount covers an earlier one
    for place in (path, *path.parents):
        if place in kinds:
            return kinds[place]
    return ""
