"""What the keys do to crossings, events and transients."""

from dataclasses import replace

from app.window.crossings.state import CrossingState
from app.window.crossings.windows import WindowEditor
from app.window.crossings.wording import TYPES, clock
from app.window.state.session import Session
from labeler import utc
from labeler.crossings.records import (
    LONGEST_TRANSIENT,
    Crossing,
    Item,
    Kind,
    Transient,
    TransientType,
    Verdict,
)
from labeler.crossings.verdicts import MATCH_MARGIN
from labeler.crossings.windows import FARTHEST, room_for_window
from labeler.errors import LabelerError


class VerdictActions:
    """Each acts on the selection, or else on what is in view and nearest to the cursor."""

    def __init__(self, session: Session, state: CrossingState, windows: WindowEditor) -> None:
        self._session, self._state, self._windows = session, state, windows
        self._view, self._store = session.viewport, session.project.verdicts

    def _nearest(self) -> Item | None:
        self._state.catch_up()
        if not (item := self._state.nearest(self._view.cursor)):
            self._say("There is no crossing in view. Press K for the next one")
        return item

    def _say(self, message: str) -> None:
        self._session.status_message.emit(message)

    def give(self, verdict: Verdict) -> None:
        """In a selection, what was set aside stays so until its verdict is withdrawn."""
        if not self._nearest():
            return
        items = self._state.selected()
        if items is None:
            items = self._state.group_at(self._view.cursor)
        elif verdict is not Verdict.UNREVIEWED:
            items = [each for each in items if each.stands]
        if not items:
            self._say("There is no crossing in the selection")
        elif not self._store.give(
            [replace(i, verdict=verdict) for i in items if i.verdict != verdict]
        ):
            self._say("That is the verdict already")

    def toggle_transient(self) -> None:
        self._state.catch_up()
        if self._state.selected() is not None and (part := self._session.selected):
            self._store.mark_transient(self._session.probe, *self._session.samples.span(part))
            self._view.select(None)
        elif transient := self._transient():
            marked = transient.verdict is Verdict.CONFIRMED
            verb, verdict = ("Unmark", Verdict.REJECTED) if marked else ("Mark", Verdict.CONFIRMED)
            description = f"{verb} the transient at {clock(transient.start)}"
            self._store.give([replace(transient, verdict=verdict)], (), description)

    def set_type(self, type: TransientType) -> None:
        if transient := self._transient():
            typed = replace(transient, verdict=Verdict.CONFIRMED, type=type)
            self._store.give([typed], (), f"Mark {clock(transient.start)}: {TYPES[type]}")

    def _transient(self) -> Transient | None:
        """The nearest one, or the visit to the sheath that the nearest shock bounds."""
        item = self._nearest()
        if not isinstance(item, Crossing):
            return item
        for each in self._state.search.found_transients:
            if each.start <= item.time <= each.stop:
                return each
        found = self._state.search.found
        first = found.index(item) - (item.direction < 0)
        pair = found[max(first, 0) : first + 2]
        if [(c.kind, c.direction) for c in pair] == [(Kind.BOW_SHOCK, 1), (Kind.BOW_SHOCK, -1)]:
            samples = self._session.samples
            part = samples.within(pair[0].earliest + 1, pair[1].latest)
            start, stop = samples.span(part) if part.stop > part.start else (pair[0].time,) * 2
            start, stop = min(start, pair[0].time), max(stop, pair[1].time)
            if stop - start <= LONGEST_TRANSIENT:
                return Transient(item.probe, start, stop)
        self._say("No short visit starts or ends here. Select the transient, and press T")
        return None

    def _crossing(self) -> Crossing | None:
        item = self._nearest()
        if isinstance(item, Transient):
            self._say("This is a transient. To change its times, select them and press T")
            return None
        return item

    def set_time(self) -> None:
        if not (old := self._crossing()):
            return
        time = self._view.cursor
        if not old.earliest - MATCH_MARGIN <= time <= old.latest + MATCH_MARGIN:
            raise LabelerError(
                f"The cursor is more than {MATCH_MARGIN // utc.SECOND} s from where the regions "
                "change. Brush the labels up to the crossing first, so that they agree with it."
            )
        self._store.give([old.timed_by_hand(time)], [old])

    def use_selection_as_window(self) -> None:
        if not self._view.selection:
            self._say("Select the window first, with Shift and a drag")
        elif crossing := self._crossing():
            start, stop = self._view.selection
            side = int(((start + stop) // 2 > crossing.time) == (crossing.direction > 0))
            room = room_for_window(crossing, side, self._state.search.found)
            if not (span := self._windows.on_samples(start, stop, room)):
                raise LabelerError(
                    f"A window needs two samples within {FARTHEST // utc.MINUTE} minutes of its "
                    "crossing, with no other crossing between them."
                )
            self._windows.store(crossing, side, span)
            self._view.select(None)
            self._view.go_to(crossing.time)
