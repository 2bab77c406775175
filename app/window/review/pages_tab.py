"""Showing the pages: the list, the toolbar's counter, and the open page's frame."""

from typing import Final

import numpy as np
from PyQt6.QtCore import QLineF, QRectF, Qt
from PyQt6.QtGui import QPainter
from PyQt6.QtWidgets import QComboBox, QLabel

from app.window.review.controller import ReviewController
from app.window.review.wording import percent
from app.window.shell import Shell
from app.window.timeline import raster
from app.window.timeline.frame import Frame
from app.window.widgets import theme
from app.window.widgets.table import Column, Table, side_page
from labeler import utc
from labeler.arrays import Array, Mask
from labeler.panels.binned import reduced
from labeler.panels.columns import Columns
from labeler.review.pages import EVERYTHING

_LIMITS: Final = ("All data", "The view", "The day at the cursor", "The selection")
_ALL, _VIEW, _DAY, _SELECTION = range(len(_LIMITS))


def draw_checked(painter: QPainter, rect: QRectF, columns: Columns, checked: Mask) -> None:
    """A column counts as checked only if all its samples are."""
    first, stop = columns.first[columns.filled], columns.last[columns.filled]
    levels = columns.filled.astype(np.uint8)
    levels[columns.filled] += reduced(np.logical_and, checked, first, stop)
    raster.draw_columns(painter, rect, levels, theme.grid(), theme.foreground())


def _page_table() -> Table:
    def checked(page: Array) -> str:
        done, whole = int(page["checked"]), int(page["samples"])
        return "✓" if done == whole else percent(done, whole)

    return Table(
        "Pages",
        [
            Column(
                "Start (UTC)",
                "2000-00-00 00:00",
                lambda page: utc.show(page["start"])[:16],
                lambda pages: pages["start"],
            ),
            Column(
                "Length",
                "100.0 min",
                lambda page: utc.duration(page["stop"] - page["start"]),
                lambda pages: pages["stop"] - pages["start"],
            ),
            Column("Spots", "Spots  ", lambda p: f"{p['spots'] or ''}", lambda p: p["spots"]),
            Column("Checked", "", checked, lambda pages: pages["checked"] / pages["samples"]),
        ],
    )


class PagesTab:
    def __init__(self, window: Shell, controller: ReviewController) -> None:
        self._window, self._session, self._controller = window, window.session, controller
        self.table = _page_table()
        self.table.notice = "There are no ion data"
        self.table.chosen.connect(controller.open)
        self.limit, self.order = QComboBox(), QComboBox()
        self.limit.addItems(_LIMITS)
        self.limit.setAccessibleName("What to review")
        self.limit.setToolTip("What to review")
        self.limit.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.limit.activated.connect(self._set_limit)
        self.order.addItems(["In time order", "Most doubt first"])
        self.order.setAccessibleName("Order of the pages")
        self.order.activated.connect(self._set_order)
        self._tab = side_page(self.table, self.limit, self.order)
        window.add_side_tab("Pages", self._tab, 10)
        window.menus.add("Review", "Limit the review…", self._choose_limit, "Ctrl+K", group=10)
        self.counter = QLabel()
        self.counter.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.counter.setMinimumWidth(self.counter.fontMetrics().horizontalAdvance("Page 00 of 00+"))
        back, forward = controller.back_action, controller.next_action
        for tool in (None, back, self.counter, forward, controller.check_action):
            window.menus.add_tool(80, tool)
        window.plots.overlays.append(self._draw_frame)
        window.overview.overlays.append(self._draw_checked)
        controller.changed.connect(self._show)
        self._session.viewport.range_changed.connect(self._dim_counter)
        self._show()

    def _choose_limit(self) -> None:
        self._window.side_tabs.setCurrentWidget(self._tab)
        self.limit.showPopup()

    def _set_limit(self, choice: int) -> None:
        view, scope = self._session.viewport, EVERYTHING
        self._window.plots.setFocus()
        if choice == _VIEW:
            scope = view.span
        elif choice == _DAY:
            start, stop = utc.from_datetime64(utc.days(view.cursor) + np.arange(2)).tolist()
            scope = start, stop
        elif choice == _SELECTION:
            if not view.selection:
                self._session.status_message.emit("Select a range first: hold Shift, and drag")
                self._show()
                return
            scope = view.selection
        self._controller.limit(scope)
        self._controller.next()

    def _set_order(self, choice: int) -> None:
        self._window.plots.setFocus()
        self._controller.order(by_doubt=bool(choice))

    def _show(self) -> None:
        controller, session = self._controller, self._session
        pages, number, scope = controller.pages, controller.number, controller.scope
        marked = -1 if number is None else number
        if pages is not self.table.rows:
            self.table.show_rows(pages, marked)
        self.table.mark(marked, scroll=number is not None)
        if controller.only_disputes or scope != EVERYTHING:
            times = " to ".join(utc.show(time)[5:16] for time in scope if scope != EVERYTHING)
            self.limit.setPlaceholderText(times or "Only disagreements")
            self.limit.setCurrentIndex(-1)
        else:
            self.limit.setCurrentIndex(_ALL)
        # Predictions that are yet to come will cut more pages.
        more = session.predictions.model[session.samples.within(*scope)].min(initial=0) < 0
        count = f"{len(pages)}+" if more else f"{len(pages)}"
        done = np.count_nonzero(pages["checked"] == pages["samples"])
        if number is not None:
            self.counter.setText(f"Page {number + 1} of {count}")
        else:
            self.counter.setText("All checked" if 0 < done == len(pages) else "Review: Space")
        self.counter.setToolTip(f"Pages that are checked: {done} of {count}")
        self._dim_counter()
        self._window.plots.redraw()

    def _dim_counter(self) -> None:
        self.counter.setEnabled(self._controller.in_view or not self._controller.page)

    def _draw_checked(self, painter: QPainter, rect: QRectF, columns: Columns) -> None:
        draw_checked(painter, rect, columns, self._session.editor.checked())

    def _draw_frame(self, painter: QPainter, rect: QRectF, frame: Frame) -> None:
        """Mark the page's ends and, in a close view, fade what Return would leave alone."""
        if not (page := self._controller.page):
            return
        left, right = map(frame.x, page)
        if self._controller.in_view and frame.stop - frame.start < 1.2 * (page[1] - page[0]):
            veil = theme.translucent(theme.background(), 0.6)
            painter.fillRect(QRectF(0, rect.top(), max(left, 0), rect.height()), veil)
            painter.fillRect(rect.adjusted(min(right, rect.width()), 0, 0, 0), veil)
        painter.setPen(theme.faint_foreground())
        painter.drawLines(*[QLineF(x, rect.top(), x, rect.bottom()) for x in (left, right)])
