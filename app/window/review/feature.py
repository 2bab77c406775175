"""Putting the review's parts into the window."""

from PyQt6.QtWidgets import QWidget

from app.window.review.accepting import Accepting
from app.window.review.controller import ReviewController
from app.window.review.notes import NotesTab
from app.window.review.pages_tab import PagesTab
from app.window.review.spots import SpotTrack
from app.window.review.state import Review
from app.window.review.teaching import Teaching
from app.window.shell import Shell
from app.window.widgets.table import Table


class ReviewFeature:
    def __init__(self, window: Shell) -> None:
        self.state = review = Review(window.session)
        self.accepting = Accepting(window, review)
        self.controller = ReviewController(window, review, self.accepting)
        self.pages = PagesTab(window, self.controller)
        self.spots = SpotTrack(window, review, self.controller, self.accepting)
        self.teaching = Teaching(window, review)
        self.notes = NotesTab(window)

        def next_list() -> None:
            tabs = window.side_tabs
            tabs.setCurrentIndex((tabs.currentIndex() + 1) % tabs.count())
            for table in tabs.findChildren(Table):
                if table.isVisible():
                    table.setFocus()

        def sheet() -> QWidget:
            from app.window.review.month_sheet import MonthSheet

            return MonthSheet(window, review, self.controller)

        def audit() -> QWidget:
            from app.window.review.audit import AuditDialog

            return AuditDialog(window.session, review)

        window.menus.add("View", "Next list", next_list, "Ctrl+Shift+L", group=30)
        days = window.add_view(
            "Review", "Month sheet", sheet, "Ctrl+D", group=10, icon="mdi6.calendar-month-outline"
        )
        window.menus.add_tool(81, days)
        window.add_view("Review", "Audit the accepted labels…", audit, group=70)
