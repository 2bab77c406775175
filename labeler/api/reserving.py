"""Keeping days for testing."""

from collections.abc import Sequence

from labeler.errors import LabelerError
from labeler.project.project import Project
from labeler.project.reserved_days import reserve, reserved_days
from labeler.selection.arguments import PathLike, Time, path_of, times_of


def reserve_days(
    project: PathLike, days: Time | Sequence[Time] = (), *, release: bool = False
) -> list[str]:
    """Keep whole UTC days for testing, as the `reserve` command does.

    No training uses their labels, and they are the test set of an exported dataset.

    Parameters
    ----------
    project : path
        The project's folder. To change the days, its window must be closed.
    days : time or list of times, optional
        Each stands for its day, such as "2017-12-14". With none, nothing changes.
    release : bool
        Free these days again.

    Returns
    -------
    list of str
        All the days that are now reserved.
    """
    times = times_of(days)
    if release and not times:
        raise LabelerError("name the days to release")
    with Project(path_of(project), edit=bool(times)) as opened:
        if times:
            reserve(opened, times, release=release)
        return [str(day) for day in reserved_days(opened)]
