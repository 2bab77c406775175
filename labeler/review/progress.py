"""How far the work has come on each day."""

from typing import Final

import numpy as np

from labeler import utc
from labeler.archive.samples import Samples
from labeler.arrays import Array
from labeler.classes import UNLABELLED
from labeler.project.review_store import Marks

DAY: Final = np.dtype(
    [(name, np.int64) for name in ("start", "stop", "samples", "labelled", "checked", "waiting")]
)
"""The reach of a UTC day's samples, counts of them, and the items of the queue that wait there."""


def by_day(samples: Samples, marks: Marks, items: Array) -> Array:
    """A `DAY` row for each day that has samples."""
    if not len(samples):
        return np.empty(0, DAY)
    dates = utc.days(samples.epoch[[0, -1]])
    midnights = utc.from_datetime64(np.arange(dates[0], dates[1] + 1))
    first = np.unique(np.searchsorted(samples.epoch, midnights))
    stop = np.append(first[1:], len(samples))
    days = np.empty(len(first), DAY)
    days["start"], days["stop"] = samples.epoch[first], samples.stop[stop - 1]
    days["samples"] = stop - first
    days["labelled"] = np.add.reduceat(marks.codes != UNLABELLED, first, dtype=np.int32)
    days["checked"] = np.add.reduceat(marks.checked, first, dtype=np.int32)
    day = np.searchsorted(days["start"], items["start"][~items["skipped"]], side="right") - 1
    days["waiting"] = np.bincount(day, minlength=len(days))
    return days
