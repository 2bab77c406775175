"""The process in which the window's long jobs run: `python -P -m app.jobs.worker NAME`.

It reads its arguments as one line of JSON, and writes a line for each event. When its input
closes, because of Cancel or because the window died, it stops. Further lines are requests, for a
job that stays to answer them.
"""

import _thread
import json
import os
import pkgutil
import queue
import sys
import threading
import time
from typing import Any, BinaryIO, Final

from labeler.errors import LabelerError, Problem

JOBS: Final = {
    "demo": "app.jobs.demo:simulate",
    "download": "app.jobs.download:download",
    "measure-download": "app.jobs.download:measure",
    "explain": "app.jobs.explain:answer_questions",
    "figure": "app.jobs.figure:save",
    "map": "app.jobs.sample_map:map_distributions",
    "export": "app.jobs.exchange:export",
    "import": "app.jobs.exchange:import_file",
    "index": "app.jobs.index:index",
    "predict": "app.jobs.predict:predict",
    "train": "app.jobs.train:train",
}
"""Each takes a `Reporter` and JSON arguments, and may return a JSON result."""

TIDY_UP_SECONDS: Final = 1.0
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

    def progress(self, share: float, text: str = "") -> None:
        if (now := time.monotonic()) - self._last_progress > _PROGRESS_EVERY_SECONDS:
            self._last_progress = now
            self.send("progress", [share, text])

    def problem(self, problem: Problem) -> None:
        self.send("problem", [str(problem.path), problem.cause])


def _listen_until_input_closes(lines: BinaryIO, reporter: Reporter) -> None:
    for line in lines:
        if line.endswith(b"\n"):
            reporter.requests.put(json.loads(line))
    reporter.requests.put(None)
    # The interrupt lets scratch files be removed, but native code may not notice it in time.
    _thread.interrupt_main()
    time.sleep(TIDY_UP_SECONDS)
    os._exit(1)


def main() -> None:
    reporter = Reporter()
    if hasattr(os, "nice"):
        os.nice(5)  # The window comes first.
    # Python cannot shut down while a thread waits on sys.stdin itself.
    lines = os.fdopen(os.dup(0), "rb")
    arguments = json.loads(lines.readline())
    threading.Thread(target=_listen_until_input_closes, args=(lines, reporter), daemon=True).start()
    try:
        reporter.send("done", pkgutil.resolve_name(JOBS[sys.argv[1]])(reporter, **arguments))
    except LabelerError as error:
        reporter.send("failed", str(error))
    except MemoryError:
        reporter.send("failed", "it ran out of memory")
    except (KeyboardInterrupt, BrokenPipeError):
        pass
    os._exit(0)  # Unloading TensorFlow in good order takes a second, and saves nothing.


if __name__ == "__main__":
    main()
