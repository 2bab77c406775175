"""The row of spots that deserve a closer look, and the keys that step through them."""

from functools import partial
from typing import Final

import numpy as np
from PyQt6.QtCore import QLineF, QRectF
from PyQt6.QtGui import QColor, QPainter

from app.window.review.accepting import Accepting
from app.window.review.controller import ReviewController, span_of
from app.window.review.state import Review
from app.window.review.wording import describe_spot
from app.window.shell import Shell
from app.window.timeline import raster
from app.window.timeline.frame import Frame
from app.window.timeline.track import Track
from app.window.widgets import theme
from labeler import utc
from labeler.arrays import Array
from labeler.review.pages import Span
from labeler.review.spots import Reason, around

_MARGIN_PX: Final = 2
"""Added on each side of a spot, so that one sample is easy to see and to hit."""
_CLOSE: Final = 30 * utc.MINUTE
_DISPUTE: Final = "#e0218a"


class SpotTrack(Track):
    rows = 10

    def __init__(
        self, window: Shell, review: Review, controller: ReviewController, accepting: Accepting
    ) -> None:
        super().__init__(window.session, "Spots")
        self._review, self._controller, self._accepting = review, controller, accepting
        self._plots, self._view = window.plots, window.session.viewport
        self.current: Span | None = None
        """The spot that was last zoomed to. It counts while the view holds it."""
        window.plots.add(self, 48)
        window.plots.overlays.append(self._draw_current)
        add = partial(window.menus.add, "Review", group=20)
        add("Next spot on the page", partial(self._step, 1), "J")
        add("Previous spot", partial(self._step, -1), "Shift+J")
        add("Take the other class of the disagreement", self._take_other_side, "O")
        review.assessed.connect(self.stale)
        self._page = controller.page
        controller.changed.connect(self._follow_page)

    def _follow_page(self) -> None:
        if self._page != self._controller.page:
            self._page, self.current = self._controller.page, None

    def _within(self, start: int, stop: int) -> Array:
        spots = self._review.spots
        return np.asarray(spots[(spots["stop"] > start) & (spots["start"] < stop)])

    def _at(self, time: int) -> Array | None:
        margin = round((_MARGIN_PX + 1) * self._view.length / self._plots.frame.width)
        near = self._within(time - margin, time + margin + 1)
        distance = np.maximum(near["start"] - time, time - near["stop"])
        return near[distance.argmin()] if len(near) else None

    def _words(self, spot: Array) -> str:
        return describe_spot(spot, self.session.classes, self._review.compared_track)

    def describe(self, time: int) -> str:
        return "" if (spot := self._at(time)) is None else self._words(spot)

    def clicked(self, time: int) -> bool:
        if (spot := self._at(time)) is not None:
            self._zoom_to(spot, "")
        return spot is not None

    def draw(self, painter: QPainter, rect: QRectF, frame: Frame) -> None:
        spots, columns = self._within(frame.start, frame.stop), np.arange(len(frame.first))
        levels = np.zeros(len(columns), np.uint8)
        for level, least in enumerate((Reason.SUDDEN, Reason.DOUBTFUL, Reason.DISAGREEMENT), 1):
            own = spots[spots["reason"] >= least]
            left = (frame.xs(own["start"]) - _MARGIN_PX) * frame.scale
            right = (frame.xs(own["stop"]) + _MARGIN_PX) * frame.scale
            levels[np.searchsorted(left, columns) > np.searchsorted(right, columns)] = level
        pale = theme.translucent(theme.faint_foreground(), 0.35)
        raster.draw_columns(painter, rect, levels, pale, theme.faint_foreground(), QColor(_DISPUTE))

    def _shown(self) -> Span | None:
        spot = self.current
        return spot if spot and self._view.start < spot[1] and spot[0] < self._view.stop else None

    def _draw_current(self, painter: QPainter, rect: QRectF, frame: Frame) -> None:
        if spot := self._shown():
            painter.setPen(QColor(_DISPUTE))
            painter.drawLines(
                *[QLineF(x, rect.top(), x, rect.bottom()) for x in map(frame.x, spot)]
            )

    def _zoom_to(self, spot: Array, prefix: str) -> None:
        self.current = start, stop = span_of(spot)
        low, high = around(start, stop)
        if (page := self._controller.page) and high - low > page[1] - page[0] and prefix:
            self._controller.show_whole()
        else:
            self.session.show_data(low, high)
        self._view.go_to(min(max((start + stop) // 2, self._view.start), self._view.stop - 1))
        self._plots.redraw()
        self.session.status_message.emit(prefix + self._words(spot))

    def _step(self, direction: int) -> None:
        """After the last spot comes the whole page again."""
        controller = self._controller
        if not (controller.in_view or self._shown()) or not controller.page:
            controller.open_at((self._view.start + self._view.stop) // 2)
            self.current = None
        spots = self._within(*controller.page or (0, 0))
        numbers = np.arange(len(spots))[::direction]
        if here := self._shown():
            beyond = spots["start"] >= here[1] if direction > 0 else spots["stop"] <= here[0]
            # A close view shows the neighbours too, but each disagreement wants its own answer.
            view = self._view
            seen = (view.start <= spots["start"]) & (spots["stop"] <= view.stop)
            seen &= (spots["reason"] < Reason.DISAGREEMENT) & (view.length <= _CLOSE)
            numbers = numbers[(beyond & ~seen)[numbers]]
        if len(numbers):
            self._zoom_to(spots[numbers[0]], f"Spot {numbers[0] + 1} of {len(spots)}. ")
        else:
            self.current = None
            controller.show_whole()
            self._plots.redraw()
            self.session.status_message.emit(
                "You have seen every spot. Return marks the page as checked"
            )

    def _take_other_side(self) -> None:
        """At the spot that was zoomed to, or else at the one under the cursor."""
        here = self._shown()
        spots = self._within(*here) if here else [self._at(self._view.cursor)]
        disputes = [s for s in spots if s is not None and s["reason"] >= Reason.DISAGREEMENT]
        if not self._review.settled:  # The spots may not know of the last stroke yet.
            self.session.status_message.emit("The spots are not ready. Try again in a moment")
        elif disputes:
            self._accepting.take_other_side(disputes[0])
        else:
            self.session.status_message.emit("There is no disagreement here. J goes to the next")
