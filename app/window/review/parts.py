"""Putting the review's parts into the window."""

from PyQt6.QtWidgets import QWidget

from app.window.main_window import MainWindow
from app.window.review.accepting import Accepting
from app.window.review.card import Card
from app.window.review.controller import ReviewController
from app.window.review.crossings_tab import CrossingsTab
from app.window.review.notes import NotesTab
from app.window.review.queue_tab import DaysTab, QueueTab
from app.window.review.state import Review
from app.window.widgets.table import Table


class ReviewParts:
    def __init__(self, window: MainWindow) -> None:
        review = window.feature(Review)
        self.accepting = Accepting(window, review)
        self.walk = ReviewController(window, review, self.accepting)
        self.queue = QueueTab(window, review, self.walk)
        self.card = Card(window, review, self.walk)
        self.crossings = CrossingsTab(window, review, self.walk)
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
