"""The process in which the window's long jobs run: `python -P -m app.jobs.worker NAME`.

It reads its arguments as one line of JSON, and writes a line for each event. When its input
closes, because of Cancel or because the window died, it stops. Further lines are requests, for a
job that stays to answer them.
"""

import _thread
import json
import logging
import os
import sys
import threading
import time
from collections.abc import Callable
from typing import BinaryIO, Final

from app.jobs.reporter import Reporter
from labeler.errors import LabelerError

TIDY_UP_SECONDS: Final = 1.0


def _job(name: str) -> Callable[..., object]:
    """Import one job alone. It takes a `Reporter` and JSON arguments, and may return JSON."""
    match name:
        case "compare-models":
            from app.jobs.evaluate import compare_models

            return compare_models
        case "demo":
            from app.jobs.demo import simulate

            return simulate
        case "download":
            from app.jobs.download import download

            return download
        case "measure-download":
            from app.jobs.download import measure

            return measure
        case "explain":
            from app.jobs.explain import answer_questions

            return answer_questions
        case "figure":
            from app.jobs.figure import save

            return save
        case "map":
            from app.jobs.sample_map import map_distributions

            return map_distributions
        case "export":
            from app.jobs.exchange import export

            return export
        case "import":
            from app.jobs.exchange import import_file

            return import_file
        case "index":
            from app.jobs.index import index

            return index
        case "predict":
            from app.jobs.predict import predict

            return predict
        case "train":
            from app.jobs.train import train

            return train
    raise ValueError(f"There is no job '{name}'")


class _GpuFailures(logging.Handler):
    """Tells the window what a command would print."""

    def __init__(self, reporter: Reporter) -> None:
        super().__init__()
        self._reporter = reporter

    def emit(self, record: logging.LogRecord) -> None:
        self._reporter.send("gpu-failed", record.getMessage())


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
    # On Windows, loading a library such as NumPy's waits for any read of descriptor 0 to end.
    with open(os.devnull, "rb") as nothing:  # noqa: PTH123
        os.dup2(nothing.fileno(), 0)
    logging.getLogger("classifier.gpu").addHandler(_GpuFailures(reporter))
    arguments = json.loads(lines.readline())
    threading.Thread(target=_listen_until_input_closes, args=(lines, reporter), daemon=True).start()
    try:
        reporter.send("done", _job(sys.argv[1])(reporter, **arguments))
    except LabelerError as error:
        reporter.send("failed", str(error))
    except MemoryError:
        reporter.send("failed", "it ran out of memory")
    except KeyboardInterrupt, BrokenPipeError:
        pass
    os._exit(0)  # Unloading TensorFlow in good order takes a second, and saves nothing.


if __name__ == "__main__":
    main()
