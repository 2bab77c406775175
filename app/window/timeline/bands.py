"""Tracks that give each sample a class, drawn as coloured bands."""

from collections.abc import Sequence

import numpy as np
from PyQt6.QtCore import QRectF, Qt
from PyQt6.QtGui import QColor, QPainter

from app.window.state.session import Session
from app.window.timeline import raster
from app.window.timeline.frame import Frame
from app.window.timeline.track import Track
from app.window.widgets import theme
from app.window.widgets.text import draw_notice
from labeler.arrays import Array, Codes, Mask, runs
from labeler.classes import UNLABELLED, RegionClass, map_codes
from labeler.panels.columns import Columns
from labeler.panels.pyramid import Pyramid
from labeler.project.label_editor import run_around


class Bands:
    """A bit for each class, so that a column knows every class in it, however brief."""

    def __init__(self, classes: Sequence[RegionClass], codes: Codes, hatched: Mask | None = None):
        self.classes = classes
        self._bit = {each.code: 1 << position for position, each in enumerate(classes)}
        self._plain = np.min_scalar_type(1 << len(classes)).type(1 << len(classes))
        self._pyramid = Pyramid(self._bits(codes, hatched), np.bitwise_or)

    def _bits(self, codes: Codes, hatched: Mask | None) -> Array:
        bits = map_codes(codes, self._bit, 0, type(self._plain))
        bits |= self._plain if hatched is None else ~hatched * self._plain
        return bits

    def update(self, part: slice, codes: Codes, hatched: Mask | None = None) -> None:
        self._pyramid.update(part, self._bits(codes, hatched))

    def draw(self, painter: QPainter, rect: QRectF, columns: Columns, scale: float) -> Array:
        """Classes that share a column share its height. Returns each column's class bits."""
        height, count = max(round(rect.height() * scale), 1), len(self.classes)
        marks = self._pyramid.over(columns.first, columns.last)
        bits = marks & ~self._plain
        distinct, index = np.unique(bits, return_inverse=True)
        patterns = np.ones((height, len(distinct)), np.uint8)
        for number, mixture in enumerate(distinct.tolist()):
            if present := [2 + bit for bit in range(count) if mixture >> bit & 1]:
                patterns[:, number] = np.take(present, np.arange(height) * len(present) // height)
        image = patterns[:, index] * columns.filled
        diagonal = np.arange(height, dtype=np.int16)[:, None] + np.arange(len(bits), dtype=np.int16)
        stripes = diagonal % round(7 * scale) < round(2 * scale)
        image += (stripes & (bits > 0) & (marks < self._plain)) * np.uint8(count)
        colours = [QColor(each.colour) for each in self.classes]
        paler = [theme.translucent(colour, 0.55) for colour in colours]
        palette = [colour.rgba() for colour in (theme.grid(), *colours, *paler)]
        raster.draw_indexed(painter, rect, image, [raster.TRANSPARENT, *palette])
        return np.asarray(bits)

    def draw_tokens(self, painter: QPainter, rect: QRectF, bits: Array, scale: float) -> None:
        """Colour is never the only sign of a class."""
        first, stop = runs(bits)
        wide = (stop - first > 20 * scale) & (np.bitwise_count(bits[first]) == 1)
        for left, right in zip(first[wide].tolist(), stop[wide].tolist(), strict=True):
            region = self.classes[int(bits[left]).bit_length() - 1]
            place = QRectF(left / scale, 0, (right - left) / scale, rect.height())
            if painter.fontMetrics().horizontalAdvance(region.token) + 6 < place.width():
                painter.setPen(theme.foreground_on(region.colour))
                painter.drawText(place, Qt.AlignmentFlag.AlignCenter, region.token)


class BandTrack(Track):
    """Read-only bands. A click selects a segment."""

    rows = 18

    def __init__(self, session: Session, title: str) -> None:
        super().__init__(session, title)
        self.codes: Codes = np.empty(0, np.int8)
        self.bands = Bands(session.classes, self.codes)
        session.classes_changed.connect(lambda: self.show_codes(self.codes))

    def show_codes(self, codes: Codes) -> None:
        """A code for each of the session's samples. Call it again when the timeline changes."""
        self.codes, self.bands = codes, Bands(self.session.classes, codes)
        self.stale()

    def _current(self) -> bool:
        return len(self.codes) == len(self.session.samples)

    def draw(self, painter: QPainter, rect: QRectF, frame: Frame) -> None:
        if self._current():
            bits = self.bands.draw(painter, rect, frame, frame.scale)
            self.bands.draw_tokens(painter, rect, bits, frame.scale)

    def segment_at(self, time: int) -> slice | None:
        sample = self.session.samples.at(time)
        if sample is None or not self._current() or self.codes[sample] == UNLABELLED:
            return None
        return run_around(self.codes, self.session.samples, sample)

    def clicked(self, time: int) -> bool:
        segment = self.segment_at(time)
        self.session.viewport.select(self.session.samples.span(segment) if segment else None)
        return True


class LabelTrack(BandTrack):
    """The project's labels. Those that nobody has checked are hatched."""

    rows = 26

    def __init__(self, session: Session) -> None:
        super().__init__(session, "Labels")
        session.labels_changed.connect(self._changed)

    def show_codes(self, codes: Codes) -> None:
        unchecked = ~self.session.editor.checked()
        self.codes, self.bands = codes, Bands(self.session.classes, codes, unchecked)
        self.stale()

    def draw(self, painter: QPainter, rect: QRectF, frame: Frame) -> None:
        super().draw(painter, rect, frame)
        if frame.filled.any() and not self.session.project.labels.probes:
            hint = (
                "No labels here. Choose a class with 1 to 5 and drag, "
                "or accept a page with Space and Return"
            )
            draw_notice(painter, rect, hint)

    def _changed(self, part: slice) -> None:
        editor = self.session.editor
        if editor.codes is not self.codes:
            self.show_codes(editor.codes)
        else:
            self.bands.update(part, editor.codes[part], ~editor.checked(part))
            self.stale()

    def describe(self, time: int) -> str:
        sample, editor = self.session.samples.at(time), self.session.editor
        if sample is None or editor.codes[sample] == UNLABELLED:
            return ""
        provenance = editor.store.provenance[int(editor.provenance_id[sample])]
        source = f" from {provenance.source}" if provenance.source else ""
        when = provenance.made_at.replace("T", " ")
        origin = f"{provenance.origin.name.capitalize()}{source} by {provenance.author}, {when} UTC"
        checked = editor.checked(slice(sample, sample + 1))[0]
        return f"{origin}\n{'Checked' if checked else 'Not checked'}"
