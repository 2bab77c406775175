"""Dividing a dataset into training, validation and test sets, by whole UTC days.

Samples of one day are much alike, so a day in two sets would make any model look good.
"""

from collections.abc import Sequence
from itertools import combinations
from typing import Final

import numpy as np

from labeler import utc
from labeler.arrays import Array, Codes, Epochs, Mask
from labeler.classes import UNK, RegionClass, counts_text
from labeler.words import counted

SPLITS: Final = ("train", "validation", "test")
_TRAIN, _VALIDATION, _TEST = range(3)
_DRAWS: Final = 2000


def split_by_day(
    epoch: Epochs, codes: Codes, proportions: Sequence[float], reserved: Mask
) -> Array:
    """Each sample's place in `SPLITS`. If there are `reserved` samples, they are the test set.

    The earliest days train and the latest test, unless another choice of days gives the sets
    more of the classes. With too few days, validation is dropped first, and then test.
    """
    split, free = np.full(len(epoch), _TEST, np.int8), ~reserved
    if not free.any():
        return split
    _, day = np.unique(utc.days(epoch[free]), return_inverse=True)
    present, member = np.unique(codes[free], return_inverse=True)
    counts = np.zeros((day.max() + 1, len(present)))
    np.add.at(counts, (day, member), 1)
    order = (_TRAIN, _VALIDATION) if reserved.any() else (_TRAIN, _TEST, _VALIDATION)
    used = sorted([each for each in order if proportions[each] > 0][: len(counts)]) or [_TRAIN]
    wanted = np.take(proportions, used) + 1e-9
    split[free] = np.take(used, _best_days(counts, present != UNK, wanted / wanted.sum()))[day]
    return split


def _best_days(counts: Array, needed: Mask, wanted: Array) -> Array:
    """A set for each day, given its `counts` of each class and the `wanted` size of each set."""
    days, sizes = np.arange(len(counts)), counts.sum(axis=1) / counts.sum()
    # The midnights near each ideal cut, so that years of days stay quick.
    ideal = np.searchsorted(np.cumsum(sizes), np.cumsum(wanted)[:-1])
    near = [cut for cut in days[1:] if (np.abs(ideal - cut) <= len(wanted)).any()]
    cuts = combinations(near, len(wanted) - 1)
    in_order = np.array([np.searchsorted(each, days, "right") for each in cuts])
    drawn = np.random.default_rng(0).choice(len(wanted), (_DRAWS, len(days)), p=wanted)
    choices = np.concatenate([in_order, drawn])
    held = np.stack([(choices == number) @ counts for number in range(len(wanted))], axis=1)
    empty, lacking = held.sum(axis=2) == 0, held[:, :, needed] == 0
    miss = np.abs(held.sum(axis=2) / counts.sum() - wanted).sum(axis=1)
    shuffled = np.arange(len(choices)) >= len(in_order)
    keys = miss, shuffled, lacking.sum(axis=(1, 2)), lacking[:, 0].sum(axis=1), empty.sum(axis=1)
    return np.asarray(choices[np.lexsort(keys)[0]])


def describe_split(
    epoch: Epochs,
    codes: Codes,
    split: Array,
    proportions: Sequence[float],
    classes: Sequence[RegionClass],
) -> list[str]:
    """What each set holds, and what it lacks."""
    lines, days = [], utc.days(epoch)
    present = [each for each in classes if each.code != UNK and each.code in codes]
    for number, name in enumerate(SPLITS):
        if (own := split == number).any():
            extent = counted(len(np.unique(days[own])), "day")
            line = f"{name.capitalize()}: {counts_text(codes[own], classes)}, from {extent}."
            lacking = ", ".join(each.token for each in present if each.code not in codes[own])
            lines.append(f"{line} It lacks {lacking}." if lacking else line)
        elif proportions[number]:
            lines.append(f"There is no {name} set: too few days are left, and no day is split.")
    return lines
