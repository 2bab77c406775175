"""Putting the review's parts into the window."""

from PyQt6.QtWidgets import QWidget

from app.window.review.accepting import Accepting
from app.window.review.card import Card
from app.window.review.controller import ReviewController
from app.window.review.notes import NotesTab
from app.window.review.queue_tab import DaysTab, QueueTab, queue_table
from app.window.review.state import Review
from app.window.shell import Shell
from app.window.widgets.table import Table


class ReviewFeature:
    def __init__(self, window: Shell) -> None:
        self.state = review = Review(window.session)
        self.accepting = Accepting(window, review)
        table = queue_table(window.session, review)
        self.controller = ReviewController(window, review, self.accepting, lambda: table.order)
        self.queue = QueueTab(window, review, self.controller, table)
        self.card = Card(window, review, self.controller)
        self.notes = NotesTab(window)
        self.days = DaysTab(window, review)

        def next_list() -> None:
            tabs = window.side_tabs
            tabs.setCurrentIndex((tabs.currentIndex() + 1) % tabs.count())
            for table in tabs.findChildren(Table):
                if table.isVisible():
                    table.setFocus()

        def audit() -> QWidget:
            from app.window.review.audit import AuditDialog

            return AuditDialog(window.session, review)

        window.menus.add("View", "Next list", next_list, "Ctrl+Tab", group=30)
        window.add_view("Review", "Audit the accepted labels…", audit, group=70)
