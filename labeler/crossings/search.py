"""The whole search of one spacecraft's samples, as a person's work leaves it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Final

import numpy as np

from labeler import utc
from labeler.arrays import Codes, Mask, containing
from labeler.classes import UNK, UNLABELLED
from labeler.crossings import events, finding, measuring, transients, windows
from labeler.crossings.observed import Observed
from labeler.crossings.records import Burst, Crossing, Item, Search, Transient, Verdict
from labeler.crossings.verdicts import with_verdicts
from labeler.predictions.proposals import INSIDE, SHEATH, Proposals

RULES: Final = (
    *finding.RULES,
    "Burst coverage is 'unknown' unless a burst file of that day was at hand.",
    *transients.RULES,
    *windows.RULES,
    *measuring.RULES,
    *events.RULES,
)


def search_samples(
    observed: Observed,
    proposals: Proposals,
    labels: Codes | None = None,
    *,
    unchecked: Mask | None = None,
    verdicts: Sequence[Crossing] = (),
    decided: Sequence[Transient] = (),
) -> Search:
    """Find and measure crossings and transients. `events.related` adds what joins them.

    Labels go before proposals, and `verdicts` and `decided` stay whether they are found or not.
    """
    samples = observed.samples
    labels = np.full(len(samples), UNLABELLED, np.int8) if labels is None else labels.copy()
    candidates = _candidates(observed, proposals, labels, verdicts, decided)
    listed = sorted([*decided, *candidates], key=lambda each: each.start)
    inside = transients.covered(samples, (each for each in listed if each.stands))
    unmarked = transients.covered(samples, (each for each in listed if not each.stands))
    # Such UNK was accepted while it was proposed as a transient, and would hide the shocks.
    labels[unmarked & (labels == UNK) & (proposals.region_codes != UNLABELLED)] = UNLABELLED
    labels[inside & (labels != UNLABELLED)] = UNK
    proposals = replace(proposals, codes=np.where(inside, np.int8(UNK), proposals.region_codes))

    search = finding.find_crossings(observed.probe, samples, proposals, labels, unchecked=unchecked)
    found = _placed(with_verdicts(search.found, verdicts), observed)
    sides = finding.sides_of(proposals, labels)
    chosen = windows.quiet_windows(found, observed, sides)
    return replace(
        search,
        found=measuring.measured_crossings(found, chosen, observed),
        found_transients=measuring.measured_transients(_placed(listed, observed), observed),
        simulated=observed.simulated,
    )


def _candidates(
    observed: Observed,
    proposals: Proposals,
    labels: Codes,
    verdicts: Sequence[Crossing],
    decided: Sequence[Transient],
) -> list[Transient]:
    """Those that no label, confirmed crossing or decision overrules."""
    samples, classes = observed.samples, proposals.predictions.columns
    confirmed = np.array([c.time for c in verdicts if c.verdict is Verdict.CONFIRMED], np.int64)

    def overruled(each: Transient) -> bool:
        sides = finding.sides_of_codes(labels[samples.within(each.start, each.stop)], classes)
        crossed = (confirmed >= each.start) & (confirmed <= each.stop)
        return bool(((sides == SHEATH) | (sides == INSIDE)).any() or crossed.any())

    found = transients.undecided(observed.probe, samples, proposals.transients, decided)
    return [each for each in found if not overruled(each)]


def _placed[T: Item](items: Sequence[T], observed: Observed) -> list[T]:
    """With their positions and burst coverage."""
    times = np.array([each.time for each in items], np.int64)
    spans = list(zip(*(edge.tolist() for edge in observed.burst), strict=True))
    known = np.isin(utc.days(times), utc.days(np.concatenate(observed.burst)))
    columns = observed.field.position_re(times), containing(*observed.burst, times), known
    return [
        replace(
            each,
            position_re=tuple(position),
            burst=Burst.YES if span >= 0 else Burst.NO if sure else Burst.UNKNOWN,
            burst_span=spans[span] if span >= 0 else None,
        )
        for each, position, span, sure in zip(items, *(c.tolist() for c in columns), strict=True)
    ]
