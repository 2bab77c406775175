"""What a search for crossings gives."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum


class Kind(StrEnum):
    BOW_SHOCK = "bow_shock"
    MAGNETOPAUSE = "magnetopause"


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

    def timed_by_hand(self, time: int) -> "Crossing":
        """Confirmed, at a time that a person chose."""
        bounds = min(self.earliest, time), max(self.latest, time)
        moved = replace(self, time=time, earliest=bounds[0], latest=bounds[1])
        return replace(moved, exact=True, verdict=Verdict.CONFIRMED)

    @property
    def stands(self) -> bool:
        """False once a person has rejected it, or called it a transient."""
        return self.verdict in (Verdict.UNREVIEWED, Verdict.CONFIRMED)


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

    @property
    def crossings(self) -> list[Crossing]:
        """Those that stand: what exports and figures show."""
        return [each for each in self.found if each.stands]

    def within(self, start: int, stop: int) -> "Search":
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
        )

    def __add__(self, later: "Search") -> "Search":
        searched = list(self.searched)
        for probe, start, stop in later.searched:
            if searched and searched[-1][::2] == (probe, start):
                start = searched.pop()[1]
            searched.append((probe, start, stop))
        return Search(
            [*self.found, *later.found],
            [*self.mixed, *later.mixed],
            searched,
            list(dict.fromkeys([*self.models, *later.models])),
            self.simulated or later.simulated,
        )
