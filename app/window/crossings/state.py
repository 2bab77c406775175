"""The crossings and transients of the open data, kept up to date off the window's thread."""

from collections.abc import Callable

import numpy as np
from PyQt6.QtCore import QObject, pyqtSignal

from app.window.review.state import Review
from app.window.state.session import Session
from labeler.arrays import Epochs, Indices
from labeler.crossings.events import grouped, related
from labeler.crossings.records import Item, Search
from labeler.review.project_crossings import ProjectSearch


class CrossingState(QObject):
    changed = pyqtSignal()

    def __init__(self, session: Session, review: Review) -> None:
        super().__init__(session)
        self._session, self._review = session, review
        self.shortest_visit = 0
        self.folded = False
        """Whether the list and the keys go by events."""
        self._probe, self._thread = session.probe, session.background(unasked=True)
        self._searching: ProjectSearch | None = None
        self._take(Search())
        review.proposals_changed.connect(self.update)
        session.history_moved.connect(self.update)

    def _take(self, search: Search) -> None:
        self.search = search
        items: list[Item] = [*search.found, *search.found_transients]
        self.items = sorted(items, key=lambda each: each.start)
        self.spans: Epochs = np.array([(i.start, i.stop) for i in self.items], np.int64)
        self.spans = self.spans.reshape(-1, 2)
        self.groups = grouped(self.items) if self.folded else [[each] for each in self.items]
        """What one verdict covers."""
        self._group_of = {id(each): group for group in self.groups for each in group}
        self.changed.emit()

    def fold(self, folded: bool) -> None:
        self.folded = folded
        self._take(self.search)

    def hide_visits_under(self, length: int) -> None:
        self.shortest_visit = length
        self.update()

    def update(self) -> None:
        self._thread.drop()
        if self._probe != self._session.probe:
            self._probe = self._session.probe
            self._take(Search())
        if work := self._work():
            self._thread.submit(work, self._take)

    def catch_up(self) -> None:
        """Take in every change now, so that a quick second key never acts on an old list."""
        if self._thread.busy and (work := self._work()):
            self._thread.drop()
            self._take(work())

    def _work(self) -> Callable[[], Search] | None:
        if not (proposals := self._review.proposals):
            self._searching = None
            return None
        if not (self._searching and self._searching.serves(proposals)):
            self._searching = ProjectSearch(self._session.timeline, proposals)
        search = self._searching.prepare(self._session.project)
        shortest = self.shortest_visit
        return lambda: related(search(), shortest_visit=shortest)

    def within(self, start: int, stop: int) -> Indices:
        """The indices of the `items` that reach into a range."""
        return np.flatnonzero((self.spans[:, 1] >= start) & (self.spans[:, 0] < stop))

    def nearest(self, time: int) -> Item | None:
        """Of those in view. A crossing in an unmarked transient goes before it."""
        seen = self.within(*self._session.viewport.span)
        if not len(seen):
            return None
        start, stop = self.spans[seen].T
        distance = np.maximum(start - time, time - stop).clip(0)
        for place in np.flatnonzero(stop > start).tolist():
            if not (each := self.items[seen[place]]).stands:
                distance[place] = abs(each.time - time)
        return self.items[int(seen[distance.argmin()])]

    def group_at(self, time: int) -> list[Item]:
        """The nearest item in view, with the rest of its event if the list is folded."""
        return self._group_of[id(each)] if (each := self.nearest(time)) else []

    def selected(self) -> list[Item] | None:
        """The items whose times are selected. None unless a selection is in view."""
        view = self._session.viewport
        start, stop = view.selection or (0, 0)
        if start >= view.stop or stop <= view.start:
            return None
        reaching = (self.items[index] for index in self.within(start, stop).tolist())
        return [each for each in reaching if start <= each.time < stop]
