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
    """Download what is missing of [start, stop), by default into pyspedas's data folder.

    Returns all of the range's files that are now here, which `load` takes as its data.
    """
    probes = probe if isinstance(probe, Collection) else [probe]
    wanted = [products] if isinstance(products, str) else products
    order = Order(tt2000(start), tt2000(stop), probes, wanted, burst)
    places = (usual_folder(), default_roots()) if folder is None else (path_of(folder), [])
    say = logging.getLogger("labeler").warning
    plan = make_plan(order, *places, progress=progress, say=say)
    files = [file.path for file in plan.present]
    warn_of(download(plan, progress=progress, say=say, on_file=files.append))
    return sorted(files)
