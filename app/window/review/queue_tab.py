"""The queue as a list beside the timeline, and the progress on each day."""

import numpy as np
from PyQt6.QtWidgets import QComboBox

from app.window.review.controller import ReviewController
from app.window.review.state import Review
from app.window.review.wording import FILTERS, class_of, words_for
from app.window.shell import Shell
from app.window.state.session import Session
from app.window.widgets.table import WIDEST_TIME, Column, Table, action_button, side_page
from app.window.widgets.text import plain_label
from labeler import utc
from labeler.arrays import Array
from labeler.review.queue import Reason
from labeler.words import counted


def queue_table(session: Session, review: Review) -> Table:
    def words(item: Array) -> tuple[str, str]:
        return words_for(item, session.classes, review.compared_track)

    return Table(
        "Review queue",
        [
            Column(
                "Start (UTC)", WIDEST_TIME, lambda i: utc.show(i["start"]), lambda i: i["start"]
            ),
            Column(
                "Length",
                "100.0 min",
                lambda i: utc.duration(i["stop"] - i["start"]),
                lambda i: i["stop"] - i["start"],
            ),
            Column(
                "What",
                "",
                lambda i: words(i)[0],
                lambda i: i["reason"],
                lambda i: class_of(i["code"], session.classes).colour,
            ),
        ],
        lambda item: words(item)[1],
    )


class QueueTab:
    def __init__(
        self, window: Shell, review: Review, controller: ReviewController, table: Table
    ) -> None:
        self._window, self._session, self._review, self._controller = (
            window,
            window.session,
            review,
            controller,
        )
        self.table = table
        self._filters = [
            ("Everything, worthiest first", None, False),
            *((title, reason, False) for reason, title in FILTERS.items()),
            ("Skipped", None, True),
        ]
        self.filter = QComboBox()
        self.filter.setAccessibleName("Kind of item")
        self.filter.addItems(title for title, _, _ in self._filters)
        self.filter.currentIndexChanged.connect(
            lambda row: controller.filter(*self._filters[row][1:])
        )
        self.filter.activated.connect(lambda: window.plots.setFocus())
        self._page = side_page(
            self.table, self.filter, action_button(controller.next_action, "Next (Space)")
        )
        window.add_side_tab("Review", self._page, 10)
        window.menus.add(
            "Review", "Choose the kind of item", self._choose_filter, "Ctrl+K", group=20
        )
        self.table.chosen.connect(lambda index: controller.go_to(controller.listed[index]))
        controller.changed.connect(self._show)
        controller.next_action.triggered.connect(self._come_forward)
        review.compared.connect(self._show_compared)
        self._show()

    def _come_forward(self) -> None:
        self._window.side_tabs.setCurrentWidget(self._page)

    def _choose_filter(self) -> None:
        self._come_forward()
        self.filter.showPopup()

    def _show_compared(self) -> None:
        self.filter.setCurrentIndex([each[1] for each in self._filters].index(Reason.COMPARED))
        self._come_forward()

    def _show(self) -> None:
        items, listed, item = self._review.items, self._controller.listed, self._controller.item
        waiting = np.bincount(items["reason"][~items["skipped"]], minlength=len(Reason))
        counts = [waiting.sum(), *waiting[list(FILTERS)], np.count_nonzero(items["skipped"])]
        for row, ((title, _, _), count) in enumerate(zip(self._filters, counts, strict=True)):
            self.filter.setItemText(row, f"{title} ({count:,})")
        self.table.notice = (
            "Nothing is left in this list"
            if self._session.predictions.models
            else "Once there are predictions, this lists what deserves a look"
        )
        marked = -1
        if item is not None:
            same = (listed["start"] == item["start"]) & (listed["reason"] == item["reason"])
            marked = int(np.flatnonzero(same).max(initial=-1))
        if listed is self.table.rows:
            self.table.mark(marked)
        else:
            self.table.show_rows(listed, marked)


class DaysTab:
    def __init__(self, window: Shell, review: Review) -> None:
        self._view, self._review = window.session.viewport, review

        def share(title: str) -> Column:
            name = title.lower()
            return Column(
                title,
                "",
                lambda day: _percent(day[name], day["samples"]),
                lambda days: days[name] / days["samples"],
            )

        def count(title: str) -> Column:
            name = title.lower()
            return Column(title, "", lambda day: f"{day[name]:,}", lambda days: days[name])

        date = Column(
            "Day", "2000-00-00", lambda d: str(utc.days(d["start"])), lambda d: d["start"]
        )
        self.table = Table(
            "Progress by day",
            [date, count("Samples"), share("Labelled"), share("Checked"), count("Waiting")],
            lambda day: "Checked: painted or confirmed by a person.\nWaiting: items in the queue.",
        )
        self.table.notice = "There are no ion data"
        self.total = plain_label()
        window.add_side_tab("Days", side_page(self.table, self.total), 40)
        self.table.chosen.connect(self._go_to)
        review.queue_changed.connect(self._show)

    def _go_to(self, index: int) -> None:
        day = self.table.rows[index]
        self._view.show(int(day["start"]), int(day["stop"]))
        self._view.go_to(int(day["start"]))

    def _show(self) -> None:
        days = self._review.days
        self.table.show_rows(days)
        shares = (
            f"{_percent(days[name].sum(), days['samples'].sum())} {name}"
            for name in ("labelled", "checked")
        )
        self.total.setText(f"{counted(len(days), 'day')}: {', '.join(shares)}")


def _percent(part: int, whole: int) -> str:
    """Rounded down, so that 100% means all."""
    return f"{1000 * part // max(whole, 1) / 10:g}%"
