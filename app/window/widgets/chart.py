"""pyqtgraph's plots in the window's colours, with a heading, a notice and quick rasters."""

import html
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Final

import numpy as np
import pyqtgraph as pg
from PyQt6.QtCore import QEvent, QRectF, Qt
from PyQt6.QtGui import QColor, QImage, QPainter, QResizeEvent
from PyQt6.QtWidgets import QGraphicsTextItem

from app.window.widgets import theme
from labeler.arrays import Array
from labeler.panels.scale import power_of_ten


@dataclass(frozen=True)
class Colours:
    background: QColor
    foreground: QColor
    faint: QColor
    rule: QColor


_PAPER: Final = Colours(*map(QColor, ("white", "black", "#404040", "#909090")))

# Qt may still ask a closed plot's title for its size after Python has collected its attributes.
pg.LabelItem._sizeHint = {}


def key_text(entries: Iterable[tuple[str, QColor | str]], sign: str = "■") -> str:
    """Rich text for a heading: each name after a sign in its colour."""
    return " &nbsp; ".join(
        f"<nobr><span style='color: {QColor(colour).name()}'>{sign}</span>"
        f"&nbsp;{html.escape(name)}</nobr>"
        for name, colour in entries
    )


class Axis(pg.AxisItem):  # type: ignore[misc]
    """One level of round ticks. With `powers`, the values are base-10 logarithms."""

    def __init__(self, side: str, powers: bool = False) -> None:
        self.powers = powers
        super().__init__(side, maxTickLength=3)
        self.enableAutoSIPrefix(False)
        self.setStyle(hideOverlappingLabels=False, tickAlpha=255, textFillLimits=[(0, 2)])

    def setLabel(self, *arguments: Any, **options: Any) -> None:
        super().setLabel(*arguments, **options)
        self.resizeEvent()  # Centres the new text.

    def tickSpacing(self, low: float, high: float, pixels: float) -> list[tuple[float, float]]:
        apart = 55 if self.orientation == "bottom" else 36
        rough = abs(high - low) * (apart / 2 if self.powers else apart) / max(pixels, 2 * apart)
        if self.powers or not rough:
            return [(max(np.ceil(rough), 1), 0)]
        decade = 10 ** np.floor(np.log10(rough))
        return [(next(decade * each for each in (1, 2, 5, 10) if decade * each >= rough), 0)]

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        if self.powers:
            return [power_of_ten(round(value)) for value in values]
        return [f"{round(value, 9) + 0:.6g}".replace("-", "−") for value in values]


def make_plot(bottom: str, left: str, powers: str = "", view: Any = None) -> pg.PlotItem:
    """`powers` names the sides whose values are logarithms. Only a given `view` takes the mouse."""
    axes = {side: Axis(side, side in powers) for side in ("left", "bottom")}
    plot = pg.PlotItem(viewBox=view, axisItems=axes, enableMenu=False)
    plot.hideButtons()
    plot.disableAutoRange()
    plot.setMouseEnabled(view is not None, view is not None)
    for side, name in (("left", left), ("bottom", bottom)):
        axes[side].setLabel(name)
    return plot


class Raster(pg.GraphicsObject):  # type: ignore[misc]
    """A picture of palette indices, which costs far less than an `ImageItem`."""

    def __init__(self) -> None:
        super().__init__()
        self._image, self._rect = QImage(), QRectF()
        self.smooth = False

    def show_indices(self, indices: Array, palette: Sequence[int], rect: QRectF) -> None:
        """(rows from the top, columns) uint8, ARGB values, and (left, bottom, width, height)."""
        self.prepareGeometryChange()
        self._image, self._rect = indexed_image(indices[::-1], palette), rect
        self.update()

    def boundingRect(self) -> QRectF:
        return self._rect

    def paint(self, painter: QPainter, *_: object) -> None:
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, self.smooth)
        painter.drawImage(self._rect, self._image)


def indexed_image(indices: Array, palette: Sequence[int]) -> QImage:
    image: QImage = pg.functions.ndarray_to_qimage(
        np.ascontiguousarray(indices), QImage.Format.Format_Indexed8
    )
    image.setColorTable(palette)
    return image.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)


class Chart(pg.GraphicsLayoutWidget):  # type: ignore[misc]
    """Items take their colours from `colours`, so that a dark chart can print on white."""

    margins = 4, 14
    """Left and right, with room for the texts of ticks at the ends."""

    def __init__(self) -> None:
        self._heading: QGraphicsTextItem | None = None  # The base class resizes at once.
        super().__init__()
        self.notice, self.printing = "", False
        self._heading, self._heading_text = QGraphicsTextItem(), ""
        self.scene().addItem(self._heading)
        self.ci.setSpacing(2)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setMinimumSize(240, 120)
        self._place_heading()

    @property
    def colours(self) -> Colours:
        if self.printing:
            return _PAPER
        return Colours(
            theme.background(), theme.foreground(), theme.faint_foreground(), theme.rule()
        )

    def add_plot(self, bottom: str, left: str, powers: str = "", view: Any = None) -> pg.PlotItem:
        """Under the plots that are there already. See `make_plot`."""
        plot = make_plot(bottom, left, powers, view)
        self.ci.addItem(plot, self.ci.layout.rowCount(), 0)
        return plot

    def set_heading(self, rich_text: str) -> None:
        """Above the plots. It wraps."""
        if self._heading and rich_text != self._heading_text:
            self._heading_text = rich_text
            self._heading.setHtml(rich_text)
            self._place_heading()

    def show_notice(self, text: str | None) -> None:
        """Say what is missing, in place of the plots. None brings them back."""
        self.notice = text or ""
        for item in filter(None, (self.ci, self._heading)):
            item.setVisible(text is None)
        self.viewport().update()

    def _place_heading(self) -> None:
        if self._heading:
            self._heading.setPos(6, 0)
            self._heading.setTextWidth(self.width() - 12)
            top = self._heading.boundingRect().height() if self._heading_text else 0
            self.ci.setContentsMargins(self.margins[0], top + 6, self.margins[1], 4)

    def restyle(self) -> None:
        """Take the present colours. Call it after adding axes to a chart that already shows."""
        colours, font = self.colours, theme.small_font()
        self.setBackground(colours.background)
        for item in self.scene().items():
            if isinstance(item, pg.AxisItem):
                item.setStyle(tickFont=font)
                item.setPen(pg.mkPen(None))
                item.setTickPen(colours.rule)
                item.setTextPen(colours.faint)
                item.labelStyle.clear()
                item.setLabel(item.labelText)
            elif isinstance(item, pg.PlotItem):
                item.vb.setBorder(colours.rule)
        for item in self.scene().items():
            if isinstance(item, QGraphicsTextItem):
                item.setFont(font)
                item.setDefaultTextColor(colours.foreground)
        self._place_heading()

    @contextmanager
    def on_paper(self) -> Iterator[None]:
        self.printing = True
        try:
            self.restyle()
            self.ci.layout.activate()  # The heading may have grown.
            yield
        finally:
            self.printing = False
            self.restyle()
            self.ci.layout.activate()

    def drawForeground(self, painter: QPainter, rect: QRectF) -> None:
        painter.setFont(theme.small_font())
        painter.setPen(self.colours.faint)
        flags = Qt.AlignmentFlag.AlignCenter.value | Qt.TextFlag.TextWordWrap.value
        painter.drawText(QRectF(self.rect()).adjusted(12, 0, -12, 0), flags, self.notice)

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Show, QEvent.Type.PaletteChange) and self._heading:
            self.restyle()
        return bool(super().event(event))

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        self._place_heading()
