"""Carrying out a plan. A file gets its name only once it has proved whole."""

import os
import shutil
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Final

import cdflib
from filelock import FileLock, Timeout
from requests import Response, codes
from rich.filesize import decimal

from labeler.archive.cdf import CdfFile, Unreadable
from labeler.download.network import Fault, Interrupted, Network, NotFound, Notify, Unavailable
from labeler.download.plan import DownloadPlan, Missing, Source
from labeler.download.services import TITLES
from labeler.errors import LabelerError, Problem
from labeler.progress import Progress, no_progress

PAUSES: Final = (1.0, 5.0, 20.0, 60.0)
"""Long enough to outlast a dropped network, or throttling that shows as refused connections."""
FAILURES_IN_A_ROW: Final = 5
"""After this many files, a service is taken to be down for the rest of the run."""
MAX_FILE_BYTES: Final = 4 * 10**9
"""The largest files, of burst distributions, have a few hundred megabytes."""
LOCK_SECONDS: Final = 2.0
"""The time that a download which was just cancelled needs to end."""

_ROUNDING: Final = 0.9
"""A whole file has at least this fraction of the size that SPDF lists."""


def download(
    plan: DownloadPlan,
    *,
    progress: Progress = no_progress,
    notify: Notify = lambda remark: None,
    on_file: Callable[[Path], None] = lambda path: None,
) -> list[Problem]:
    """Get the missing files, and return those that failed. Raise from `progress` to stop.

    What has come of a file is kept, and a later run goes on from there.
    """
    if not plan.missing:
        return []
    problems = []
    with _alone_in(plan), Network(notify) as network:
        run = _Run(network, plan)
        for file, cause in network.each(run.get, plan.missing, lambda: progress(*run.state())):
            if cause:
                problems.append(Problem(file.path, f"it was not downloaded: {cause}"))
            else:
                on_file(file.path)
    return problems


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise LabelerError(f"{path} could not be written: {error.strerror or error}") from error


@contextmanager
def _alone_in(plan: DownloadPlan) -> Iterator[None]:
    """Two downloads into one folder would write into each other's partial files."""
    lock = FileLock(plan.folder / ".download.lock", mode=0o666)
    with _writing(plan.folder):
        plan.folder.mkdir(parents=True, exist_ok=True)
        needed, free = plan.size_of().size, shutil.disk_usage(plan.folder).free
        if needed > free:
            raise LabelerError(
                f"{plan.folder} has {decimal(free)} free, and the download needs {decimal(needed)}"
            )
        try:
            lock.acquire(timeout=LOCK_SECONDS)
        except Timeout:
            raise LabelerError(f"another download into {plan.folder} is running") from None
    try:
        yield
    finally:
        lock.release()


class _Run:
    def __init__(self, network: Network, plan: DownloadPlan) -> None:
        self._network = network
        self._sizes = {file.path: file.size for file in plan.missing}
        self._total = sum(self._sizes.values())
        self._under_way: dict[Path, int] = {}
        self._settled: list[int] = []
        """The sizes of the files that have arrived or failed."""
        self._before = self._total - plan.size_of().size
        self._began = time.monotonic()
        self._failures: Counter[str] = Counter()

    def state(self) -> tuple[float, str]:
        done = sum(self._settled) + sum(list(self._under_way.values()))
        files = f"{len(self._settled):,} of {len(self._sizes):,} files"
        if not self._total:
            return len(self._settled) / len(self._sizes), self._network.waiting or files
        speed = max(done - self._before, 0) / max(time.monotonic() - self._began, 0.1)
        text = f"{files}, {decimal(done)} of {decimal(self._total)}, {decimal(int(speed))}/s"
        return min(done / self._total, 1), self._network.waiting or text

    def get(self, file: Missing) -> str:
        """Try each source in turn. Returns why none gave the file, or nothing."""
        try:
            causes = []
            for source in file.sources:
                if not (cause := self._get_from(file, source)):
                    return ""
                causes.append(cause)
            return "; ".join(causes)
        finally:
            self._under_way.pop(file.path, None)
            self._settled.append(file.size)

    def _get_from(self, file: Missing, source: Source) -> str:
        if self._failures[source.service] >= FAILURES_IN_A_ROW:
            return f"{TITLES[source.service]} failed for too many files in a row"
        furthest = file.received

        def attempt() -> None:
            nonlocal furthest
            try:
                with _writing(file.path):
                    self._receive(file, source)
                    _finish(file)
            except Fault as fault:
                if file.received > furthest:
                    furthest = file.received
                    raise Interrupted from fault
                raise

        try:
            self._network.persist(source.service, attempt, PAUSES)
        except Unavailable as error:
            if self._network.is_on(source.service) and not isinstance(error, NotFound):
                self._failures[source.service] += 1
            return str(error)
        self._failures[source.service] = 0
        return ""

    def _receive(self, file: Missing, source: Source) -> None:
        """Bring the partial file to its full size."""
        have = file.received
        if have and have == source.size:
            return
        headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={have}-"} if have else {})
        with self._network.ask(source.service, source.path, source.query, headers) as reply:
            if reply.status_code == codes.range_not_satisfiable:
                return  # There is no more of it; `_finish` checks whether that is all.
            if reply.status_code == codes.no_content:
                raise NotFound(f"{TITLES[source.service]} does not have it")
            first, stated = _extent(reply)
            if first not in (0, have):
                file.partial.unlink(missing_ok=True)
                raise Fault("sent another part of the file than was asked for")
            if source.size and stated not in (None, source.size):
                raise Fault(f"sends {stated:,} bytes, but listed {source.size:,}")
            size, have = source.size or stated, first
            file.partial.parent.mkdir(parents=True, exist_ok=True)
            # Unbuffered, so that a thread which is being stopped has nothing left to write.
            with file.partial.open("ab" if first else "wb", buffering=0) as stream:
                for chunk in self._network.body(reply):
                    have += len(chunk)
                    if have > min(size or MAX_FILE_BYTES, MAX_FILE_BYTES):
                        break
                    while chunk:
                        chunk = chunk[stream.write(chunk) :]
                    self._under_way[file.path] = have
        if have > file.received or not _begins_like_cdf(file.partial):
            file.partial.unlink()
            raise Fault("sent something other than the file")
        if have < (size or _ROUNDING * file.size):
            raise Fault(f"sent {have:,} of {size or file.size:,} bytes")


def _extent(reply: Response) -> tuple[int, int | None]:
    """The byte at which the body begins, and the size of the whole file if the reply tells it."""
    first, size = "0", reply.headers.get("Content-Length", "")
    if reply.status_code == codes.partial_content:
        part, _, size = reply.headers.get("Content-Range", "").removeprefix("bytes ").partition("/")
        first = part.partition("-")[0] or "0"
    told = size.isdecimal() and len(size) < 20 and "Content-Encoding" not in reply.headers
    return int(first) if first.isdecimal() and len(first) < 20 else -1, int(size) if told else None


def _begins_like_cdf(path: Path) -> bool:
    with path.open("rb") as stream:
        return stream.read(1) == b"\xcd"


def _finish(file: Missing) -> None:
    if cause := _damage(file.partial):
        file.partial.unlink(missing_ok=True)
        raise Fault(f"sent a damaged file ({cause})")
    with file.partial.open("rb+") as written:
        os.fsync(written.fileno())
    file.partial.replace(file.path)


def _damage(path: Path) -> str:
    try:
        with CdfFile(path) as cdf:
            if cdf.cut_off:
                return cdf.cut_off
        # The archive's files end in an MD5 sum, which also shows that resumed parts fit together.
        cdflib.CDF(path, validate=True)
    except Unreadable as error:
        return error.cause
    except OSError:
        return "its checksum is wrong"
    return ""
