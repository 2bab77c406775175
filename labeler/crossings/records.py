"""What a search for crossings gives."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import ClassVar, Final

from labeler import utc
from labeler.predictions.proposals import SHEATH, UPSTREAM

Span = tuple[int, int]
"""A start and a stop."""
Windows = tuple[Span | None, Span | None]
"""Upstream and downstream: the side farther from the Earth, and the side nearer to it."""
NO_POSITION: Final = (math.nan, math.nan, math.nan)
LONGEST_TRANSIENT: Final = 10 * utc.MINUTE
"""Of those that a person marks."""


class Kind(StrEnum):
    BOW_SHOCK = "bow_shock"
    MAGNETOPAUSE = "magnetopause"
    TRANSIENT = "foreshock_transient"


class TransientType(StrEnum):
    UNKNOWN = ""
    HOT_FLOW_ANOMALY = "hot_flow_anomaly"
    SPONTANEOUS_HOT_FLOW_ANOMALY = "spontaneous_hot_flow_anomaly"
    FORESHOCK_BUBBLE = "foreshock_bubble"
    FORESHOCK_CAVITY = "foreshock_cavity"
    SLAMS = "slams"


class Source(StrEnum):
    LABELS = "labels"
    MODEL = "model"


class Burst(StrEnum):
    YES = "yes"
    NO = "no"
    UNKNOWN = "unknown"
    """There is no burst file of that day at hand, so one may exist all the same."""


class Verdict(StrEnum):
    UNREVIEWED = "unreviewed"
    CONFIRMED = "confirmed"
    REJECTED = "rejected"
    TRANSIENT = "foreshock_transient"
    """Project format 1 marked a transient's two crossings, and not its interval."""


@dataclass(frozen=True, slots=True)
class Crossing:
    """Times are TT2000, and `earliest <= time <= latest`."""

    probe: int
    time: int
    earliest: int
    latest: int
    kind: Kind
    direction: int
    """+1 towards the Earth (upstream into MSH, or MSH into MSP), -1 away from it."""
    position_re: tuple[float, float, float]
    """GSE, in Earth radii; NaN where no field file gives it."""
    confidence: float
    """How clear the less clear side is, from 0 to 1."""
    source: Source
    burst: Burst
    verdict: Verdict = Verdict.UNREVIEWED
    exact: bool = False
    """Whether a person set the time."""
    own_windows: Windows = (None, None)
    """Those that a person set."""
    windows: Windows = (None, None)
    """Those that `values` are measured in."""
    values: Mapping[str, float] = field(default_factory=dict)
    """By the names of their columns, without those that the files cannot give."""
    approximate: tuple[str, ...] = ()
    """The names of the values that rest on poor moments."""
    burst_span: Span | None = None
    event: int = 0
    visit: int | None = None
    """The time to the next crossing, if the data reach it and the two fit together."""
    impossible_order: bool = False
    """Whether it starts on another side than the crossing before it led to."""

    @property
    def start(self) -> int:
        return self.time

    @property
    def stop(self) -> int:
        return self.time

    @property
    def sides(self) -> tuple[int, int]:
        """The side that it leaves and the one that it enters, as in `SIDE_OF`."""
        outer = UPSTREAM if self.kind is Kind.BOW_SHOCK else SHEATH
        return (outer, outer + 1) if self.direction > 0 else (outer + 1, outer)

    def with_window(self, side: int, span: Span) -> Crossing:
        """Confirmed, with a window that a person chose: 0 is upstream, and 1 downstream."""
        up, down = self.own_windows
        windows = (up, span) if side else (span, down)
        return replace(self, own_windows=windows, verdict=Verdict.CONFIRMED)

    def timed_by_hand(self, time: int) -> Crossing:
        """Confirmed, at a time that a person chose."""
        bounds = min(self.earliest, time), max(self.latest, time)
        moved = replace(self, time=time, earliest=bounds[0], latest=bounds[1])
        return replace(moved, exact=True, verdict=Verdict.CONFIRMED)

    @property
    def stands(self) -> bool:
        """False once a person has rejected it, or called it a transient."""
        return self.verdict in (Verdict.UNREVIEWED, Verdict.CONFIRMED)


@dataclass(frozen=True, slots=True)
class Transient:
    """[start, stop): a hot flow anomaly or a like structure, with its compressed edges."""

    kind: ClassVar = Kind.TRANSIENT
    probe: int
    start: int
    stop: int
    verdict: Verdict = Verdict.UNREVIEWED
    """`CONFIRMED` once a person has marked it, and `REJECTED` once they have unmarked it."""
    type: TransientType = TransientType.UNKNOWN
    position_re: tuple[float, float, float] = NO_POSITION
    burst: Burst = Burst.UNKNOWN
    burst_span: Span | None = None
    values: Mapping[str, float] = field(default_factory=dict)

    @property
    def time(self) -> int:
        return (self.start + self.stop) // 2

    @property
    def stands(self) -> bool:
        return self.verdict is not Verdict.REJECTED

    def overlaps(self, other: Transient) -> bool:
        return self.probe == other.probe and self.start < other.stop and other.start < self.stop

    def contradicts(self, crossing: Crossing) -> bool:
        """Whether the verdict on a crossing inside it says the opposite of its own."""
        opposite = Verdict.CONFIRMED if self.stands else Verdict.TRANSIENT
        inside = self.probe == crossing.probe and self.start <= crossing.time <= self.stop
        return inside and crossing.verdict is opposite


Item = Crossing | Transient
"""What can have a verdict."""


@dataclass(frozen=True, slots=True)
class MixedRegion:
    """[start, stop), in which the two likeliest classes are close."""

    probe: int
    start: int
    stop: int
    classes: tuple[str, str]
    """Their tokens, the likelier first."""
    margin: float
    """The mean difference of their probabilities."""


@dataclass(frozen=True)
class Search:
    """The lists are by spacecraft, and then in time order. Searches add up with `+`."""

    found: Sequence[Crossing] = ()
    """All of them, with those that a person has set aside."""
    mixed: Sequence[MixedRegion] = ()
    searched: Sequence[tuple[int, int, int]] = ()
    """Spacecraft, start and stop of each unbroken stretch that has labels or predictions."""
    models: Sequence[str] = ()
    simulated: bool = False
    found_transients: Sequence[Transient] = ()
    """With those that a person has unmarked."""
    events: Sequence[Sequence[Crossing]] = ()
    """The crossings of each event, once `labeler.crossings.events.related` has grouped them."""
    shortest_visit: int = 0
    """Shorter visits were left out."""

    @property
    def transients(self) -> list[Transient]:
        """Those that stand."""
        return [each for each in self.found_transients if each.stands]

    @property
    def crossings(self) -> list[Crossing]:
        """Those that stand: what exports and figures show."""
        return [each for each in self.found if each.stands]

    def within(self, start: int, stop: int) -> Search:
        """An event belongs, whole, to the range in which it begins."""
        return Search(
            [each for each in self.found if start <= each.time < stop],
            [each for each in self.mixed if start <= (each.start + each.stop) // 2 < stop],
            [
                (p, max(a, start), min(b, stop))
                for p, a, b in self.searched
                if a < stop and b > start
            ],
            self.models,
            self.simulated,
            [each for each in self.found_transients if start <= each.time < stop],
            [each for each in self.events if start <= each[0].time < stop],
            self.shortest_visit,
        )

    def __add__(self, later: Search) -> Search:
        return Search.joined([self, later])

    @classmethod
    def joined(cls, searches: Sequence[Search]) -> Search:
        """One or more, in their order."""
        searched: list[tuple[int, int, int]] = []
        for probe, start, stop in (span for each in searches for span in each.searched):
            if searched and searched[-1][::2] == (probe, start):
                start = searched.pop()[1]
            searched.append((probe, start, stop))
        return cls(
            [crossing for each in searches for crossing in each.found],
            [region for each in searches for region in each.mixed],
            searched,
            list(dict.fromkeys(model for each in searches for model in each.models)),
            any(each.simulated for each in searches),
            [transient for each in searches for transient in each.found_transients],
            [event for each in searches for event in each.events],
            searches[-1].shortest_visit,
        )
