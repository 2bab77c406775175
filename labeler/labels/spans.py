"""Operations on whole sets of intervals."""

import numpy as np

from labeler.archive.samples import Samples
from labeler.arrays import Indices, containing, runs
from labeler.labels.intervals import Intervals, in_order, intervals, overlapping, without


def length(rows: Intervals) -> int:
    return int((rows["stop"] - rows["start"]).sum())


def clipped(rows: Intervals, start: int, stop: int) -> Intervals:
    rows = rows[overlapping(rows, start, stop)].copy()
    rows["start"], rows["stop"] = np.maximum(rows["start"], start), np.minimum(rows["stop"], stop)
    return rows


def joined_up(rows: Intervals) -> Intervals:
    """Neighbours that meet, and have the same class and provenance, become one."""
    before = np.roll(rows, 1)
    apart = (rows["start"] != before["stop"]) | (rows["provenance_id"] != before["provenance_id"])
    first, stop = runs(rows["code"], apart)
    return intervals(
        rows["start"][first],
        rows["stop"][stop - 1],
        rows["code"][first],
        rows["provenance_id"][first],
    )


def paired(first: Intervals, second: Intervals) -> tuple[Intervals, Indices]:
    """The pieces of `second` that lie on `first`, and the row of `first` under each."""
    edges = np.sort(
        np.concatenate([first["start"], first["stop"], second["start"], second["stop"]])
    )
    start, stop = edges[:-1], edges[1:]
    under, over = (containing(rows["start"], rows["stop"], start) for rows in (first, second))
    both = (under >= 0) & (over >= 0) & (start < stop)
    pieces = second[over[both]]
    pieces["start"], pieces["stop"] = start[both], stop[both]
    return pieces, under[both]


def outside_gaps(rows: Intervals, samples: Samples) -> Intervals:
    """Without the gaps between stretches of data. A row with no samples is still awaiting them."""
    starts, stops = samples.stretches
    gaps = intervals(stops[:-1], starts[1:], 0)
    first, stop = (np.searchsorted(samples.centre, rows[edge]) for edge in ("start", "stop"))
    return in_order(np.concatenate([without(rows[first < stop], gaps), rows[first == stop]]))
