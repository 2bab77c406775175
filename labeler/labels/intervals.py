"""Labels as arrays of time intervals."""

import re
from bisect import bisect_left, bisect_right
from dataclasses import dataclass, field
from datetime import UTC, datetime
from enum import IntEnum
from typing import Final

import numpy as np

from labeler.archive.samples import Samples
from labeler.arrays import Array, Codes, Epochs, Indices, Mask, containing, runs
from labeler.classes import UNLABELLED
from labeler.identity import author_name

INTERVAL: Final = np.dtype(
    [("start", np.int64), ("stop", np.int64), ("code", np.int8), ("provenance_id", np.int32)]
)
"""[start, stop) has the class `code`; `provenance_id` is the number of its `Provenance`."""

Intervals = Array
"""`INTERVAL` rows in time order, with no overlaps."""

NO_PROVENANCE: Final = -1
"""Stands in for a provenance number where there is no label."""


class Origin(IntEnum):
    PAINTED = 0
    ACCEPTED = 1
    IMPORTED = 2
    PREDICTED = 3
    """A prediction that nobody has looked at: in the output of `classify`, not in projects."""


def _now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%S")


@dataclass(frozen=True)
class Provenance:
    """Who made a label, when, and how."""

    origin: Origin
    source: str = ""
    """The model it was accepted from, or the file it was imported from."""
    author: str = field(default_factory=author_name)
    made_at: str = field(default_factory=_now)
    checked: bool = False
    """Whether a person painted it, or accepted it while looking at it."""
    model: str = ""
    """The `short_hash` of the model that proposed it, if one did."""

    @property
    def from_a_model(self) -> bool:
        return bool(self.model) or self.origin in (Origin.ACCEPTED, Origin.PREDICTED)

    @classmethod
    def painted(cls) -> Provenance:
        return cls(Origin.PAINTED, checked=True)

    @classmethod
    def parse(
        cls, origin: Origin, source: str, author: str, made_at: str, checked: bool | None = None
    ) -> Provenance:
        """From the texts of a file, where a source names its model as `name (hash)`.

        Files of format 1 have no `checked`, and end the source with ", confirmed" instead.
        """
        plain = source.removesuffix(", confirmed") if origin == Origin.ACCEPTED else source
        if checked is None:
            checked = origin == Origin.PAINTED or plain != source
        hashes = [] if origin == Origin.PAINTED else re.findall(r"\(([0-9a-f]{12})\)", plain)
        return cls(origin, plain, author, made_at, checked, hashes[-1] if hashes else "")


def intervals(
    start: Array, stop: Array, code: Array | int, provenance_id: Array | int = 0
) -> Intervals:
    rows = np.empty(len(start), INTERVAL)
    rows["start"], rows["stop"], rows["code"], rows["provenance_id"] = (
        start,
        stop,
        code,
        provenance_id,
    )
    return rows


def covering(
    samples: Samples,
    part: slice,
    codes: Codes | int,
    *,
    only: Mask | None = None,
    provenance_id: Array | int = 0,
) -> Intervals:
    """Intervals that give a slice of samples their codes. They meet exactly, and skip gaps.

    `codes`, `only` and `provenance_id` are single values, or have one for each sample of the slice.
    """
    epoch = samples.epoch[part]
    codes, provenance_id = (
        np.broadcast_to(codes, epoch.shape),
        np.broadcast_to(provenance_id, epoch.shape),
    )
    only = np.ones(len(epoch), bool) if only is None else only
    breaks = (
        samples.after_gap[part]
        | (only != np.roll(only, 1))
        | (provenance_id != np.roll(provenance_id, 1))
    )
    first, stop = runs(codes, breaks)
    first, stop = first[only[first]], stop[only[first]]
    stops = samples.stop[range(len(samples))[part].start + stop - 1]
    return intervals(epoch[first], stops, codes[first], provenance_id[first])


def labels_at(rows: Intervals, times: Epochs) -> tuple[Codes, Array]:
    """The code and provenance number at each of some rising times."""
    rows = rows[overlapping(rows, int(times[0]), int(times[-1]) + 1) if len(times) else slice(0)]
    first, stop = np.searchsorted(times, rows["start"]), np.searchsorted(times, rows["stop"])
    # Unlabelled and labelled runs alternate, so that one repeat fills everything.
    lengths = np.diff(np.column_stack([first, stop]).ravel(), prepend=0, append=len(times))
    codes = np.full(len(lengths), UNLABELLED, np.int8)
    provenance_id = np.full(len(lengths), NO_PROVENANCE, np.int32)
    codes[1::2], provenance_id[1::2] = rows["code"], rows["provenance_id"]
    return np.repeat(codes, lengths), np.repeat(provenance_id, lengths)


def overlapping(rows: Intervals, start: int, stop: int) -> slice:
    """The rows that overlap [start, stop)."""
    # NumPy's search would first copy the whole strided column.
    first = bisect_right(rows["stop"], start)
    return slice(first, max(first, bisect_left(rows["start"], stop)))


def _edges(first: Intervals, second: Intervals) -> Epochs:
    """The distinct starts and stops. A stable sort only merges; `np.unique` is 30 times slower."""
    edges = np.concatenate([first["start"], first["stop"], second["start"], second["stop"]])
    edges.sort(kind="stable")
    return edges[np.diff(edges, prepend=edges[:1] - 1) > 0]


def without(rows: Intervals, cuts: Intervals) -> Intervals:
    """What is left of `rows` outside `cuts`."""
    if not len(cuts):
        return rows.copy()
    edges = _edges(rows, cuts)
    owner = containing(rows["start"], rows["stop"], edges[:-1])
    kept = (owner >= 0) & (containing(cuts["start"], cuts["stop"], edges[:-1]) < 0)
    pieces = rows[owner[kept]]
    pieces["start"], pieces["stop"] = edges[:-1][kept], edges[1:][kept]
    return pieces


def touched(rows: Intervals, cuts: Intervals) -> Mask:
    """Which of `rows` overlap any of `cuts`."""
    begun = np.searchsorted(cuts["start"], rows["stop"])
    return np.asarray(begun > np.searchsorted(cuts["stop"], rows["start"], side="right"))


def in_order(rows: Intervals) -> Intervals:
    return rows[np.argsort(rows["start"], kind="stable")]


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
    edges = _edges(first, second)
    start, stop = edges[:-1], edges[1:]
    under, over = (containing(rows["start"], rows["stop"], start) for rows in (first, second))
    both = (under >= 0) & (over >= 0)
    pieces = second[over[both]]
    pieces["start"], pieces["stop"] = start[both], stop[both]
    return pieces, under[both]


def outside_gaps(rows: Intervals, samples: Samples) -> Intervals:
    """Without the gaps between stretches of data. A row with no samples is still awaiting them."""
    starts, stops = samples.stretches
    gaps = intervals(stops[:-1], starts[1:], 0)
    first, stop = (samples.centred_before(rows[edge]) for edge in ("start", "stop"))
    return in_order(np.concatenate([without(rows[first < stop], gaps), rows[first == stop]]))
