"""Short work off the window's thread."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from PyQt6.QtCore import QObject, Qt, QTimer, pyqtSignal


class Background(QObject):
    """One thread, on which a newer request replaces one that is still waiting.

    The work must use a snapshot: it may touch neither widgets nor the project's database.
    """

    _finished = pyqtSignal(object)

    def __init__(
        self, parent: QObject, guard: Callable[[], AbstractContextManager[None]] = nullcontext
    ) -> None:
        """Results and errors are delivered inside `guard`."""
        super().__init__(parent)
        self._guard = guard
        self._thread = ThreadPoolExecutor(1)
        self._waiting: tuple[Callable[[], Any], Callable[[Any], object]] | None = None
        self._then: Callable[[Any], object] | None = None
        self._closed = False
        self.busy = False
        self._finished.connect(self._deliver, Qt.ConnectionType.QueuedConnection)  # type: ignore[call-arg, unused-ignore]

    def submit[T](self, work: Callable[[], T], then: Callable[[T], object]) -> None:
        """`then` gets the result in the window's thread, where an error is raised too."""
        self._waiting = work, then
        self._start_next()

    def drop(self) -> None:
        """Forget every request so far, because what they were made from has changed."""
        self._waiting = self._then = None

    def _start_next(self) -> None:
        if self._waiting and not self.busy and not self._closed:
            (work, self._then), self._waiting, self.busy = self._waiting, None, True
            self._thread.submit(work).add_done_callback(self._finished.emit)

    def _deliver(self, future: Future[Any]) -> None:
        then, self.busy = self._then, False
        self._start_next()
        if then:
            with self._guard():
                then(future.result())

    def close(self) -> None:
        self._closed = True
        self.drop()
        self._thread.shutdown()


def single_shot(parent: QObject, slot: Callable[[], object]) -> QTimer:
    """A timer for putting work off, so that a burst of changes causes it once."""
    timer = QTimer(parent)
    timer.setSingleShot(True)
    timer.timeout.connect(slot)
    return timer
