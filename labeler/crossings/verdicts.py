"""Joining the crossings that are found now to those that people gave a verdict on."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import replace
from typing import Final

from labeler import utc
from labeler.crossings.records import Crossing

MATCH_MARGIN: Final = 30 * utc.SECOND
"""How far outside a found crossing's bounds a stored one may lie, and still be the same."""


def matched(found: Sequence[Crossing], stored: Sequence[Crossing]) -> dict[int, int]:
    """For each index in `stored`, the same crossing's index in `found`, which is in time order.

    Both are of one spacecraft. The closest pairs go first, one to one.
    """
    pairs = []
    for number, given in enumerate(stored):
        first = bisect_left(found, given.time - MATCH_MARGIN, key=lambda each: each.latest)
        stop = bisect_right(found, given.time + MATCH_MARGIN, key=lambda each: each.earliest)
        pairs += [
            (abs(each.time - given.time), index, number)
            for index, each in enumerate(found[first:stop], first)
            if (each.kind, each.direction) == (given.kind, given.direction)
        ]
    matches: dict[int, int] = {}
    taken = set()
    for _, index, number in sorted(pairs):
        if number not in matches and index not in taken:
            matches[number] = index
            taken.add(index)
    return matches


def with_verdicts(found: Sequence[Crossing], stored: Sequence[Crossing]) -> list[Crossing]:
    """Every stored crossing, and the found ones that none of them stands for, in time order."""
    matches, crossings = matched(found, stored), list(stored)
    for number, index in matches.items():
        given, now = stored[number], found[index]
        if math.isnan(given.confidence):  # Project format 1 stored nothing but the time.
            crossings[number] = replace(
                given,
                earliest=min(now.earliest, given.time),
                latest=max(now.latest, given.time),
                confidence=now.confidence,
                source=now.source,
            )
    taken = set(matches.values())
    crossings += [each for index, each in enumerate(found) if index not in taken]
    return sorted(crossings, key=lambda each: each.time)
