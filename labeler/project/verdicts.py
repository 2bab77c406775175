"""What people said of crossings. It is kept by time, so that it outlives small moves of an edge."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import astuple, dataclass, replace
from typing import Final

from labeler import utc
from labeler.crossings.records import Crossing, Kind, Verdict
from labeler.project.database import Database

SCHEMA: Final = """
CREATE TABLE verdicts (
    probe INTEGER NOT NULL, time INTEGER NOT NULL, kind TEXT NOT NULL, direction INTEGER NOT NULL,
    verdict TEXT NOT NULL, exact INTEGER NOT NULL, PRIMARY KEY (probe, time, kind, direction));
"""
REACH: Final = 30 * utc.SECOND
"""How far outside a crossing's bounds a verdict may lie, and still be its own."""


@dataclass(frozen=True)
class Judgement:
    probe: int
    time: int
    kind: Kind
    direction: int
    verdict: Verdict
    exact: bool
    """Whether `time` was set by a person."""

    @classmethod
    def of(cls, crossing: Crossing) -> "Judgement":
        c = crossing
        return cls(c.probe, c.time, c.kind, c.direction, c.verdict, c.exact)


class Verdicts:
    """A project's verdicts: `Verdicts(project.database)`."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def of(self, probe: int) -> list[Judgement]:
        rows = self._database.query("SELECT * FROM verdicts WHERE probe = ? ORDER BY time", probe)
        return [
            Judgement(probe, time, Kind(kind), direction, Verdict(verdict), bool(exact))
            for _, time, kind, direction, verdict, exact in rows
        ]

    def swap(self, old: Judgement | None, new: Judgement | None) -> None:
        with self._database.transaction() as sql:
            if old:
                where = "probe = ? AND time = ? AND kind = ? AND direction = ?"
                sql.execute(f"DELETE FROM verdicts WHERE {where}", astuple(old)[:4])
            if new:
                sql.execute("REPLACE INTO verdicts VALUES (?, ?, ?, ?, ?, ?)", astuple(new))


def matched(found: Sequence[Crossing], judgements: Sequence[Judgement]) -> dict[int, Judgement]:
    """By index in one spacecraft's crossings as found. The closest pairs go first, one to one."""
    pairs = []
    for number, said in enumerate(judgements):
        first = bisect_left(found, said.time - REACH, key=lambda each: each.latest)
        stop = bisect_right(found, said.time + REACH, key=lambda each: each.earliest)
        pairs += [
            (abs(each.time - said.time), index, number)
            for index, each in enumerate(found[first:stop], first)
            if (each.kind, each.direction) == (said.kind, said.direction)
        ]
    owners: dict[int, Judgement] = {}
    given = set()
    for _, index, number in sorted(pairs):
        if index not in owners and number not in given:
            owners[index] = judgements[number]
            given.add(number)
    return owners


def judged(found: Sequence[Crossing], owners: dict[int, Judgement]) -> list[Crossing]:
    """The crossings with the verdicts that `matched` gave them."""
    crossings = list(found)
    for index, said in owners.items():
        each = found[index]
        time = said.time if said.exact else each.time
        crossings[index] = replace(
            each,
            time=time,
            earliest=min(each.earliest, time),
            latest=max(each.latest, time),
            verdict=said.verdict,
            exact=said.exact,
        )
    return crossings
