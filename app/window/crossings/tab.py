"""The list of crossings and transients, which folds into events."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Final

import numpy as np
from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QHBoxLayout,
    QLabel,
    QMenu,
    QSizePolicy,
    QSpinBox,
    QStackedWidget,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from app.window.crossings import wording
from app.window.crossings.columns import EVENT_COLUMNS, ITEM_COLUMNS, MIXED_COLUMNS
from app.window.crossings.state import CrossingState
from app.window.crossings.verdicts import VerdictActions
from app.window.shell import Shell
from app.window.widgets import theme
from app.window.widgets.table import Table, action_button, side_page
from app.window.widgets.text import plain_tip
from labeler import utc
from labeler.crossings.records import Burst, Item, Kind, Verdict

_FILTERS: Final[dict[str, Callable[[Item], bool]]] = {
    "All": lambda item: True,
    "Bow shock": lambda item: item.kind is Kind.BOW_SHOCK,
    "Magnetopause": lambda item: item.kind is Kind.MAGNETOPAUSE,
    "Transients": lambda item: item.kind is Kind.TRANSIENT,
    "With burst data": lambda item: item.burst is Burst.YES,
    "Unreviewed": lambda item: item.verdict is Verdict.UNREVIEWED,
}
_MIXED: Final = "Mixed regions"
_MARGIN: Final = 4 * utc.MINUTE


class CrossingsTab:
    def __init__(self, window: Shell, state: CrossingState, actions: VerdictActions) -> None:
        self._window, self._session, self._view = window, window.session, window.session.viewport
        self._state, self._actions = state, actions
        self.table = Table("Crossings", ITEM_COLUMNS, wording.describe_group)
        self.events = Table("Events", EVENT_COLUMNS, wording.describe_group)
        self.mixed = Table(
            _MIXED, MIXED_COLUMNS, lambda m: f"Their probabilities differ by {m.margin:.2f}"
        )
        self.table.notice = self.events.notice = "No crossings in the labels or the proposals"
        self.mixed.notice = "There are no mixed regions"
        self._tables = QStackedWidget()
        for table in (self.table, self.events, self.mixed):
            self._tables.addWidget(table)
            table.chosen.connect(partial(self._choose, table))
        self._row_of: dict[int, int] = {}
        self.details = QLabel()
        self.page = side_page(self._with_footer(self._add_actions()), *self._filters())
        window.add_side_tab("Crossings", self.page, 20)
        self._view.cursor_changed.connect(self._follow_cursor)
        self._view.range_changed.connect(self._follow_cursor)
        state.changed.connect(self._show)

    def _filters(self) -> list[QWidget]:
        self.filter = QComboBox()
        self.filter.setAccessibleName("Kind of crossing")
        self.filter.addItems([*_FILTERS, _MIXED])
        self.filter.currentIndexChanged.connect(self._show)
        self.filter.activated.connect(lambda: self._window.plots.setFocus())
        self.fold = QCheckBox("By event")
        self.fold.setToolTip("One row and one verdict for crossings that are close in time")
        self.fold.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.fold.toggled.connect(self._state.fold)
        self.shortest = QSpinBox()
        self.shortest.setAccessibleName("Shortest visit")
        self.shortest.setToolTip("Hide shorter visits, with both their crossings")
        self.shortest.setRange(0, 3600)
        self.shortest.setSingleStep(30)
        self.shortest.setPrefix("Visits from ")
        self.shortest.setSuffix(" s")
        self.shortest.setKeyboardTracking(False)
        self.shortest.valueChanged.connect(lambda s: self._state.hide_visits_under(s * utc.SECOND))
        self.shortest.editingFinished.connect(self._window.plots.setFocus)
        return [self.filter, self.fold, self.shortest]

    def _add_actions(self) -> list[QToolButton]:
        add, actions = partial(self._window.menus.add, "Review", group=40), self._actions
        add("Next crossing", partial(self._step, 1), "K")
        add("Previous crossing", partial(self._step, -1), "Shift+K")
        confirm = add("Confirm the crossing", partial(self._give, Verdict.CONFIRMED), "C")
        reject = add("Reject the crossing", partial(self._give, Verdict.REJECTED), "X")
        add("Remove the verdict", partial(actions.give, Verdict.UNREVIEWED), "Shift+X")
        add("Set the crossing's time to the cursor", actions.set_time, "Shift+C")
        add("Use the selection as the quiet window", actions.use_selection_as_window, "Q")
        mark = add("Mark or unmark a foreshock transient", actions.toggle_transient, "T")
        self.types = QMenu(self._window)
        for type, title in wording.TYPES.items():
            self.types.addAction(title, partial(actions.set_type, type))
        choose = add("Give the transient a type…", self._offer_types, "Y")
        named = (confirm, "Confirm"), (reject, "Reject"), (mark, "Transient"), (choose, "Type…")
        return [action_button(*each) for each in named]

    def _offer_types(self) -> None:
        """The menu takes the mouse off the timeline, so the cursor is made to stay."""
        self._view.go_to(self._view.cursor)
        self.types.popup(self._window.cursor().pos())

    def _with_footer(self, buttons: Sequence[QToolButton]) -> QWidget:
        page, row = QWidget(), QHBoxLayout()
        self.details.setTextFormat(Qt.TextFormat.PlainText)
        self.details.setFont(theme.small_font())
        self.details.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.details.setContentsMargins(6, 3, 6, 0)
        self.details.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.details.setFixedHeight(3 * self.details.fontMetrics().lineSpacing() + 5)
        row.setContentsMargins(6, 0, 6, 3)
        row.setSpacing(4)
        for button in buttons:
            button.setFont(theme.small_font())
            row.addWidget(button)
        row.addStretch()
        column = QVBoxLayout(page)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addWidget(self._tables, 1)
        column.addWidget(self.details)
        column.addLayout(row)
        return page

    @property
    def _listing(self) -> Table:
        return self.events if self._state.folded else self.table

    def _show(self) -> None:
        state, chosen = self._state, self.filter.currentIndex()
        lists = [[g for g in state.groups if any(map(test, g))] for test in _FILTERS.values()]
        titled = zip([*_FILTERS, _MIXED], [*lists, state.search.mixed], strict=True)
        for row, (title, rows) in enumerate(titled):
            self.filter.setItemText(row, f"{title} ({len(rows):,})")
        self._tables.setCurrentWidget(self.mixed if chosen == len(lists) else self._listing)
        listed = lists[chosen % len(lists)]
        self._row_of = {id(group): row for row, group in enumerate(listed)}
        self._listing.show_rows(listed, self._row_at_cursor())
        self.mixed.show_rows(state.search.mixed)
        self._show_details()

    def _row_at_cursor(self) -> int:
        return self._row_of.get(id(self._state.group_at(self._view.cursor)), -1)

    def _follow_cursor(self) -> None:
        if self.page.isVisible():
            self._listing.mark(self._row_at_cursor())
        self._show_details()

    def _show_details(self) -> None:
        """Of the crossing that the keys act on."""
        item = self._state.nearest(self._view.cursor)
        text = "\n".join(wording.summary(item)[:3]) if item else ""
        if text != self.details.text():
            self.details.setText(text)
            self.details.setToolTip(plain_tip(wording.describe(item) if item else ""))

    def _choose(self, table: Table, index: int) -> None:
        row: Any = table.rows[index]
        if table is self.mixed:
            self._visit(row.start, (row.start + row.stop) // 2, row.stop)
        else:
            self._go_to(row)

    def _go_to(self, group: Sequence[Item]) -> None:
        self._visit(group[0].start, group[0].time, group[-1].stop)

    def _visit(self, start: int, time: int, stop: int) -> None:
        self._view.select(None)  # The keys would act on it.
        self._session.show_data(start - _MARGIN, stop + _MARGIN)
        self._view.go_to(time)
        self._follow_cursor()

    def _step(self, direction: int) -> None:
        self._window.side_tabs.setCurrentWidget(self.page)
        self._state.catch_up()
        if not (rows := self._listing.rows):
            self._session.status_message.emit("There are no crossings in this list")
            return
        ahead = (np.array([group[0].time for group in rows]) - self._view.cursor) * direction
        self._go_to(rows[int(np.where(ahead > 0, ahead, ahead + utc.LATEST).argmin())])
        if not (ahead > 0).any():
            self._session.status_message.emit(
                f"Back to the {'first' if direction > 0 else 'last'} crossing"
            )

    def _give(self, verdict: Verdict) -> None:
        """In the list, a verdict on a row moves on to the next."""
        self._state.catch_up()
        table, row = self._listing, self._row_at_cursor()
        order = table.order.tolist()
        moving = row >= 0 and table.isVisible() and self._state.selected() is None
        following = [table.rows[n] for n in order[order.index(row) + 1 :][:1]] if moving else []
        self._actions.give(verdict)
        if following:
            self._go_to(following[0])
