"""Decisions on crossings and transients, from format 1 and through merges."""

import sqlite3
from contextlib import closing
from dataclasses import replace

from labeler import utc
from labeler.crossings.records import Transient, TransientType, Verdict
from labeler.exchange.importing import ImportPlan
from labeler.project.project import Project
from tests.labeler.crossings.made_up_pass import SHEATH, WIND, catalogue
from tests.labeler.project.formats.test_old_projects import stored
from tests.made_up import START, crossing_at

CONFIRMED, REJECTED = Verdict.CONFIRMED, Verdict.REJECTED


def test_format_1_transients_stay_out_of_the_list_until_they_are_unmarked(tmp_path):
    path = (WIND, 150), (SHEATH, 16), (WIND, 150), (SHEATH, 50)
    found = catalogue(*path).crossings
    with closing(sqlite3.connect(stored(1, tmp_path))) as connection, connection:
        connection.execute("DELETE FROM verdicts")
        connection.executemany(
            "INSERT INTO verdicts VALUES (1, ?, 'bow_shock', ?, 'foreshock_transient', 0)",
            [(each.time + utc.SECOND, each.direction) for each in found],
        )
    with Project(tmp_path, edit=True) as project:

        def search():
            return catalogue(
                *path, verdicts=project.verdicts.of(1), decided=project.transients.of(1)
            )

        [transient] = search().transients
        assert (transient.start, search().crossings) == (found[0].time + utc.SECOND, [])
        project.verdicts.give([replace(transient, verdict=REJECTED)])
        assert [each.time for each in search().crossings] == [each.time for each in found[:2]]


def test_a_merge_adds_windows_types_and_transients_and_overrules_nothing(tmp_path):
    def shock(hour):
        return crossing_at(START + hour * utc.HOUR)

    def transient(hour, verdict=CONFIRMED, type=TransientType.UNKNOWN):
        return Transient(1, shock(hour).time - 9, shock(hour).time + 9, verdict, type)

    with Project.create(tmp_path / "theirs") as theirs:
        windows = shock(0).with_window(0, (1, 2)).with_window(1, (3, 4))
        typed = transient(4, type=TransientType.SLAMS)
        theirs.verdicts.give([windows, shock(1), transient(2), transient(3), typed, transient(5)])
    with Project.create(tmp_path / "mine") as mine:
        own = shock(0).with_window(0, (5, 6))
        mine.verdicts.give([own, transient(1), shock(2), transient(3, REJECTED), transient(4)])
        before = mine.transients.of(1)
        plan = ImportPlan.read(mine, tmp_path / "theirs")
        assert plan.extras.disputed == 3
        plan.merge(mine)
        assert [each.own_windows for each in mine.verdicts.of(1)] == [
            ((5, 6), (3, 4)),
            (None, None),
        ]
        assert mine.transients.of(1) == (*before[:2], typed, transient(5))
        mine.history.undo()
        assert mine.transients.of(1) == before
