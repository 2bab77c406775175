"""Turning a file's raw times into strictly rising ones."""

import numpy as np

from labeler import utc
from labeler.archive.cdf import CdfFile, Damaged
from labeler.archive.files import DataFile
from labeler.arrays import Epochs, Indices
from labeler.words import counted


def usable_records(cdf: CdfFile, file: DataFile, count: int) -> tuple[Epochs, Indices, list[str]]:
    """Times and record numbers in time order among the first `count`, and what was wrong."""
    problems = [f"{cdf.cut_off}; what still reads is used"] if cdf.cut_off else []
    epoch = cdf.epochs()
    if len(epoch) != count and not cdf.cut_off:
        problems.append(f"it has {len(epoch):,} times, but values for {count:,}")
    epoch = epoch[:count]
    if not len(epoch):
        raise Damaged(file.path, cdf.cut_off or "it has no records")
    plausible = np.flatnonzero((epoch > file.start - utc.DAY) & (epoch < file.latest + utc.DAY))
    if not len(plausible):
        raise Damaged(file.path, "its times are all fill, or far from the time in its name")
    if len(plausible) < len(epoch):
        missing = len(epoch) - len(plausible)
        problems.append(f"it has {counted(missing, 'record')} with no valid time, left out")
        epoch = epoch[plausible]
    if (epoch[1:] <= epoch[:-1]).any():
        problems.append("its times are out of order or repeated; they are sorted and used once")
        epoch, first_seen = np.unique(epoch, return_index=True)
        plausible = plausible[first_seen]
    return epoch, plausible, problems
