"""How crossings relate to each other: visits, their order, and events."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Final

import numpy as np

from labeler import utc
from labeler.arrays import containing
from labeler.crossings.records import Crossing, Item, Search, Span

EVENT_GAP: Final = 10 * utc.MINUTE

RULES: Final = (
    f"Crossings of one boundary that are under {EVENT_GAP // utc.MINUTE} minutes apart share an "
    "event. A visit lasts until the next crossing, and has no length if a data gap comes first.",
    "The order is impossible where a crossing starts on another side than the one before it led "
    "to, with no data gap between them.",
)


def in_span[T: Item](items: Sequence[T], span: Span) -> Sequence[T]:
    """Of some items in time order."""
    first, stop = (bisect_left(items, edge, key=lambda each: each.time) for edge in span)
    return items[first:stop]


def grouped[T: Item](items: Iterable[T]) -> list[list[T]]:
    """The events among items in time order. Those that were set aside form their own."""
    events: list[list[T]] = []
    latest: dict[object, list[T]] = defaultdict(list)
    for each in items:
        key = each.probe, each.kind, each.stands
        if not latest[key] or each.start - latest[key][-1].stop >= EVENT_GAP:
            latest[key] = []
            events.append(latest[key])
        latest[key].append(each)
    return events


def related(
    search: Search,
    start: int = utc.EARLIEST,
    stop: int = utc.LATEST,
    *,
    shortest_visit: int = 0,
    first_event: int = 1,
) -> Search:
    """A range of one spacecraft's search, with visits and events. See `is_enough`."""
    kept = _without_short_visits(search, shortest_visit)
    stretch, fits = _neighbours(search, kept)
    visits = [
        b.time - a.time if ok else None for (a, b), ok in zip(pairwise(kept), fits, strict=True)
    ]
    impossible = [same and not ok for same, ok in zip(stretch, fits, strict=True)]
    places = zip(kept, [*visits, None], [False, *impossible], strict=False)
    order = {id(each): (visit, wrong) for each, visit, wrong in places}

    def placed(each: Crossing, event: int) -> Crossing:
        visit, wrong = order[id(each)]
        return replace(each, visit=visit, impossible_order=wrong, event=event)

    reaching = (e for e in grouped(kept) if any(start <= each.time < stop for each in e))
    events = [[placed(each, n) for each in event] for n, event in enumerate(reaching, first_event)]
    found = [each for event in events for each in event]
    found += [each for each in search.found if not each.stands]
    found.sort(key=lambda each: each.time)
    whole = replace(search, found=found, events=events, shortest_visit=shortest_visit)
    return whole.within(start, stop)


def _neighbours(search: Search, crossings: Sequence[Crossing]) -> tuple[list[bool], list[bool]]:
    """For each two in a row: whether unbroken data join them, and whether they also fit."""
    _, starts, stops = np.array(search.searched, np.int64).reshape(-1, 3).T
    stretch = containing(starts, stops, np.array([each.time for each in crossings], np.int64))
    same = ((stretch[1:] == stretch[:-1]) & (stretch[1:] >= 0)).tolist()
    pairs = zip(pairwise(crossings), same, strict=True)
    return same, [joined and a.sides[1] == b.sides[0] for (a, b), joined in pairs]


def _without_short_visits(search: Search, shortest: int) -> list[Crossing]:
    """Each goes with both its crossings. The shortest go first, so that the others join up."""
    kept = search.crossings
    while shortest and len(kept) > 1:
        pairs = zip(pairwise(kept), _neighbours(search, kept)[1], strict=True)
        length = np.array(
            [b.time - a.time if fits and a.kind is b.kind else shortest for (a, b), fits in pairs]
        )
        beside = np.pad(length, 1, constant_values=shortest)
        going = (length < shortest) & (length < beside[:-2]) & (length <= beside[2:])
        if not going.any():
            break
        gone = np.append(going, False) | np.append(False, going)
        kept = [each for each, out in zip(kept, gone, strict=True) if not out]
    return kept


def is_enough(search: Search, edge: int, searched_to: int, shortest_visit: int = 0) -> bool:
    """Whether searching beyond `searched_to` could change nothing on the near side of `edge`.

    That takes the next crossing or the end of the data, and after it a pause that ends any event.
    """
    direction = 1 if searched_to > edge else -1

    def beyond(times: Iterable[int]) -> list[int]:
        return sorted(far for time in times if (far := (time - edge) * direction) >= 0)

    ends = [span[::direction][1] for _, *span in search.searched if span[0] <= edge <= span[1]]
    kept = _without_short_visits(search, shortest_visit)
    closed = min([*beyond(each.time for each in kept), *beyond(ends or [edge])])
    later = beyond([searched_to, *(each.time for each in search.crossings)])
    pauses = np.diff([closed, *(far for far in later if far > closed)])
    return bool((pauses >= max(EVENT_GAP, shortest_visit)).any())
