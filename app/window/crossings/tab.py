"""The list of crossings, and a person's verdicts on them."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, Final

import numpy as np
from PyQt6.QtWidgets import QComboBox, QStackedWidget

from app.window.crossings.track import VERDICTS, CrossingTrack, describe
from app.window.review.controller import ReviewController
from app.window.review.state import Review
from app.window.shell import Shell
from app.window.widgets.table import WIDEST_TIME, Column, Table, action_button, side_page
from labeler import utc
from labeler.crossings.records import Crossing, Kind, Verdict
from labeler.crossings.verdicts import MATCH_MARGIN
from labeler.errors import LabelerError

_FILTERS: Final[dict[str, Callable[[Crossing], bool]]] = {
    "All": lambda crossing: True,
    "Bow shock": lambda crossing: crossing.kind is Kind.BOW_SHOCK,
    "Magnetopause": lambda crossing: crossing.kind is Kind.MAGNETOPAUSE,
    "Unreviewed": lambda crossing: crossing.verdict is Verdict.UNREVIEWED,
}
_MIXED: Final = "Mixed regions"
_MARGIN: Final = 4 * utc.MINUTE


def _column(title: str, widest: str, text: Callable[[Any], str], name: str) -> Column:
    return Column(title, widest, text, lambda rows: [getattr(row, name) for row in rows])


def _kind(crossing: Crossing) -> str:
    direction = "in" if crossing.direction > 0 else "out"
    return f"{'BS' if crossing.kind is Kind.BOW_SHOCK else 'MP'} {direction}"


def _confidence(crossing: Crossing) -> str:
    """Verdicts from project format 1 have none."""
    return "" if np.isnan(crossing.confidence) else f"{crossing.confidence:.0%}"


class CrossingsTab:
    def __init__(
        self, window: Shell, review: Review, controller: ReviewController, track: CrossingTrack
    ) -> None:
        self._controller = controller
        self._window, self._session, self._review = window, window.session, review
        self._view = window.session.viewport
        self.track = track
        self.table = Table(
            "Crossings",
            [
                _column("Time (UTC)", WIDEST_TIME, lambda c: utc.show(c.time), "time"),
                _column("Kind", "MP out", _kind, "kind"),
                _column("Sure", "100%", _confidence, "confidence"),
                _column("Burst", "Burst", lambda c: c.burst.replace("unknown", "?"), "burst"),
                _column("Verdict", "", lambda c: VERDICTS[c.verdict], "verdict"),
            ],
            describe,
        )
        self.mixed = Table(
            _MIXED,
            [
                _column("Start (UTC)", WIDEST_TIME, lambda m: utc.show(m.start), "start"),
                Column(
                    "Length",
                    "100.0 min",
                    lambda m: utc.duration(m.stop - m.start),
                    lambda rows: [m.stop - m.start for m in rows],
                ),
                Column(
                    "Classes",
                    "",
                    lambda m: " / ".join(m.classes),
                    lambda r: [m.classes[0] for m in r],
                ),
            ],
            lambda region: f"Their probabilities differ by {region.margin:.2f}",
        )
        self.table.notice = "No crossings in the labels or the proposals"
        self.mixed.notice = "Nowhere are two classes close for long"
        self._tables = QStackedWidget()
        self._tables.addWidget(self.table)
        self._tables.addWidget(self.mixed)
        self.filter = QComboBox()
        self.filter.setAccessibleName("Kind of crossing")
        self.filter.addItems([*_FILTERS, _MIXED])
        self.filter.currentIndexChanged.connect(self._show)
        self.filter.activated.connect(lambda: window.plots.setFocus())
        add = partial(window.menus.add, "Review", group=40)
        add("Next crossing", partial(self._step, 1), "K")
        add("Previous crossing", partial(self._step, -1), "Shift+K")
        buttons = [
            action_button(
                add(title, partial(self._at_cursor, partial(self._give, verdict)), key), text
            )
            for title, verdict, key, text in (
                ("Confirm the crossing", Verdict.CONFIRMED, "C", "Confirm"),
                ("Reject the crossing", Verdict.REJECTED, "X", "Reject"),
                ("Mark the crossing as a foreshock transient", Verdict.TRANSIENT, "T", "Transient"),
            )
        ]
        add(
            "Set the crossing's time to the cursor",
            partial(self._at_cursor, self._set_time),
            "Shift+C",
        )
        add(
            "Withdraw the verdict on the crossing",
            partial(self._at_cursor, self._withdraw),
            "Shift+X",
        )
        self._page = side_page(self._tables, self.filter, *buttons)
        window.add_side_tab("Crossings", self._page, 20)
        self.table.chosen.connect(lambda index: self._go_to(self.table.rows[index]))
        self.mixed.chosen.connect(self._go_to_mixed)
        self._view.cursor_changed.connect(self._follow_cursor)
        review.crossings_changed.connect(self._show)
        self._listed = self.track.times

    def _show(self) -> None:
        search, chosen = self._review.search, self.filter.currentIndex()
        lists = [[n for n, c in enumerate(search.found) if test(c)] for test in _FILTERS.values()]
        for row, (title, rows) in enumerate(
            zip([*_FILTERS, _MIXED], [*lists, search.mixed], strict=True)
        ):
            self.filter.setItemText(row, f"{title} ({len(rows):,})")
        self._tables.setCurrentIndex(chosen == len(lists))
        listed = lists[chosen % len(lists)]
        self._listed = np.array(listed, np.int64)
        self.table.show_rows([search.found[index] for index in listed], self._row_at_cursor())
        self.mixed.show_rows(search.mixed)

    def _row_at_cursor(self) -> int:
        rows = np.flatnonzero(self._listed == self.track.nearest(self._view.cursor))
        return int(rows[0]) if len(rows) else -1

    def _follow_cursor(self) -> None:
        if self.table.isVisible():
            self.table.mark(self._row_at_cursor())

    def _go_to(self, crossing: Crossing) -> None:
        self._visit(crossing.earliest, crossing.time, crossing.latest)

    def _go_to_mixed(self, index: int) -> None:
        region = self.mixed.rows[index]
        self._visit(region.start, (region.start + region.stop) // 2, region.stop)

    def _visit(self, start: int, time: int, stop: int) -> None:
        self._controller.close()  # Its strip would describe another time.
        self._session.show_data(start - _MARGIN, stop + _MARGIN)
        self._view.go_to(time)

    def _step(self, direction: int) -> None:
        self._window.side_tabs.setCurrentWidget(self._page)
        ahead = (self.track.times[self._listed] - self._view.cursor) * direction
        if not len(ahead):
            self._session.status_message.emit("There are no crossings in this list")
            return
        self._go_to(self.table.rows[int(np.where(ahead > 0, ahead, ahead + utc.LATEST).argmin())])
        if not (ahead > 0).any():
            self._session.status_message.emit(
                f"Round again to the {'first' if direction > 0 else 'last'} crossing"
            )

    def _at_cursor(self, act: Callable[[int], object]) -> None:
        if (index := self.track.nearest(self._view.cursor)) is None:
            self._session.status_message.emit(
                "There is no crossing in view. Press K for the next one"
            )
        else:
            act(index)

    def _give(self, verdict: Verdict, index: int) -> None:
        """In the list, a verdict moves on to the next row."""
        row, order = self._row_at_cursor(), self.table.order.tolist()
        following = (
            [self.table.rows[n] for n in order[order.index(row) + 1 :][:1]] if row >= 0 else []
        )
        crossing = replace(self._review.search.found[index], verdict=verdict)
        self._session.project.verdicts.give([crossing])
        if following and self.table.isVisible():
            self._go_to(following[0])

    def _set_time(self, index: int) -> None:
        time, old = self._view.cursor, self._review.search.found[index]
        if not old.earliest - MATCH_MARGIN <= time <= old.latest + MATCH_MARGIN:
            raise LabelerError(
                f"The cursor is more than {MATCH_MARGIN // utc.SECOND} s from where the regions "
                "change. Brush the labels up to the crossing first, so that they agree with it."
            )
        self._session.project.verdicts.give([old.timed_by_hand(time)], [old])

    def _withdraw(self, index: int) -> None:
        crossing = replace(self._review.search.found[index], verdict=Verdict.UNREVIEWED)
        self._session.project.verdicts.give([crossing])
