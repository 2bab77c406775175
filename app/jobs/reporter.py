"""How a job talks to the window."""

import json
import os
import queue
import threading
import time
from typing import Any

from labeler.errors import Problem

_PROGRESS_EVERY_SECONDS = 0.05


class Reporter:
    """A job's line to the window."""

    def __init__(self) -> None:
        # Libraries print to standard output, so it is kept for events and theirs is moved aside.
        self._events = os.fdopen(os.dup(1), "w", buffering=1, encoding="ascii")
        os.dup2(2, 1)
        self._lock = threading.Lock()
        self._last_progress = 0.0
        self.requests: queue.SimpleQueue[Any] = queue.SimpleQueue()
        """What the window sends after the arguments, and None at the end."""

    def send(self, kind: str, value: Any = None) -> None:
        with self._lock:
            self._events.write(json.dumps([kind, value]) + "\n")

    def progress(self, fraction: float, text: str = "") -> None:
        if (now := time.monotonic()) - self._last_progress > _PROGRESS_EVERY_SECONDS:
            self._last_progress = now
            self.send("progress", [fraction, text])

    def problem(self, problem: Problem) -> None:
        self.send("problem", [str(problem.path), problem.cause])
