"""Verdicts, events, windows and transients, with the keys and the mouse."""

from dataclasses import replace

import numpy as np
import pytest
from PyQt6.QtCore import QEvent

from app.window.crossings.wording import describe
from classifier.workflows.crossings import Searcher
from labeler import utc
from labeler.classes import UNK
from labeler.crossings.records import TransientType, Verdict

CONFIRMED, REJECTED, UNREVIEWED = Verdict.CONFIRMED, Verdict.REJECTED, Verdict.UNREVIEWED


@pytest.fixture
def person(open_window, predicted_pass):
    person = open_window(predicted_pass[0])
    person.state, person.tab = person.window.crossings.state, person.window.crossings.tab
    return person


def press(person, *keys):
    for key in keys:
        person.press(key)
        person.wait()


def verdicts(person):
    """As the window shows them, which must be as the command finds them."""
    shown, stored = person.state.search, Searcher().project(person.session.project)
    for listed in ("found", "found_transients"):
        ours, theirs = ([(i.start, i.verdict) for i in getattr(s, listed)] for s in (shown, stored))
        assert ours == theirs
    return [each.verdict for each in shown.found]


def test_verdicts_are_stored_and_undone_and_survive_accepting(person):
    view = person.session.viewport
    person.press("Home", "K", "C", "X", "X")  # Faster than the list follows.
    person.wait()
    assert verdicts(person)[:3] == [CONFIRMED, REJECTED, REJECTED]
    press(person, "Ctrl+Z")
    assert view.cursor == person.state.search.found[2].time
    view.go_to(exact := view.cursor + 1_234_567_890)
    press(person, "Shift+C", "Ctrl+0", "Shift+A")
    assert verdicts(person)[:3] == [CONFIRMED, REJECTED, CONFIRMED]
    third = person.state.search.found[2]
    assert (third.time, third.impossible_order) == (exact, True)
    table = person.tab.table
    table.sortByColumn(0, table.horizontalHeader().sortIndicatorOrder().DescendingOrder)
    table.clicked.emit(table.model().index(0, 0))
    assert view.cursor == person.state.items[-1].time


def test_one_verdict_covers_an_event_or_a_selection(person):
    first, *_, last = person.state.search.events
    person.tab.fold.click()
    assert len(person.tab.events.rows) < len(person.state.items)
    person.session.viewport.go_to(first[1].time)
    press(person, "X")
    assert verdicts(person).count(REJECTED) == len(first) > 1
    person.session.viewport.select((first[0].time, last[-1].time))
    press(person, "Ctrl+0", "C")
    assert verdicts(person)[len(first) - 1 :: len(last)] == [REJECTED, UNREVIEWED]
    assert verdicts(person).count(CONFIRMED) == len(last) - 1
    press(person, "Ctrl+Z")
    assert CONFIRMED not in verdicts(person)


def test_short_visits_are_hidden_in_pairs(person):
    before = person.state.search.crossings
    person.tab.shortest.setValue(min(c.visit for c in before if c.visit) // utc.SECOND + 1)
    person.wait()
    assert len(person.state.search.crossings) == len(before) - 2


def test_a_dragged_window_is_stored_and_stops_at_the_crossing(person):
    plots, track = person.window.plots, person.window.crossings.track
    first = person.state.search.found[0]
    person.session.viewport.show(first.time - 5 * utc.MINUTE, first.time + 5 * utc.MINUTE)
    person.drag_between(*[plots.point_of(track, first.time)] * 2)
    start, stop = first.windows[0]

    def drag(origin, target):
        person.drag_between(plots.point_of(track, origin), plots.point_of(track, target))
        person.wait()
        return Searcher().project(person.session.project).found[0]

    person.mouse(QEvent.Type.MouseButtonPress, plots.point_of(track, start))
    person.mouse(QEvent.Type.MouseMove, plots.point_of(track, start - utc.MINUTE))
    press(person, "Escape")
    person.mouse(QEvent.Type.MouseButtonRelease, plots.point_of(track, start - utc.MINUTE))
    assert not person.session.project.history.undoable

    wider = drag(start, start - 45 * utc.SECOND)
    assert wider.windows[0] == pytest.approx((start - 45 * utc.SECOND, stop), abs=utc.SECOND)
    assert (wider.verdict, wider.windows[1]) == (CONFIRMED, first.windows[1])
    assert wider.values["b_up_nt"] != first.values["b_up_nt"]
    moved = drag(start, first.time + 2 * utc.MINUTE)
    assert first.time - 5 * utc.SECOND < moved.windows[0][1] <= first.time
    assert not person.session.project.labels.probes

    samples = person.session.samples
    after = samples.nearest(first.time) + 2
    person.session.viewport.select(span := samples.span(slice(after, after + 3)))
    press(person, "Q")
    assert person.state.search.found[0].own_windows == (moved.windows[0], span)
    press(person, *["Ctrl+Z"] * 3)
    assert person.state.search.found[0].windows == first.windows


def test_t_marks_a_visit_as_one_transient_and_unmarks_it(person):
    before, view = person.state.search.crossings, person.session.viewport
    samples = person.session.samples
    view.go_to(before[1].time)
    press(person, "C")
    view.go_to(before[0].time)
    press(person, "T")
    [marked] = person.session.project.transients.of(1)
    assert marked.start <= before[0].time < before[1].time <= marked.stop
    assert "removing 1 reviewed crossing" in person.session.project.history.undoable.description
    assert len(verdicts(person)) == len(before) - 2
    codes = person.window.review.state.proposals.codes
    assert (codes[samples.within(marked.start, marked.stop)] == UNK).all()

    view.go_to(marked.time)
    person.tab.types.actions()[0].trigger()
    assert person.session.project.transients.of(1)[0].type is TransientType.HOT_FLOW_ANOMALY
    press(person, "T")
    assert [each.time for each in person.state.search.crossings] == [c.time for c in before]

    view.select(span := samples.span(slice(3, 9)))
    press(person, "Ctrl+0", "T")
    assert (span, CONFIRMED) in [((t.start, t.stop), t.verdict) for t in person.state.items]


def test_a_verdict_without_a_confidence_shows_none(person):
    stored = replace(person.state.items[0], confidence=np.nan, verdict=CONFIRMED)
    assert "confidence" not in describe(stored)
    assert "confidence" in describe(person.state.search.found[0])
