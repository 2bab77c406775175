"""Downloading from a script."""

import logging
from collections.abc import Collection
from pathlib import Path

from labeler.api.problems import warn_of
from labeler.archive.files import default_roots
from labeler.download.order import PRODUCTS, Order
from labeler.download.plan import make_plan
from labeler.download.services import usual_folder
from labeler.download.transfer import download
from labeler.progress import Progress, no_progress
from labeler.selection.arguments import PathLike, Time, path_of, tt2000


def fetch(
    start: Time,
    stop: Time,
    folder: PathLike | None = None,
    *,
    probe: int | Collection[int] = 1,
    products: str | Collection[str] = PRODUCTS,
    burst: bool = False,
    progress: Progress = no_progress,
) -> list[Path]:
    """Download the MMS files of a range that are not here yet.

    Parameters
    ----------
    start, stop : str, datetime, datetime64 or int
        The range [start, stop), in UTC or as TT2000 nanoseconds.
    folder : path, optional
        Where to put the files. By default, pyspedas's data folder.
    probe : int or list of int
        The spacecraft, 1 to 4.
    products : str or list of str
        Any of "dis-dist", "dis-moms" and "fgm". All by default.
    burst : bool
        Download burst files in place of survey ones.
    progress : callable, optional
        Called with the fraction done, from 0 to 1, and a text.

    Returns
    -------
    list of Path
        All of the range's files that are now here. `load` takes them as its `data`.
    """
    probes = probe if isinstance(probe, Collection) else [probe]
    wanted = [products] if isinstance(products, str) else products
    order = Order(tt2000(start), tt2000(stop), probes, wanted, burst)
    places = (usual_folder(), default_roots()) if folder is None else (path_of(folder), [])
    notify = logging.getLogger("labeler").warning
    plan = make_plan(order, *places, progress=progress, notify=notify)
    files = [file.path for file in plan.present]
    warn_of(download(plan, progress=progress, notify=notify, on_file=files.append))
    return sorted(files)
