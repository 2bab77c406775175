"""Asking the services politely: few connections, waiting when told to, and stopping at once."""

import math
import queue
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field
from importlib.metadata import version
from typing import Any, Final

import requests
from urllib3 import Retry
from urllib3.exceptions import InvalidHeader

from labeler import utc
from labeler.download.services import OFF, TITLES, address
from labeler.errors import LabelerError

CONNECTIONS: Final = 3
TIMEOUT_SECONDS: Final = (15, 90)
"""For connecting, and for each wait for more of a reply."""
THROTTLED_SECONDS: Final = 300.0
"""The wait that the Science Data Center wants after a 429 that names none."""
LONGEST_WAIT_SECONDS: Final = 3600.0
"""For one request, in all."""

_PASSING: Final = (408, 500, 502, 503, 504)
_TICK_SECONDS: Final = 0.1

Notify = Callable[[str], None]
"""Takes a remark, such as the reason for a wait. It may be called from any thread."""


class Unavailable(LabelerError):
    """A service did not give what was asked for."""


class NotFound(Unavailable):
    """It works, and has no such thing."""


class Fault(Exception):
    """Something that may well pass. The message completes a sentence about the service."""


class Interrupted(Fault):
    """A reply broke off, but brought the work further than it had ever been."""


class _Throttled(Fault):
    def __init__(self, status: int, seconds: float) -> None:
        super().__init__(f"is busy (HTTP {status})")
        self.seconds = seconds


class _Stopped(Exception):
    pass


@dataclass
class _Service:
    resume_at: float = 0.0
    throttled: bool = False
    refusal: str = ""
    """Why it is not asked again in this run."""
    turn: threading.Lock = field(default_factory=threading.Lock)


class Network:
    """One run's connections. Leaving its context stops every thread that it started."""

    def __init__(self, notify: Notify) -> None:
        self.notify = notify
        self._addresses = {service: address(service) for service in TITLES}
        self._services = {service: _Service() for service in TITLES}
        self._stop = threading.Event()
        self._session = requests.Session()
        self._session.headers["User-Agent"] = f"mms-labeler/{version('mms-labeler')}"

    def __enter__(self) -> Network:
        return self

    def __exit__(self, *exception: object) -> None:
        self._stop.set()
        self._session.close()

    def is_on(self, service: str) -> bool:
        return self._addresses[service] != OFF

    @property
    def waiting(self) -> str:
        """What is being waited for, with the time that is left; usually empty."""
        name, service = max(self._services.items(), key=lambda pair: pair[1].resume_at)
        left = math.ceil(service.resume_at - time.monotonic())
        return f"Waiting {left // 60}:{left % 60:02} for {TITLES[name]}" if left > 0 else ""

    def each[T, R](
        self, work: Callable[[T], R], items: Sequence[T], tick: Callable[[], None]
    ) -> Iterator[tuple[T, R]]:
        """Work on a few items at once, and yield them as they finish. `tick` runs meanwhile."""
        to_do: queue.SimpleQueue[T] = queue.SimpleQueue()
        done: queue.SimpleQueue[tuple[T, R] | Exception] = queue.SimpleQueue()
        for item in items:
            to_do.put(item)

        def worker() -> None:
            with suppress(queue.Empty):
                while not self._stop.is_set():
                    item = to_do.get_nowait()
                    try:
                        done.put((item, work(item)))
                    except Exception as error:
                        done.put(error)
                        return

        for _ in items[:CONNECTIONS]:
            # An executor's threads are waited for at exit, however long a silent server takes.
            threading.Thread(target=worker, daemon=True).start()
        for _ in items:
            outcome = None
            while outcome is None:
                tick()
                with suppress(queue.Empty):
                    outcome = done.get(timeout=_TICK_SECONDS)
            if isinstance(outcome, Exception):
                raise outcome
            yield outcome

    def persist[T](self, name: str, attempt: Callable[[], T], pauses: Sequence[float]) -> T:
        """Make an attempt, and after each `Fault` another, for as long as `pauses` last."""
        if not self.is_on(name):
            raise Unavailable(f"{TITLES[name]} is turned off in the settings")
        service, failures, waited = self._services[name], 0, 0.0
        while True:
            try:
                # A service that has once complained gets one request at a time.
                with service.turn if service.throttled else nullcontext():
                    self._sleep(0)
                    while (left := service.resume_at - time.monotonic()) > 0:
                        self._sleep(left)
                    if service.refusal:
                        raise Unavailable(service.refusal)
                    return attempt()
            except _Throttled as told:
                wait = utc.duration(int(told.seconds * utc.SECOND))
                if (waited := waited + told.seconds) > LONGEST_WAIT_SECONDS:
                    service.refusal = f"{TITLES[name]} {told}, and asks for a wait of {wait}"
                    continue
                if not self.waiting:
                    self.notify(f"Waiting {wait}, because {TITLES[name]} {told}.")
                service.resume_at = max(service.resume_at, time.monotonic() + told.seconds)
                service.throttled = True
            except Interrupted:
                failures = 0
            except Fault as fault:
                if failures == len(pauses):
                    raise Unavailable(f"{TITLES[name]} {fault}") from None
                self._sleep(0)
                self.notify(
                    f"Trying again in {pauses[failures]:g} s, because {TITLES[name]} {fault}."
                )
                self._sleep(pauses[failures])
                failures += 1

    def _sleep(self, seconds: float) -> None:
        if self._stop.wait(seconds):
            raise _Stopped

    def ask(
        self,
        service: str,
        path: str,
        query: dict[str, str] | None = None,
        headers: dict[str, str] | None = None,
    ) -> requests.Response:
        """A good reply, or one that refuses a Range, with its body unread. Call in `persist`."""
        url = self._addresses[service] + path
        how: dict[str, Any] = {"headers": headers, "stream": True, "timeout": TIMEOUT_SECONDS}
        try:
            reply = self._session.get(url, params=query, **how)
            if reply.status_code == requests.codes.request_uri_too_large:
                reply.close()
                reply = self._session.post(url, data=query, **how)
        except (requests.RequestException, ValueError) as error:
            raise Fault(f"could not be reached at {url} ({_root_cause(error)})") from error
        status = reply.status_code
        if reply.ok or status == requests.codes.range_not_satisfiable:
            return reply
        reply.close()
        told = _retry_after(reply)
        if status == requests.codes.too_many_requests or (told and status in _PASSING):
            raise _Throttled(status, told or THROTTLED_SECONDS)
        if status in _PASSING:
            raise Fault(f"has a fault (HTTP {status})")
        kind = NotFound if status == requests.codes.not_found else Unavailable
        raise kind(f"{TITLES[service]} answers HTTP {status} at {url}")

    def body(self, reply: requests.Response) -> Iterator[bytes]:
        try:
            for chunk in reply.iter_content(1 << 16):
                self._sleep(0)
                yield chunk
        except requests.RequestException as error:
            raise Fault("did not finish its reply") from error


def _retry_after(reply: requests.Response) -> float | None:
    try:
        return max(Retry().parse_retry_after(reply.headers.get("Retry-After", "")), 1)
    except InvalidHeader, ValueError, OverflowError:
        return None


def _root_cause(error: BaseException) -> str:
    """requests wraps the few words that matter in three layers of object addresses."""
    while inner := error.__cause__ or error.__context__:
        error = inner
    return ascii(getattr(error, "strerror", None) or str(error)[:100]).strip("'\"")
