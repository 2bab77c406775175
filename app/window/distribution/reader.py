"""Reading the ions under the cursor, off the window's thread."""

from contextlib import suppress
from functools import lru_cache, partial

import numpy as np
from PyQt6.QtCore import QObject, pyqtSignal

from app.window.distribution.displayed_sample import DisplayedSample
from app.window.state.detail import DataDetail
from app.window.state.session import Session
from labeler.archive.burst import BURST_RECORD_NS, burst_records
from labeler.archive.fpi import IonFile
from labeler.archive.timeline import Timeline
from labeler.arrays import containing
from labeler.errors import LabelerError
from labeler.ions import Distributions, Spectra

_OPEN_FILES = 4
_JITTER_NS = BURST_RECORD_NS // 10
_Found = tuple[DisplayedSample | None, DisplayedSample | None, str]


class CursorSample(QObject):
    changed = pyqtSignal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session, self._thread = session, session.background()
        self._open = lru_cache(_OPEN_FILES)(IonFile)
        self._read_sample = lru_cache(1)(self._sample_of)
        self._asked: object = None
        self.sample: DisplayedSample | None = None
        """The 4.5 s that labels and predictions refer to; None in a gap."""
        self.record: DisplayedSample | None = None
        """The burst record at the cursor, while the timeline shows single records."""
        self.error = ""
        """Why a distribution that should be there could not be read."""
        self.arrived = True
        """False while they are still those of an earlier place of the cursor."""
        view = session.viewport
        for signal in (view.cursor_changed, view.range_changed, session.timeline_changed):
            signal.connect(self._follow)
        session.closing.connect(self._open.cache_clear)

    @property
    def in_burst(self) -> bool:
        time = np.array([self._session.viewport.cursor])
        return bool(containing(*self._session.timeline.burst, time)[0] >= 0)

    def _follow(self) -> None:
        session, view, sample = self._session, self._session.viewport, self._session.cursor_sample
        time = view.cursor if view.shows_records and self.in_burst else None
        if (asked := (session.data, sample, time)) == self._asked:
            return
        self._asked, self.arrived = asked, False
        if sample is None:
            self._thread.drop()
            self._take(asked, (None, None, ""))
        else:
            read = partial(self._read, session.data, sample, time)
            self._thread.submit(read, partial(self._take, asked))

    def _read(self, data: DataDetail, sample: int, time: int | None) -> _Found:
        record = None if time is None else self._record_at(data.timeline, time)
        found, error = self._read_sample(data, sample)
        return found, record, error

    def _sample_of(self, data: DataDetail, sample: int) -> tuple[DisplayedSample, str]:
        timeline, part, error = data.timeline, slice(sample, sample + 1), ""
        ions: Distributions | Spectra = timeline.spectra(part)
        if (file := timeline.dist_file[sample]) >= 0:
            number = timeline.dist_sample[sample]
            try:
                ions = self._open(timeline.dist_files[file]).distributions(number, number + 1)
            except LabelerError as cause:
                error = str(cause)
        span, moments = timeline.samples.span(part), timeline.moments[sample]
        return DisplayedSample.of(
            timeline, ions, span, "4.5 s", moments, timeline.computed[sample]
        ), error

    def _record_at(self, timeline: Timeline, time: int) -> DisplayedSample | None:
        """The one that the timeline draws, with its distribution if a file has that."""
        records = burst_records(timeline, time - _JITTER_NS, time + 1)
        if not len(records.epoch):
            return None
        start = int(records.epoch[-1])
        ions: Distributions | Spectra
        ions = Spectra(records.epoch[-1:], records.energy_ev[-1:], records.flux[-1:])
        begun = [
            file for file in timeline.dist_files if file.burst and file.start <= time < file.latest
        ]
        for file in sorted(begun, key=lambda file: file.start)[-2:]:
            with suppress(LabelerError):
                opened = self._open(file, raw=True)
                for number in np.flatnonzero(np.abs(opened.epoch - start) < _JITTER_NS)[:1]:
                    ions = opened.distributions(number, number + 1)
        span, what = (start, start + BURST_RECORD_NS), "burst record of 150 ms"
        return DisplayedSample.of(
            timeline, ions, span, what, records.moments[-1], records.computed[-1]
        )

    def _take(self, asked: object, found: _Found) -> None:
        self.arrived = asked == self._asked
        self.sample, self.record, self.error = found
        self.changed.emit()
