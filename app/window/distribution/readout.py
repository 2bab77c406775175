"""The time, field, moments, label and probabilities at the cursor."""

import numpy as np
from PyQt6.QtCore import QRectF, Qt
from PyQt6.QtGui import QColor, QFontMetrics, QPainter, QPaintEvent
from PyQt6.QtWidgets import QWidget

from app.window.distribution.displayed_sample import DisplayedSample
from app.window.distribution.reader import CursorSample
from app.window.state.session import Session
from app.window.widgets import theme
from labeler import utc
from labeler.arrays import Array
from labeler.classes import UNLABELLED, tokens_by_code
from labeler.ions import in_solar_wind_mode
from labeler.labels.intervals import Origin
from labeler.physics import quantities
from labeler.predictions.predictions import verdicts

_MARGIN, _BARS_IN_ROW, _TEXT_ROWS = 8, 4, 4
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


def _vector(values: Array) -> str:
    digits = 1 if np.abs(values).max() < 100 else 0
    return f"({', '.join(f'{value:.{digits}f}' for value in values)})".replace("-", "−")


def _number(value: float) -> str:
    return f"{value:.0f}" if value >= 100 else f"{value:.3g}"


class Readout(QWidget):
    def __init__(self, session: Session, at_cursor: CursorSample) -> None:
        super().__init__()
        self._session, self._at_cursor = session, at_cursor
        self._brief = False
        self._line = QFontMetrics(theme.small_font()).height() + 2
        self.setAccessibleName("The sample at the cursor")
        self.setToolTip(
            "Computed moments come from the distribution, as there is no dis-moms file.\n"
            "Context is what neighbouring samples, the field and the speed add to the network."
        )
        at_cursor.changed.connect(self.update)
        session.labels_changed.connect(lambda: self.update())
        session.predictions_changed.connect(self._fit)
        self._fit()

    def set_brief(self, brief: bool) -> None:
        """Show only the first row, to leave room for a larger view."""
        self._brief = brief
        self._fit()

    def _fit(self) -> None:
        bars = max(-(-len(self._session.predicted.known) // _BARS_IN_ROW), 1)
        rows = 1 if self._brief else _TEXT_ROWS + bars
        self.setFixedHeight(rows * self._line + _MARGIN)
        self.update()

    def _sample(self) -> int | None:
        found = self._at_cursor.sample
        return self._session.samples.at(sum(found.span) // 2) if found else None

    def lines(self) -> list[tuple[str, str]]:
        """The left and right text of each row."""
        shown, sample = self._at_cursor.record or self._at_cursor.sample, self._sample()
        if not shown or sample is None:
            return [("No sample at the cursor", "")]
        session, label = self._session, "Unlabelled"
        if (code := session.editor.codes[sample]) != UNLABELLED:
            origin = Origin(session.editor.origins(slice(sample, sample + 1))[0])
            label = f"{tokens_by_code(session.classes)[code]}, {origin.name.lower()}"
        time = utc.show(shown.span[0], 2)
        return [
            (f"{time}, 150 ms" if self._at_cursor.record else time, label),
            self._field(shown),
            self._moments(shown),
            (self._prediction(sample), ""),
        ]

    def _field(self, shown: DisplayedSample) -> tuple[str, str]:
        position = self._session.timeline.field.position_re(np.array(shown.span[:1]))[0]
        vector, strength, frame = shown.field
        return (
            f"B {_number(strength)} nT {_vector(vector)} {frame}" if frame else "No field data",
            f"R {_vector(position)} Re" if np.isfinite(position).all() else "",
        )

    def _moments(self, shown: DisplayedSample) -> tuple[str, str]:
        facts = (
            ("n", quantities.density, "cm⁻³"),
            ("V", quantities.speed, "km/s"),
            ("T", quantities.ion_temperature, "eV"),
        )
        known = [
            f"{name} {_number(value)} {unit}"
            for name, quantity, unit in facts
            if np.isfinite(value := quantity(shown.moments[None])[0])
        ]
        remarks = ["computed"] if known and shown.computed else []
        if in_solar_wind_mode(shown.ions.energy_ev)[0]:
            remarks.append("solar-wind mode")
        return "   ".join(known) or "No moments", ", ".join(remarks)

    def _prediction(self, sample: int) -> str:
        predictions = self._session.predictions
        if predictions.model[sample] < 0:
            return "No prediction"
        if not predictions.valid[sample]:
            return "No valid data (UNK)"
        with self._session.unless_predictions_are_lost():
            return self._source(sample)
        return "No prediction"

    def _source(self, sample: int) -> str:
        predictions = self._session.predictions
        network = predictions.network_probability
        own = predictions.probability[sample]
        both = np.stack([own if network is None else network[sample], own])
        alone, in_context = verdicts(both, predictions.columns)
        if alone != in_context:
            token = tokens_by_code(self._session.classes)[alone]
            return f"Context changed the answer. The network alone gives {token}"
        name = predictions.models[predictions.model[sample]].name
        inputs = predictions.context_inputs(sample)
        return f"Probabilities of '{name}'" + (f", from {inputs}" if inputs else "")

    def paintEvent(self, event: QPaintEvent | None) -> None:
        row = QRectF(_MARGIN, _MARGIN / 2, self.width() - 2 * _MARGIN, self._line)
        with QPainter(self) as painter, self._session.unless_predictions_are_lost():
            painter.setFont(theme.small_font())
            metrics = painter.fontMetrics()
            for left, right in self.lines()[: 1 if self._brief else None]:
                painter.setPen(theme.foreground())
                room = int(row.width()) - metrics.horizontalAdvance(f"  {right}")
                painter.drawText(
                    row, _LEFT, metrics.elidedText(left, Qt.TextElideMode.ElideRight, room)
                )
                if row.top() > _MARGIN:
                    painter.setPen(theme.faint_foreground())
                painter.drawText(row, _RIGHT, right)
                row.translate(0, self._line)
            sample, predictions = self._sample(), self._session.predictions
            if (
                sample is not None
                and not self._brief
                and predictions.model[sample] >= 0
                and predictions.valid[sample]
            ):
                self._draw_bars(painter, row.translated(0, 1), predictions.probability[sample])

    def _draw_bars(self, painter: QPainter, row: QRectF, probabilities: Array) -> None:
        pitch = (row.width() + 6) / _BARS_IN_ROW
        painter.setPen(theme.foreground())
        for number, (column, region) in enumerate(self._session.predicted.known):
            fraction, (down, across) = float(probabilities[column]), divmod(number, _BARS_IN_ROW)
            cell = QRectF(0, 0, pitch - 6, self._line - 1)
            cell.moveTo(row.left() + across * pitch, row.top() + down * self._line)
            painter.fillRect(cell, theme.translucent(theme.rule(), 0.3))
            bar = cell.adjusted(0, 0, (fraction - 1) * cell.width(), 0)
            painter.fillRect(bar, theme.translucent(region.colour, 0.5))
            painter.fillRect(cell.adjusted(0, 0, 3 - cell.width(), 0), QColor(region.colour))
            painter.drawText(cell.adjusted(7, 0, 0, 0), _LEFT, region.token)
            painter.drawText(cell.adjusted(0, 0, -4, 0), _RIGHT, f"{fraction:.2f}")
