"""Reading the distribution under the cursor, off the window's thread."""

from functools import lru_cache, partial

from PyQt6.QtCore import QObject, pyqtSignal

from app.window.state.session import Session
from labeler.archive.fpi import IonFile
from labeler.errors import LabelerError
from labeler.ions import Distributions

_OPEN_FILES = 4


class CursorSample(QObject):
    changed = pyqtSignal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session, self._thread = session, session.background()
        self._open = lru_cache(_OPEN_FILES)(IonFile)
        self._asked: object = None
        self.distribution: Distributions | None = None
        """One sample; None in a gap, or where there are only moments."""
        self.error = ""
        """Why a distribution that should be there could not be read."""
        self.arrived = True
        """False while `distribution` is still that of an earlier place of the cursor."""
        session.viewport.cursor_changed.connect(self._follow)
        session.timeline_changed.connect(self._follow)
        session.closing.connect(self._open.cache_clear)

    def _follow(self) -> None:
        sample, timeline = self._session.cursor_sample, self._session.timeline
        if sample is None or timeline.dist_file[sample] < 0:
            self._asked = None
            self._thread.drop()
            self._take(None, None)
            return
        file = timeline.dist_files[timeline.dist_file[sample]]
        number = int(timeline.dist_sample[sample])

        def read() -> Distributions | str:
            try:
                return self._open(file).distributions(number, number + 1)
            except LabelerError as error:
                return str(error)

        if self._asked != (file, number):
            self._asked, self.arrived = (file, number), False
            self._thread.submit(read, partial(self._take, self._asked))

    def _take(self, asked: object, result: Distributions | str | None) -> None:
        self.arrived = asked == self._asked
        self.error = result if isinstance(result, str) else ""
        self.distribution = None if isinstance(result, str) else result
        self.changed.emit()
