"""One editor at a time for each project."""

import os
import socket
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

from labeler.errors import LabelerError
from labeler.identity import login_name


class ProjectInUse(LabelerError):
    """Another process is editing the project."""


def hold(folder: Path) -> FileLock:
    """Take the folder's lock. The operating system lets go of it when its holder dies."""
    lock, holder = FileLock(folder / "editor.lock", thread_local=False), folder / "editor.txt"
    try:
        lock.acquire(timeout=0)
    except Timeout:
        who = "another copy of MMS Labeler"
        with suppress(OSError):
            who = holder.read_text("utf-8") or who
        raise ProjectInUse(f"{folder} is being edited by {who}; close it there first") from None
    except OSError as error:
        raise LabelerError(f"{folder} cannot be edited: {error.strerror}") from error
    with suppress(OSError):  # On a full disk the labels must still open, to be read and exported.
        holder.write_text(
            f"{login_name()} on {socket.gethostname()}, process {os.getpid()}", "utf-8"
        )
    return lock
