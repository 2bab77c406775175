"""Reading the field for the second stage, while the network loads and runs.

A thread alone would wait for Python's lock after each of a file's hundreds of blocks, and the
import of TensorFlow holds that lock for seconds. So a child process fills the cache ahead of it.
"""

import os
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from typing import Final

from labeler.archive.files import DataFile
from labeler.archive.summaries import FieldSummary, field_summary, is_cached

LEAST_BYTES_FOR_A_CHILD: Final = 100 * 2**20
"""Less than this is read in about the time that a process takes to start."""

_summarise = partial(field_summary, keep_vectors=False)


@contextmanager
def field_reader(files: Iterable[DataFile]) -> Iterator[Callable[[DataFile], Future[FieldSummary]]]:
    """Yield a function that orders the summary of one of these files. Order them in turn.

    Whatever the child does not cache, for whatever reason, is read in this process.
    """
    uncached = [file for file in dict.fromkeys(files) if not is_cached(file)]
    waiting = set(uncached)

    def summary(file: DataFile) -> FieldSummary:
        while file in waiting and (done := next(cached_by_child, None)):
            waiting.remove(done)
        return _summarise(file)

    with ExitStack() as stack:
        thread = ThreadPoolExecutor(1)
        stack.callback(thread.shutdown, cancel_futures=True)
        cached_by_child: Iterator[DataFile] = iter(())
        if sum(file.size for file in uncached) >= LEAST_BYTES_FOR_A_CHILD:
            with suppress(OSError):
                cached_by_child = stack.enter_context(_child(uncached))
        yield lambda file: thread.submit(summary, file)


@contextmanager
def _child(files: list[DataFile]) -> Iterator[Iterator[DataFile]]:
    """Yield the files as a child process finishes them. They end early if it dies."""
    with tempfile.TemporaryFile() as order:
        pickle.dump(files, order)
        order.seek(0)
        command = [sys.executable, "-P", "-m", __name__]
        child = subprocess.Popen(
            command, stdin=order, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        )
    with child:
        try:
            yield (file for file, _ in zip(files, child.stdout or (), strict=False))
        finally:
            child.kill()


if __name__ == "__main__":
    for each in pickle.load(sys.stdin.buffer):
        _summarise(each)
        os.write(sys.stdout.fileno(), b"\n")  # This fails, and ends the work, if the parent died.
