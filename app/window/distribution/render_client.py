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


class RenderClient:
    """All volumes share one. Their threads take turns."""

    def __init__(self) -> None:
        self.failure = ""
        """Why there is no OpenGL, once that is known."""
        self._turn = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None

    def start(self) -> None:
        """Call it in the window's thread before `render`; an early call hides the start-up."""
        if not self._process:
            self._printed = tempfile.TemporaryFile()  # noqa: SIM115
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "app.window.distribution.renderer"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._printed,
            )

    def render(self, order: Order) -> Array | None:
        """(height, width, 4) uint8, or None after a `failure`."""
        with self._turn:
            if self.failure or not (process := self._process):
                return None
            assert process.stdin
            assert process.stdout
            watchdog = threading.Timer(_PATIENCE_SECONDS, process.kill)
            watchdog.start()
            try:
                pickle.dump(order, process.stdin)
                process.stdin.flush()
                picture: Array = pickle.load(process.stdout)
            except OSError, EOFError, pickle.UnpicklingError:
                self.failure = self._last_words(process)
                return None
            finally:
                watchdog.cancel()
            return picture

    def _last_words(self, process: subprocess.Popen[bytes]) -> str:
        with suppress(subprocess.TimeoutExpired):
            process.wait(2)
        process.kill()
        self._printed.seek(0)
        printed = self._printed.read().decode(errors="replace").strip()
        if process.wait() != 1 or not printed:
            printed += "\nthe graphics driver crashed or hung"
        logging.warning("The 3D renderer ended: %s", printed)
        return printed.rpartition("\n")[2][:160]

    def close(self) -> None:
        if process := self._process:
            process.kill()
            process.wait()
            for stream in (process.stdin, process.stdout, self._printed):
                with suppress(OSError):
                    if stream:
                        stream.close()
