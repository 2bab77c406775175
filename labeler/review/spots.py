"""The spots on a page that deserve a closer look."""

from enum import IntEnum
from functools import partial
from typing import Final

import numpy as np

from labeler import utc
from labeler.archive.samples import Samples
from labeler.arrays import Array, Codes, Mask, runs
from labeler.classes import UNLABELLED
from labeler.lazy_rows import Table
from labeler.predictions.proposals import DOUBTFUL_FROM, NOVEL_ABOVE, SHORTEST_VISIT, Proposals
from labeler.project.review_store import Marks


class Reason(IntEnum):
    """Where several meet, the spot gets the last."""

    SUDDEN = 1
    """The spectrum changes suddenly and the class does not, so a visit may have been missed."""
    DOUBTFUL = 2
    UNFAMILIAR = 3
    SKIPPED = 4
    """Somebody put it off, in a project of format 1."""
    DISAGREEMENT = 5
    """A label that is not checked differs from the proposal."""
    COMPARED = 6
    """Another track differs."""


SPOT: Final = np.dtype(
    [
        ("start", np.int64),
        ("stop", np.int64),
        ("reason", np.int8),
        ("code", np.int8),
        ("doubt", np.float32),
    ]
)
"""`code` is the other side's class in a disagreement. `doubt` is a rough count of wrong samples."""

_FLUX_FLOOR: Final = np.float32(3e4)
"""In keV/(cm² s sr keV). Fainter channels hold a few counts, and flicker."""
_SUDDEN_DECADES: Final = 0.35
_TOP_CHANNELS, _SUDDEN_AT_THE_TOP = 8, 0.3
"""The foreshock differs from the wind only at high energies, so those are also taken alone."""
_CHUNK: Final = 4096
_JOINED_WITHIN: Final = 12
"""Samples. Spots that are closer than this are looked at together."""
_LEAST_RUN: Final = 3
_LEAST_DOUBT: Final = 0.05


def sudden_changes(flux: Table) -> Mask:
    """The samples before and after which the spectrum differs much, over a shortest visit.

    It asks no model, so it finds what a model misses without any doubt.
    """
    sudden, width = np.zeros(len(flux), bool), SHORTEST_VISIT
    for first in range(width, len(flux) - width + 1, _CHUNK):
        level = np.log10(np.fmax(flux[first - width : first + _CHUNK + width - 1], 0) + _FLUX_FLOOR)
        steps = level[width:] - level[:-width]
        count = len(steps) - width + 1
        change = np.sum([steps[shift : shift + count] for shift in range(width)], axis=0) / width
        squared = np.einsum("nc,nc->n", change, change) / flux.shape[1]
        top = np.abs(change[:, -_TOP_CHANNELS:].mean(axis=1))
        sudden[first : first + count] = (squared > _SUDDEN_DECADES**2) | (top > _SUDDEN_AT_THE_TOP)
    return sudden


def find_spots(
    samples: Samples,
    proposals: Proposals,
    marks: Marks,
    sudden: Mask,
    compared: Codes,
    unfamiliar: float,
) -> Array:
    """`SPOT` rows in time order. Only another track can put one on checked labels.

    `compared` is what that track says where it disagrees, and `UNLABELLED` elsewhere.
    `unfamiliar` is what `unfamiliar_above` gives.
    """
    proposed, doubt, unchecked = proposals.codes, proposals.doubt[:], ~marks.checked
    lasting = partial(_lasting, samples.begins_pass)
    shown = np.where(marks.codes == UNLABELLED, proposed, marks.codes)
    reason = np.zeros(len(samples), np.int8)
    explained = samples.after_gap | (shown != np.roll(shown, 1))
    reason[sudden & ~_widened(explained, SHORTEST_VISIT) & (shown >= 0)] = Reason.SUDDEN
    reason[lasting((doubt >= DOUBTFUL_FROM) & (proposed >= 0))] = Reason.DOUBTFUL
    reason[lasting(proposals.predictions.novelty[:] > unfamiliar)] = Reason.UNFAMILIAR
    reason = _joined(reason * unchecked, samples) * unchecked

    differs = lasting(unchecked & (proposed >= 0) & (shown != proposed))
    disputed = compared != UNLABELLED
    reason[marks.skipped & unchecked] = Reason.SKIPPED
    reason[differs] = Reason.DISAGREEMENT
    reason[disputed] = Reason.COMPARED
    other = np.where(disputed, compared, np.where(differs, proposed, np.int8(UNLABELLED)))
    doubt = np.fmax(doubt, _LEAST_DOUBT)
    doubt[differs | disputed] = 1

    first, stop = runs(reason, samples.after_gap | (other != np.roll(other, 1)))
    spots = np.empty(len(first), SPOT)
    spots["start"], spots["stop"] = samples.epoch[first], samples.stop[stop - 1]
    spots["reason"], spots["code"] = reason[first], other[first]
    spots["doubt"] = np.add.reduceat(doubt, first)
    return spots[spots["reason"] > 0]


def around(start: int, stop: int) -> tuple[int, int]:
    """The range in which a spot is shown, with enough on both sides to judge it."""
    margin = max((stop - start) // 2, 8 * utc.MINUTE)
    return start - margin, stop + margin


def unfamiliar_above(novelty: Table) -> float:
    """A model trained on widely varied data finds little new, so its outliers count too."""
    some = novelty[::16]
    known = some[~np.isnan(some)]
    usual = np.median(known) if len(known) else 0
    return float(np.clip(2 * usual, NOVEL_ABOVE / 2, NOVEL_ABOVE))


def _lasting(begins_pass: Mask, chosen: Mask) -> Mask:
    first, stop = runs(chosen, begins_pass)
    return chosen & np.repeat(stop - first >= _LEAST_RUN, stop - first)


def _widened(chosen: Mask, margin: int) -> Mask:
    near = np.flatnonzero(chosen)[:, None] + np.arange(1 - margin, margin)
    wide = np.zeros_like(chosen)
    wide[near.clip(0, len(chosen) - 1)] = True
    return wide


def _joined(reason: Array, samples: Samples) -> Array:
    """Close neighbours become one run, with the last of their reasons."""
    first, stop = runs(reason > 0, samples.after_gap)
    inside = ~samples.after_gap[first] & ~samples.after_gap[stop % max(len(reason), 1)]
    joined = (reason > 0) | np.repeat(inside & (stop - first < _JOINED_WITHIN), stop - first)
    first, stop = runs(joined, samples.after_gap)
    return np.repeat(np.maximum.reduceat(reason, first), stop - first)
