"""Saving charts for print: on white, with their lines and texts as vectors."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import reduce
from pathlib import Path
from typing import Final

from PyQt6.QtCore import QMarginsF, QPoint, QRect, QRectF, QSizeF, Qt
from PyQt6.QtGui import QImage, QPageSize, QPaintDevice, QPainter, QPdfWriter
from PyQt6.QtSvg import QSvgGenerator
from PyQt6.QtWidgets import QFileDialog, QWidget

from app.window.widgets import theme
from app.window.widgets.chart import Chart
from app.window.widgets.dialogs import remember_output
from labeler.figures.pages import SUFFIXES, check_suffix
from labeler.output import atomic_output

_PNG_SCALE: Final = 4


def ask_for_figure_path(
    parent: QWidget, title: str, offer: Path, save: Callable[[Path], object]
) -> None:
    """Let a person name a PDF, SVG or PNG file, and call `save` with it."""

    def chosen(name: str) -> None:
        check_suffix(path := Path(name))
        remember_output(path)
        save(path)

    dialog = QFileDialog(parent, title, str(offer))
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setNameFilters(f"{suffix[1:].upper()} (*{suffix})" for suffix in SUFFIXES)
    # The dialog adds the suffix itself, so that it asks before replacing the file that is meant.
    dialog.setDefaultSuffix(SUFFIXES[0])
    dialog.filterSelected.connect(lambda kind: dialog.setDefaultSuffix(kind[:3].lower()))
    dialog.fileSelected.connect(chosen)
    dialog.finished.connect(dialog.deleteLater)
    dialog.open()


def save_charts(charts: Sequence[Chart], path: Path, footnote: str) -> None:
    """Write the charts as they lie on screen, with a line of text under them."""
    places = [QRect(chart.mapToGlobal(QPoint()), chart.size()) for chart in charts]
    whole = reduce(QRect.united, places)
    line = charts[0].fontMetrics().height() + 4
    size, dpi = whole.adjusted(0, 0, 0, line).size(), charts[0].logicalDpiX()
    with atomic_output(path) as scratch, ExitStack() as stack:
        scratch.touch()  # Qt would not say why it cannot write.
        device: QPaintDevice
        if scratch.suffix == ".pdf":
            device = QPdfWriter(str(scratch))
            device.setResolution(dpi)
            device.setPageSize(
                QPageSize(
                    QSizeF(size) / dpi,
                    QPageSize.Unit.Inch,
                    "",
                    QPageSize.SizeMatchPolicy.ExactMatch,
                )
            )
            device.setPageMargins(QMarginsF())
        elif scratch.suffix == ".svg":
            device = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)
            device.setFileName(str(scratch))
            device.setResolution(dpi)
            device.setSize(size)
            device.setViewBox(QRect(QPoint(), size))
        else:
            device = QImage(size * _PNG_SCALE, QImage.Format.Format_RGB32)
        with QPainter(device) as painter:
            if isinstance(device, QImage):
                painter.scale(_PNG_SCALE, _PNG_SCALE)
            painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
            painter.fillRect(QRect(QPoint(), size), Qt.GlobalColor.white)
            for chart, place in zip(charts, places, strict=True):
                stack.enter_context(chart.on_paper())
                target = QRectF(place.translated(-whole.topLeft()))
                chart.scene().render(painter, target, QRectF(chart.rect()))
            painter.setFont(theme.small_font())
            painter.setPen(Qt.GlobalColor.black)
            painter.drawText(QPoint(10, size.height() - 6), footnote)
        if isinstance(device, QImage):
            device.setDotsPerMeterX(dots := round(_PNG_SCALE * dpi / 0.0254))
            device.setDotsPerMeterY(dots)
            if not device.save(str(scratch)):
                raise OSError("the picture could not be stored")
