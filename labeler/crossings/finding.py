"""Finding bow-shock and magnetopause crossings in labels and proposals."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Final

import numpy as np

from labeler import utc
from labeler.archive.samples import Samples
from labeler.arrays import Array, Codes, Epochs, Indices, Mask, runs
from labeler.classes import REGIONS, TOKENS, UNLABELLED, RegionClass, map_codes
from labeler.crossings.records import (
    NO_POSITION,
    Burst,
    Crossing,
    Kind,
    MixedRegion,
    Search,
    Source,
)
from labeler.ions import SAMPLE_NS
from labeler.predictions.predictions import Predictions
from labeler.predictions.proposals import (
    NOWHERE,
    SHORTEST_VISIT,
    SIDE_OF,
    UPSTREAM,
    Proposals,
)

_LONGEST_BRIDGE: Final = 5 * utc.MINUTE
_SEAM_MARGIN: Final = 7
_SIDE_SAMPLES: Final = 8
_MIXED_MARGIN: Final = 0.2
_MIXED_SAMPLES: Final = 2

RULES: Final = (
    "Each sample takes its label, or the model's proposal where it has none. "
    "A project's own classes count as their parent regions.",
    f"Proposals are smoothed in time: a visit of {SHORTEST_VISIT} clear samples (4.5 s each) "
    "is kept, and a shorter one is not. Labels are taken as they are.",
    "A bow shock lies between SW or IF and MSH, and a magnetopause between MSH and MSP. "
    "The direction is +1 towards the Earth, and -1 away from it.",
    f"Up to {_LONGEST_BRIDGE // utc.MINUTE} minutes of UNK are bridged. A data gap never is.",
    "Where labels end and proposals begin there is no crossing, unless the proposals have "
    f"that crossing themselves within {_SEAM_MARGIN} samples.",
    "The bounds are the centres of the last sample on one side and the first on the other. The "
    "time is where the model's probabilities change over between them, or else their middle.",
    f"The confidence is the mean probability of the less clear side, over {_SIDE_SAMPLES} "
    "samples. A label that a person made or confirmed counts as certain.",
    "A crossing with a verdict keeps its times, and stays whatever the model says. "
    "Only a stroke across it removes it.",
    f"A mixed region is {_MIXED_SAMPLES} or more samples in a row whose two likeliest regions "
    f"differ by less than {_MIXED_MARGIN} in probability.",
)


@dataclass(frozen=True)
class _Changes:
    """The runs on either side of each change of side."""

    begin: Indices
    """The first sample of the run before."""
    before: Indices
    """Its last sample."""
    after: Indices
    end: Indices
    """The first sample of the run after, and the one past its last."""
    old: Array
    new: Array

    def only(self, kept: Mask) -> _Changes:
        return _Changes(*(values[kept] for values in vars(self).values()))


def find_crossings(
    probe: int,
    samples: Samples,
    proposals: Proposals,
    labels: Codes | None = None,
    *,
    unchecked: Mask | None = None,
) -> Search:
    """Search by `RULES`. With no model, use the proposals of `Predictions.on(samples)`.

    `unchecked` marks the labels that were accepted in bulk.
    """
    predictions = proposals.predictions
    labels = np.full(len(samples), UNLABELLED, np.int8) if labels is None else labels
    labelled = labels != UNLABELLED
    proposed, side = sides_of(proposals), sides_of(proposals, labels)
    side[_missed_by_the_brush(samples, labelled, labelled & (side != proposed))] = NOWHERE
    changes = _changes(samples, side)
    seam = labelled[changes.before] != labelled[changes.after]
    changes = changes.only(~seam | _also_in(samples, changes, _changes(samples, proposed)))

    certain = (labelled if unchecked is None else labelled & ~unchecked) | ~predictions.valid
    time = _times(samples, changes, proposals)
    columns = zip(
        time.tolist(),
        samples.centre[changes.before].tolist(),
        samples.centre[changes.after].tolist(),
        [
            Kind.BOW_SHOCK if s == UPSTREAM else Kind.MAGNETOPAUSE
            for s in np.fmin(changes.old, changes.new)
        ],
        (changes.new - changes.old).tolist(),
        [NO_POSITION] * len(time),
        _confidence(changes, proposals, certain).tolist(),
        [
            Source.LABELS if both else Source.MODEL
            for both in labelled[changes.before] & labelled[changes.after]
        ],
        [Burst.UNKNOWN] * len(time),
        strict=True,
    )
    covered = labelled | (predictions.model >= 0)
    first, stop = runs(covered, samples.after_gap)
    first, stop = first[covered[first]], stop[covered[first]]
    spans = zip(samples.epoch[first].tolist(), samples.stop[stop - 1].tolist(), strict=True)
    return Search(
        [Crossing(probe, *row) for row in columns],
        _mixed_regions(probe, samples, predictions),
        [(probe, *span) for span in spans],
        [str(model) for model in predictions.models],
    )


def sides_of_codes(codes: Codes, classes: Sequence[RegionClass]) -> Array:
    """The side of the boundaries that each code lies on."""
    return map_codes(codes, {each.code: SIDE_OF[each.parent] for each in classes}, NOWHERE)


def sides_of(proposals: Proposals, labels: Codes | None = None) -> Array:
    """The side of each sample's label, or of its proposal where it has none."""
    codes = proposals.codes
    if labels is not None:
        codes = np.where(labels != UNLABELLED, labels, codes)
    return sides_of_codes(codes, proposals.predictions.columns)


def _missed_by_the_brush(samples: Samples, labelled: Mask, corrected: Mask) -> Mask:
    """Short holes beside a correction. Those between accepted proposals keep their own."""
    begins = samples.begins_pass
    first, stop = runs(labelled, begins)
    following = stop % max(len(labelled), 1)
    hole = ~labelled[first] & (stop - first < SHORTEST_VISIT) & ~begins[first] & ~begins[following]
    return np.repeat(hole & (corrected[first - 1] | corrected[following]), stop - first)


def _changes(samples: Samples, side: Array) -> _Changes:
    first, stop = runs(side, samples.after_gap)
    stretch = np.cumsum(samples.after_gap[first])
    known = side[first] != NOWHERE
    first, stop, stretch = first[known], stop[known], stretch[known]
    changes = _Changes(
        first[:-1], stop[:-1] - 1, first[1:], stop[1:], side[first[:-1]], side[first[1:]]
    )
    return changes.only(
        (stretch[:-1] == stretch[1:])
        & (np.abs(changes.new - changes.old) == 1)
        & (changes.after - changes.before - 1 <= _LONGEST_BRIDGE / SAMPLE_NS)
    )


def _also_in(samples: Samples, changes: _Changes, others: _Changes) -> Mask:
    found, epoch = np.zeros(len(changes.old), bool), samples.epoch
    margin = _SEAM_MARGIN * SAMPLE_NS - SAMPLE_NS // 2
    for old, new in set(zip(changes.old.tolist(), changes.new.tolist(), strict=True)):
        alike = others.only((others.old == old) & (others.new == new))
        begun = np.searchsorted(epoch[alike.before], epoch[changes.after] + margin)
        ended = np.searchsorted(epoch[alike.after], epoch[changes.before] - margin)
        found |= (changes.old == old) & (changes.new == new) & (begun > ended)
    return found


def _times(samples: Samples, changes: _Changes, proposals: Proposals) -> Epochs:
    """Each bridged sample goes to the two sides in the ratio of their probabilities."""
    bridged = changes.after - changes.before - 1
    change = np.repeat(np.arange(len(bridged)), bridged)
    sample = np.arange(len(change)) + (changes.after - np.cumsum(bridged))[change]
    old, new = (
        proposals.side_probability(s[change], sample) + 1e-6 for s in (changes.old, changes.new)
    )
    stayed = np.bincount(change, old / (old + new), len(bridged))
    time = samples.stop[changes.before] + np.rint(stayed * SAMPLE_NS).astype(np.int64)
    return np.asarray(np.clip(time, samples.centre[changes.before], samples.centre[changes.after]))


def _confidence(changes: _Changes, proposals: Proposals, certain: Mask) -> Array:
    steps = np.arange(_SIDE_SAMPLES)
    means = []
    for side, nearest, direction, length in (
        (changes.old, changes.before, -1, changes.before + 1 - changes.begin),
        (changes.new, changes.after, 1, changes.end - changes.after),
    ):
        inside = steps < length[:, None]
        sample = nearest[:, None] + direction * steps * inside
        probability = np.where(
            certain[sample], 1, proposals.side_probability(side[:, None], sample)
        )
        means.append((probability * inside).sum(axis=1) / inside.sum(axis=1))
    return np.asarray(np.minimum(np.minimum(*means), 1))


def _mixed_regions(probe: int, samples: Samples, predictions: Predictions) -> list[MixedRegion]:
    probability = predictions.regions
    low = predictions.valid.copy()
    for region in probability.T:
        low &= region < (1 + _MIXED_MARGIN) / 2
    unsure = np.flatnonzero(low)
    second, best = np.sort(probability[unsure], axis=1)[:, -2:].T
    close = best - second < _MIXED_MARGIN
    mixed, margin = unsure[close], (best - second)[close]
    first, stop = runs(mixed - np.arange(len(mixed)), samples.after_gap[mixed])
    likeliest = np.argsort(-np.add.reduceat(probability[mixed], first), axis=1)[:, :2]
    margins = np.add.reduceat(margin, first) / (stop - first)
    tokens = [TOKENS[code] for code in REGIONS]
    long = stop - first >= _MIXED_SAMPLES
    columns = samples.epoch[mixed[first]], samples.stop[mixed[stop - 1]], *likeliest.T, margins
    return [
        MixedRegion(probe, start, end, (tokens[one], tokens[other]), mean)
        for start, end, one, other, mean in zip(*(c[long].tolist() for c in columns), strict=True)
    ]
