"""The sample's time, position, label and probabilities."""

import numpy as np
from PyQt6.QtCore import QRectF, Qt
from PyQt6.QtGui import QColor, QPainter, QPaintEvent
from PyQt6.QtWidgets import QWidget

from app.window.state.session import Session
from app.window.widgets import theme
from labeler import utc
from labeler.classes import UNLABELLED, tokens_by_code
from labeler.labels.intervals import Origin

_MARGIN = 10
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


class Readout(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._line = self.fontMetrics().height() + 2
        self.setAccessibleName("The sample at the cursor")
        session.viewport.cursor_changed.connect(self.update)
        session.labels_changed.connect(lambda: self.update())
        session.predictions_changed.connect(self._fit)
        self._fit()

    def _fit(self) -> None:
        rows = 2 + (len(self._session.predicted.known) + 1) // 2
        self.setFixedHeight(rows * self._line + _MARGIN)
        self.update()

    def lines(self, sample: int) -> tuple[str, str, str]:
        """Time, label and surroundings."""
        session, timeline = self._session, self._session.timeline
        code, label = session.editor.codes[sample], "Unlabelled"
        if code != UNLABELLED:
            token = tokens_by_code(session.classes)[code]
            origin = Origin(session.editor.origins(slice(sample, sample + 1))[0])
            label = f"{token}, {origin.name.lower()}"
        position = timeline.field.position_re(timeline.samples.centre[sample : sample + 1])[0]
        density, speed = timeline.moments[sample, 0], np.linalg.norm(timeline.moments[sample, 1:4])
        facts = (
            (position[0], "GSE {:.1f}, {:.1f}, {:.1f} Re".format(*position)),
            (density, f"{density:.3g} cm⁻³"),
            (speed, f"{speed:.0f} km/s"),
        )
        known = "    ".join(text for value, text in facts if np.isfinite(value))
        return utc.show(timeline.samples.epoch[sample], 1), label, known

    def paintEvent(self, event: QPaintEvent | None) -> None:
        sample = self._session.cursor_sample
        row = QRectF(_MARGIN, _MARGIN / 2, self.width() - 2 * _MARGIN, self._line)
        with QPainter(self) as painter:
            if sample is None:
                painter.setPen(theme.faint_foreground())
                painter.drawText(row, _LEFT, "No sample at the cursor")
                return
            time, label, facts = self.lines(sample)
            painter.drawText(row, _LEFT, time)
            painter.drawText(row, _RIGHT, label)
            painter.setFont(theme.small_font())
            painter.setPen(theme.faint_foreground())
            painter.drawText(row.translated(0, self._line), _LEFT, facts)
            self._draw_bars(painter, row.translated(0, 2 * self._line), sample)

    def _draw_bars(self, painter: QPainter, row: QRectF, sample: int) -> None:
        predictions = self._session.predictions
        if predictions.model[sample] < 0 or not predictions.valid[sample]:
            predicted = predictions.model[sample] >= 0
            painter.drawText(row, _LEFT, "No valid data (UNK)" if predicted else "No prediction")
            return
        painter.setPen(theme.foreground())
        width = (row.width() - 16) / 2
        for number, (column, region) in enumerate(self._session.predicted.known):
            fraction = float(predictions.probability[sample, column])
            left, top = row.left() + number % 2 * (width + 16), row.top() + number // 2 * self._line
            cell = QRectF(left, top, width, self._line)
            bar = cell.adjusted(36, 5, -36, -5)
            painter.fillRect(bar, theme.translucent(theme.rule(), 0.5))
            bar.setWidth(bar.width() * fraction)
            painter.fillRect(bar, QColor(region.colour))
            painter.drawText(cell, _LEFT, region.token)
            painter.drawText(cell, _RIGHT, f"{fraction:.2f}")
