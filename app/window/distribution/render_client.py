"""The window's end of the pipe to `renderer`."""

import logging
import pickle
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress

from app.window.distribution.scene import Order
from labeler.arrays import Array

_PATIENCE_SECONDS = 30


class NoOpenGL(Exception):
    """The message is the reason."""


class RenderClient:
    """The process starts at once, so that it is ready when first needed. Threads take turns."""

    def __init__(self) -> None:
        self._turn = threading.Lock()
        self._printed = tempfile.TemporaryFile()  # noqa: SIM115
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "app.window.distribution.renderer"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._printed,
        )

    def render(self, order: Order) -> Array:
        """(height, width, 4) uint8."""
        with self._turn:
            return self._exchange(order)

    def _exchange(self, order: Order) -> Array:
        orders, answers = self._process.stdin, self._process.stdout
        assert orders
        assert answers
        watchdog = threading.Timer(_PATIENCE_SECONDS, self._process.kill)
        watchdog.start()
        try:
            pickle.dump(order, orders)
            orders.flush()
            picture: Array = pickle.load(answers)
        except (OSError, EOFError, pickle.UnpicklingError):
            raise NoOpenGL(self._last_words()) from None
        finally:
            watchdog.cancel()
        return picture

    def _last_words(self) -> str:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(2)
        self._stop()
        self._printed.seek(0)
        printed = self._printed.read().decode(errors="replace").strip()
        if self._process.returncode != 1:
            printed += "\nthe graphics driver crashed or hung"
        logging.warning("The 3D renderer ended: %s", printed)
        return printed.rpartition("\n")[2][:160]

    def _stop(self) -> None:
        self._process.kill()
        self._process.wait()

    def close(self) -> None:
        self._stop()
        for stream in (self._process.stdin, self._process.stdout, self._printed):
            with suppress(OSError):
                if stream:
                    stream.close()
