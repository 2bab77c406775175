"""Working through the pages: which one is open, and what each key does to it."""

from functools import partial
from typing import Final

import numpy as np
from PyQt6.QtCore import QObject, pyqtSignal
from PyQt6.QtWidgets import QAbstractButton, QApplication, QLineEdit, QWidget

from app.window.review.accepting import Accepting
from app.window.review.state import NOT_READY, Review
from app.window.shell import Shell
from labeler.arrays import Array, Codes
from labeler.classes import UNLABELLED
from labeler.project.history import Edit
from labeler.review.pages import EVERYTHING, PageCutter, Span, framed
from labeler.words import counted

PAGE: Final = np.dtype(
    [(name, np.int64) for name in ("start", "stop", "samples", "checked", "spots", "disputes")]
    + [("doubt", float)]
)
"""`disputes` counts the disagreements with another track."""


def span_of(row: Array) -> Span:
    return int(row["start"]), int(row["stop"])


class ReviewController(QObject):
    changed = pyqtSignal()
    """The pages, or the one that is open."""

    def __init__(self, window: Shell, review: Review, accepting: Accepting) -> None:
        super().__init__(window)
        self._window, self._session = window, (session := window.session)
        self._review, self._accepting, self._view = review, accepting, session.viewport
        self.pages: Array = np.empty(0, PAGE)
        """Those of the `scope`, in time order."""
        self.page: Span | None = None
        self._cutter = PageCutter(session.samples)
        self.scope = EVERYTHING
        self.by_doubt = self.only_disputes = False
        self._probe = session.probe
        self._rank = (0.0, 0)
        """The open page's place in the order when it was opened. Mending it lessens its doubt."""
        self._seen: Codes | None = None
        """The proposals on the open page, when it was last shown whole."""
        self._visited: list[int] = []
        self._checks: dict[Edit, int] = {}
        add = partial(window.menus.add, "Review", group=10)
        self.next_action = add("Next unchecked page", self.next, "Space", icon="mdi6.chevron-right")
        self.back_action = add("Previous page", self.back, "Shift+Space", icon="mdi6.chevron-left")
        self.check_action = add(
            "Mark this page as checked", self.check, "Return Enter", icon="mdi6.check"
        )
        self.check_action.setAutoRepeat(False)  # A key that is held would check pages unseen.
        review.assessed.connect(self._follow_assessment)
        review.compared.connect(lambda: self.limit(EVERYTHING, only_disputes=True))
        session.history_moved.connect(self._follow_history)
        self._view.range_changed.connect(self._note_seen)
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusChanged.connect(self._yield_keys)

    @property
    def number(self) -> int | None:
        """The open page's index in `pages`."""
        found = np.flatnonzero(self.pages["start"] == (self.page[0] if self.page else -1))
        return int(found[0]) if len(found) else None

    @property
    def in_view(self) -> bool:
        """Whether the view shows the open page or a part of it, and not much besides."""
        if not self.page:
            return False
        start, stop = framed(*self.page)
        near = self._view.length <= 2 * (stop - start)
        return near and self._view.start < self.page[1] and self.page[0] < self._view.stop

    def limit(self, scope: Span, *, only_disputes: bool = False) -> None:
        self.scope, self.only_disputes = scope, only_disputes
        self.page, self._visited = None, []
        self._cut()

    def order(self, by_doubt: bool) -> None:
        """The new order starts from its first page."""
        self.by_doubt, self.page = by_doubt, None
        self.changed.emit()

    def _cut(self) -> None:
        samples, spots = self._session.samples, self._review.spots
        if self._cutter.samples is not samples:
            self._cutter = PageCutter(samples)
        bounds = self._cutter.cut(self._review.visits, self.scope, self.page)
        first, stop = bounds[:-1], bounds[1:]
        self.pages = pages = np.zeros(len(first), PAGE)
        pages["start"], pages["stop"] = samples.epoch[first], samples.stop[stop - 1]
        pages["samples"] = stop - first
        # A spot that lies on two pages counts for both.
        begun = np.searchsorted(spots["start"], pages["stop"])
        ended = np.searchsorted(spots["stop"], pages["start"], "right")
        doubt = np.append(0, np.cumsum(spots["doubt"]))
        pages["spots"], pages["doubt"] = begun - ended, doubt[begun] - doubt[ended]
        self._count()
        self.page = None if (number := self.number) is None else span_of(pages[number])
        self.changed.emit()

    def _count(self) -> None:
        """From the labels as they are now, because an assessment lags behind an edit."""
        session, pages, rows = self._session, self.pages, self._review.disagreements
        first, stop, begin, end = (
            session.samples.centred_before(each[edge])
            for each in (pages, rows)
            for edge in ("start", "stop")
        )
        checked = session.editor.checked()
        pages["checked"] = [
            np.count_nonzero(checked[a:b])
            for a, b in zip(first.tolist(), stop.tolist(), strict=True)
        ]
        begin, end = begin[end > begin], end[end > begin]
        pages["disputes"] = np.searchsorted(begin, stop) - np.searchsorted(end, first, "right")

    def _follow_assessment(self) -> None:
        if self._probe != self._session.probe:
            self._probe, self._checks = self._session.probe, {}
            self.limit(EVERYTHING)
            return
        if not self._review.compared_track:
            self.only_disputes = False
        before = self.page
        self._cut()
        if before and self.page and self.page != before and self._view.span == framed(*before):
            self.show_whole()  # Its predictions have come, and it is too long for them.
        self._note_seen()

    def _proposed(self) -> Codes | None:
        if not (self.page and self._review.proposals):
            return None
        return self._review.proposals.codes[self._session.samples.within(*self.page)]

    def _note_seen(self) -> None:
        view, page = self._view, self.page
        if page and self.in_view and view.start <= page[0] and page[1] <= view.stop:
            proposed = self._proposed()
            self._seen = None if proposed is None else proposed.copy()

    def _rank_of(self, page: Array) -> tuple[float, int]:
        return -float(page["doubt"]) if self.by_doubt else 0.0, int(page["start"])

    def open(self, number: int) -> None:
        if self.page and self.page[0] != self.pages["start"][number]:
            self._visited.append(self.page[0])
        self._show(number)

    def open_at(self, time: int) -> None:
        """Open the page at a time, or the nearest one. A limit that leaves the time out ends."""
        if not self.scope[0] <= time < self.scope[1]:
            self.limit(EVERYTHING)
        if len(self.pages):
            self.open(self._nearest(time))

    def _nearest(self, time: int) -> int:
        return int(np.maximum(self.pages["start"] - time, time + 1 - self.pages["stop"]).argmin())

    def _show(self, number: int) -> None:
        page = self.pages[number]
        self.page, self._rank = span_of(page), self._rank_of(page)
        self._window.labelling.drop_selection()
        self.show_whole()
        self._view.go_to(int(page["start"]))
        self.changed.emit()
        spots = f" J zooms to its {counted(int(page['spots']), 'spot')}." if page["spots"] else ""
        self._session.status_message.emit(
            "This page is checked."
            if page["checked"] == page["samples"] and not page["disputes"]
            else f"Brush what is wrong, then press Return.{spots}"
        )

    def show_whole(self) -> None:
        if self.page:
            self._view.show(*framed(*self.page))
            self._note_seen()

    def next(self) -> None:
        """The next page that needs work: after the open one, or else from the view on."""
        self._count()
        pages, view = self.pages, self._view
        if self.only_disputes and not pages["disputes"].any():
            self.only_disputes = False
            self._finish("No disagreement is left")
            return
        waiting = pages["disputes"] > 0
        if not self.only_disputes:
            waiting |= pages["checked"] < pages["samples"]
        ranks = -pages["doubt"] if self.by_doubt else np.zeros(len(pages))
        ranked = np.argsort(ranks, kind="stable")
        if not len(ranked := ranked[waiting[ranked]]):
            self._finish(self._all_done())
            return
        if self.page and (self.in_view or self.by_doubt):
            rank, start = self._rank
            later = (ranks > rank) | ((ranks == rank) & (pages["start"] > start))
            later &= pages["start"] != self.page[0]
        else:
            # A view that was left on a page shows the end of the one before it too.
            later = (pages["start"] >= view.start) | (
                pages["stop"] > view.start + view.length // 20
            )
            later |= self.by_doubt
        self.open(int(ranked[later[ranked].argmax()]))

    def _all_done(self) -> str:
        if not len(self.pages):
            return "There are no samples to review"
        if self.scope != EVERYTHING:
            return "Every page within the limit is checked. Change the limit in the Pages tab"
        return "Every page is checked. Ctrl+E exports the labels"

    def _finish(self, message: str) -> None:
        if self.page:
            self._visited.append(self.page[0])
        self.page = None
        self.changed.emit()
        self._session.status_message.emit(message)

    def back(self) -> None:
        """To the page that was open before, or else to the one before in time."""
        if self._visited and len(self.pages):
            self._show(self._nearest(self._visited.pop()))
        elif number := self.number:
            self._show(number - 1)
        else:
            self._session.status_message.emit("There is no page before this")

    def check(self) -> None:
        session, number, proposed = self._session, self.number, self._proposed()
        say = session.status_message.emit
        if not self.page or number is None:
            say("Press Space to open a page")
            return
        if proposed is None:
            say(NOT_READY)
            return
        if not self.in_view or self._seen is None or not np.array_equal(self._seen, proposed):
            self.show_whole()
            say("This is the whole page as it is now. Return marks it as checked")
            return
        part = session.samples.within(*self.page)
        blank = np.count_nonzero(
            (session.editor.codes[part] == UNLABELLED) & (proposed == UNLABELLED)
        )
        if blank and session.jobs.named("predict"):
            say("This page is still being predicted")
            return
        if edit := self._accepting.check(part, f"Check page {number + 1}"):
            self._checks[edit] = self.page[0]
        if blank:
            say(f"No label or proposal for {counted(int(blank), 'sample')}. Brush, or press P")
        else:
            self.next()

    def _follow_history(self, edit: Edit, done: bool) -> None:
        if not done and edit in self._checks and len(self.pages):
            start = self._checks[edit]
            if self._visited[-1:] == [start]:
                self._visited.pop()
            if not self.scope[0] <= start < self.scope[1]:
                self.limit(EVERYTHING)
            self._show(self._nearest(start))

    def _yield_keys(self, _: QWidget | None, focused: QWidget | None) -> None:
        """A button needs Space and Return. A text box keeps Space by itself, but not Return."""
        on_button = isinstance(focused, QAbstractButton) and focused.window() is self._window
        self.next_action.setEnabled(not on_button)
        self.check_action.setEnabled(not on_button and not isinstance(focused, QLineEdit))
