"""The UTC days that a project keeps for testing. No training or teaching uses their labels."""

from collections.abc import Iterable

import numpy as np

from labeler import utc
from labeler.arrays import Array, Epochs, Mask
from labeler.project.project import Project


def reserved_days(project: Project) -> Array:
    """In order, as `datetime64[D]`."""
    return np.array(project.database.setting("reserved days", []), "M8[D]")


def is_reserved(project: Project, epoch: Epochs) -> Mask:
    """Whether each time lies on a reserved day."""
    days = reserved_days(project)
    return np.isin(utc.days(epoch), days) if len(days) else np.zeros(len(epoch), bool)


def reserve(project: Project, times: Iterable[int], *, release: bool = False) -> None:
    """Reserve the days that hold these times, or release them."""
    change = np.setdiff1d if release else np.union1d
    days = change(reserved_days(project), utc.days(np.fromiter(times, np.int64)))
    project.database.set("reserved days", [str(day) for day in days])
