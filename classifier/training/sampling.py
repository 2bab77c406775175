"""Which labelled samples to train on, and which to hold back for validation."""

from typing import Final

import numpy as np

from labeler import utc
from labeler.archive.samples import Samples
from labeler.arrays import Codes, Epochs, Indices, Mask, runs

VALIDATION_FRACTION: Final = 0.2
_ACCEPTABLE_FRACTIONS: Final = (0.08, 0.4)
_STRETCHES: Final = {
    "whole days": utc.DAY,
    "two-hour stretches": 2 * utc.HOUR,
    "20-minute stretches": 20 * utc.MINUTE,
}
_DRAWS: Final = 300
_FEWEST_PER_SEGMENT: Final = 3


def balanced(samples: Samples, codes: Codes, total: int, random: np.random.Generator) -> Indices:
    """About `total` samples in time order, drawn as the paper does; UNK is left out.

    Each class gets an equal quota, or all that it has. Its segments give in proportion to their
    lengths, and the shortest still give a few.
    """
    first, stop = runs(codes, samples.after_gap)
    length = stop - first
    present = np.unique(codes[codes >= 0])
    given = np.zeros(len(first))
    for code in present:
        own = codes[first] == code
        quota = total / len(present)
        fewest = min(_FEWEST_PER_SEGMENT, quota / own.sum())
        spare = quota - fewest * own.sum()
        given[own] = fewest + spare * length[own] / length[own].sum()
    given = np.floor(given + random.random(len(given)))
    segment = np.repeat(np.arange(len(first)), length)
    shuffled = np.argsort(segment + random.random(len(segment)))
    return np.sort(shuffled[np.arange(len(segment)) - first[segment] < given[segment]])


def held_out(epoch: Epochs, codes: Codes, random: np.random.Generator) -> tuple[Mask, str]:
    """About a fifth of each class's samples, in the longest stretches of time that allow it.

    Neighbouring samples are nearly alike, so a split sample by sample would only test memory.
    Also returns what the stretches are, in words.
    """
    present, member = np.unique(codes, return_inverse=True)
    clock = utc.to_datetime64(epoch).astype(np.int64)
    for name, length in _STRETCHES.items():
        _, stretch = np.unique(clock // length, return_inverse=True)
        counts = np.zeros((stretch.max() + 1, len(present)))
        np.add.at(counts, (stretch, member), 1)
        draws = random.random((_DRAWS, len(counts))) < VALIDATION_FRACTION
        fractions = draws @ counts / counts.sum(axis=0)
        fit = (
            (fractions >= _ACCEPTABLE_FRACTIONS[0]) & (fractions <= _ACCEPTABLE_FRACTIONS[1])
        ).all(axis=1)
        if fit.any():
            miss = np.where(fit, np.abs(fractions - VALIDATION_FRACTION).max(axis=1), np.inf)
            return draws[miss.argmin()][stretch], name
    held = np.zeros(len(epoch), bool)
    for code in present:
        own = np.flatnonzero(codes == code)
        held[own[int(len(own) * (1 - VALIDATION_FRACTION)) :]] = True
    return held, "the last fifth of each class"
