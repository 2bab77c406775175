"""Finding foreshock transients: a hot, slowed or deflected core in a weak field, amid the wind."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Final

import numpy as np

from labeler import utc
from labeler.archive.samples import Samples
from labeler.archive.timeline import Timeline
from labeler.arrays import Array, Epochs, Floats, Indices, Mask, runs
from labeler.classes import UNK, UNLABELLED
from labeler.crossings.finding import sides_of_codes
from labeler.crossings.observed import Observed
from labeler.crossings.records import Transient
from labeler.ions import SAMPLE_NS
from labeler.physics import quantities
from labeler.physics.shocks import ratio
from labeler.predictions.proposals import UPSTREAM, Proposals

_LONGEST: Final = 4 * utc.MINUTE
_FLOW_REACH: Final = 5 * utc.MINUTE
_SURROUNDINGS: Final = 8 * utc.MINUTE
_LEAST_CALM: Final = 2 / 3
_DISTURBED_FLOW: Final = 0.25
"""This and the next five are in terms of the calm wind around."""
_CORE_FLOW: Final = 0.3
_CORE_WIDTH: Final = 2
_CORE_FIELD: Final = 1.3
_CORE_DENSITY: Final = 2
_EDGE_FIELD: Final = 1.5
_CORE_SAMPLES: Final = 4
_CORE_FRACTION: Final = 0.15
_CORE_FILL: Final = 0.4
_EDGE_SAMPLES: Final = 6

RULES: Final = (
    f"A candidate for a foreshock transient disturbs the wind for up to {_LONGEST // utc.MINUTE} "
    f"minutes, with SW or IF on both sides, and {_LEAST_CALM:.0%} of the "
    f"{_SURROUNDINGS // utc.MINUTE} minutes on either side are calm wind.",
    f"At least {_CORE_SAMPLES} of its samples, and {_CORE_FRACTION:.0%} of them, are its core, "
    f"and they fill {_CORE_FILL:.0%} of the time from the first of them to the last. "
    f"Against the calm wind, their velocity differs by over {_CORE_FLOW:.0%}, their spectrum is "
    f"over {_CORE_WIDTH} times as wide, their field is under {_CORE_FIELD} times as strong, and "
    f"their spectrum gives under {_CORE_DENSITY} times the density.",
    f"Its edges reach as far as the field is over {_EDGE_FIELD} times the wind's. It counts as "
    "UNK, and so has no shocks. A label of MSH or MSP, or a confirmed crossing, overrules it.",
)


def with_transients(
    timeline: Timeline, proposals: Proposals, decided: Sequence[Transient] = ()
) -> Proposals:
    """Propose UNK in the transients that people marked, and in candidates that they left open."""
    return proposing_transients(Observed.of(timeline), proposals, decided)


def proposing_transients(
    observed: Observed, proposals: Proposals, decided: Sequence[Transient] = ()
) -> Proposals:
    upstream = sides_of_codes(proposals.region_codes, proposals.predictions.columns) == UPSTREAM
    found = replace(proposals, transients=find_candidates(observed, upstream))
    return with_decisions(observed.probe, observed.samples, found, decided)


def with_decisions(
    probe: int, samples: Samples, proposals: Proposals, decided: Sequence[Transient]
) -> Proposals:
    """The same, for proposals whose candidates have been found."""
    standing = [each for each in decided if each.stands]
    standing += undecided(probe, samples, proposals.transients, decided)
    codes = proposals.region_codes.copy()
    for each in standing:
        inside = codes[samples.within(each.start, each.stop)]
        inside[inside != UNLABELLED] = UNK
    return replace(proposals, codes=codes)


def undecided(
    probe: int, samples: Samples, candidates: Indices, decided: Sequence[Transient]
) -> list[Transient]:
    """The candidates that no decision touches."""
    taken = covered(samples, decided)
    parts = (slice(*pair) for pair in candidates.tolist())
    return [Transient(probe, *samples.span(part)) for part in parts if not taken[part].any()]


def covered(samples: Samples, transients: Iterable[Transient]) -> Mask:
    inside = np.zeros(len(samples), bool)
    for each in transients:
        inside[samples.within(each.start, each.stop)] = True
    return inside


def find_candidates(observed: Observed, upstream: Mask) -> Indices:
    """(K, 2) first and past-the-end samples, by `RULES`. `upstream` marks SW and IF."""
    samples = observed.samples
    if not (observed.field.files and len(observed.tables_ev) and upstream.any()):
        return np.empty((0, 2), np.intp)
    calm = upstream.copy()
    for part in samples.groups_of_passes:
        velocity = quantities.velocity(observed.moments[part])
        calm[part] &= ~_off_the_usual_flow(samples.epoch[part], velocity, upstream[part])
    first, stop = runs(calm, samples.after_gap)
    middle = np.arange(1, len(first) - 1)
    length = stop - first
    middle = middle[
        ~calm[first[middle]]
        & ~samples.after_gap[first[middle]]
        & ~samples.after_gap[stop[middle]]
        & (length[middle] >= _CORE_SAMPLES)
        & (length[middle] <= _LONGEST / SAMPLE_NS)
    ]
    found = []
    for run in middle.tolist():
        # Edges stop short of the next disturbance, so that wind is left between the two.
        room = np.minimum((length[[run - 1, run + 1]] - 1) // 2, _EDGE_SAMPLES)
        if span := _judged(observed, calm, int(first[run]), int(stop[run]), *room.tolist()):
            found.append(span)
    return np.array(found, np.intp).reshape(-1, 2)


def _off_the_usual_flow(epoch: Epochs, velocity: Floats, upstream: Mask) -> Mask:
    known = np.flatnonzero(upstream & (np.abs(velocity) @ np.ones(3, np.float32) < 1e5))
    epoch = epoch[known]
    low, high = (np.searchsorted(epoch, epoch + reach) for reach in (-_FLOW_REACH, _FLOW_REACH))
    change, usual = np.zeros((2, len(known)))
    # Whole numbers add up exactly, so the means do not depend on where the data begin.
    for component in np.rint(velocity[known].T).astype(np.int64):
        total = np.append(0, np.cumsum(component))
        mean = (total[high] - total[low]) / (high - low)
        change += np.square(component - mean)
        usual += np.square(mean)
    off = np.zeros(len(upstream), bool)
    off[known] = change > _DISTURBED_FLOW**2 * usual
    return off


def _judged(
    observed: Observed, calm: Mask, first: int, stop: int, room_before: int, room_after: int
) -> tuple[int, int] | None:
    """A disturbance with its compressed edges, if it has a core."""
    epoch = observed.samples.epoch
    near = observed.samples.within(epoch[first] - _SURROUNDINGS, epoch[stop] + _SURROUNDINGS)
    own, wind = slice(first - near.start, stop - near.start), calm[near]
    if wind.sum() < _LEAST_CALM * (len(wind) - (stop - first)):
        return None
    flux, energy = np.nan_to_num(observed.flux[near]), observed.tables_ev[observed.table[near]]
    # The channels are evenly spaced in log energy, so these go as the density and the heating.
    density = np.nansum(flux * ratio(np.ones(1), np.sqrt(energy.clip(0))), axis=1)
    width = ratio(flux.sum(axis=1), flux.max(axis=1))
    velocity = quantities.velocity(observed.moments[near])
    usual = _median(velocity, wind)
    core = (
        (np.linalg.norm(velocity - usual, axis=1) > _CORE_FLOW * np.linalg.norm(usual))
        & (width > _CORE_WIDTH * _median(width, wind))
        & (density < _CORE_DENSITY * _median(density, wind))
    )[own]
    needed = max(_CORE_SAMPLES, _CORE_FRACTION * len(core))
    if core.sum() < needed:
        return None
    strength = observed.field_at(near).strength_nt
    strength = ratio(strength, _median(strength, wind))
    weak = np.flatnonzero(core & (strength[own] < _CORE_FIELD))
    if len(weak) < needed or len(weak) < _CORE_FILL * (weak[-1] + 1 - weak[0]):
        return None
    compressed = strength > _EDGE_FIELD
    before, after = compressed[: own.start][::-1], compressed[own.stop :]
    return first - _edge_length(before[:room_before]), stop + _edge_length(after[:room_after])


def _median(values: Array, chosen: Mask) -> Array:
    """Over the chosen rows that are finite; NaN if there is none."""
    values = values[chosen]
    values = values[np.isfinite(values.reshape(len(values), -1)).all(axis=1)]
    return np.asarray(np.median(values, axis=0) if len(values) else np.nan)


def _edge_length(compressed: Mask) -> int:
    """Going outwards, an edge ends where two samples in a row are not compressed."""
    length = 0
    for step in np.flatnonzero(compressed).tolist():
        if step <= length + 1:
            length = step + 1
    return length
