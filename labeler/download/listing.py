"""Which files a service has. No name from it is used unless it is of the kind asked for."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Final

import numpy as np

from labeler import utc
from labeler.download.network import Fault, Network, NotFound
from labeler.download.order import Series
from labeler.download.services import SDC, SPDF
from labeler.errors import LabelerError

PAUSES: Final = (1.0, 3.0)
"""Short, because somebody is waiting for the size, and there is a second service to ask."""
MAX_LISTING_BYTES: Final = 100 * 2**20
"""Ten years of one burst product take about 20 MB."""

_LASTS: Final = {"fast": 2 * utc.HOUR, "srvy": utc.DAY, "brst": 10 * utc.MINUTE}
_LINK = re.compile(r'<a [^<>]*?href="([^"<>]*)"[^<>]*>[^<]*</a>((?:(?!<a )[^\n]){0,300})', re.I)
_SIZE = re.compile(r"\d:\d\d\s+(\d{1,15}(?:\.\d+)?)([KMG]?)")
_UNITS: Final = {"": 1, "K": 2**10, "M": 2**20, "G": 2**30}


@dataclass(frozen=True)
class Listed:
    """A file that a service has."""

    series: Series
    name: str
    tag: str
    start: int
    version: tuple[int, ...]
    size: int
    """Bytes. SPDF rounds them, and may give none."""
    service: str

    @property
    def path(self) -> PurePosixPath:
        """Its place in the Science Data Center's tree."""
        day = [self.tag[6:8]] * self.series.burst
        return PurePosixPath(*self.series.parts, self.tag[:4], self.tag[4:6], *day, self.name)

    @property
    def spdf_path(self) -> str:
        return "/".join([*self.series.parts, self.tag[:4], self.tag[4:6], self.name])


def list_files(
    network: Network, service: str, series: Series, start: int, stop: int
) -> list[Listed]:
    """The newest version of each file that reaches into [start, stop), in time order."""
    lasts = _LASTS[series.rate]
    days = utc.days([start - series.burst * lasts, stop - 1])
    entries = (_from_sdc if service == SDC else _from_spdf)(network, series, *days)
    found = filter(None, (_recognised(series, name, size, service) for name, size in entries))
    newest = {file.start: file for file in sorted(found, key=lambda f: (f.start, f.version))}
    earlier = [file for file in newest.values() if start - lasts < file.start <= start]
    return earlier[-1:] + [file for file in newest.values() if start < file.start < stop]


def _recognised(series: Series, entry: str, size: int, service: str) -> Listed | None:
    name = entry.rpartition("/")[2]
    ending = r"_(20\d{6}(?:\d{6})?)_v(\d{1,4})\.(\d{1,4})\.(\d{1,4})\.cdf"
    if not (match := re.fullmatch("_".join(series.parts) + ending, name, re.ASCII)):
        return None
    tag, *version = match.groups()
    try:
        return Listed(series, name, tag, utc.parse(tag), tuple(map(int, version)), size, service)
    except LabelerError:
        return None


def _text(network: Network, service: str, path: str, query: dict[str, str] | None = None) -> str:
    content = bytearray()
    with network.ask(service, path, query) as reply:
        for chunk in network.body(reply):
            content += chunk
            if len(content) > MAX_LISTING_BYTES:
                raise Fault(f"sent a list of over {MAX_LISTING_BYTES >> 20} MB")
    return content.decode(errors="replace").strip()


def _no_list(text: str) -> Fault:
    return Fault(f"sent {text[:80]!a} in place of a list of files")


def _from_sdc(
    network: Network, series: Series, first: np.datetime64, last: np.datetime64
) -> Iterable[tuple[str, int]]:
    keys = "sc_id", "instrument_id", "data_rate_mode", "data_level", "descriptor"
    query = dict(zip(keys, series.parts, strict=False))
    query |= {"start_date": str(first), "end_date": str(last + np.timedelta64(1, "D"))}

    def attempt() -> list[tuple[str, int]]:
        text = _text(network, SDC, "file_info/science", query)
        try:
            files = json.loads(text)["files"] if text else []
            return [(str(file["file_name"]), max(int(file["file_size"]), 0)) for file in files]
        except ValueError, KeyError, TypeError, OverflowError, RecursionError:
            raise _no_list(text) from None

    return network.persist(SDC, attempt, PAUSES)


def _from_spdf(
    network: Network, series: Series, first: np.datetime64, last: np.datetime64
) -> Iterable[tuple[str, int]]:
    def links(*folders: str) -> list[tuple[str, str]]:
        def attempt() -> list[tuple[str, str]]:
            text = _text(network, SPDF, "/".join([*folders, ""]))
            if text and not _LINK.search(text):
                raise _no_list(text)
            return _LINK.findall(text)

        return network.persist(SPDF, attempt, PAUSES)

    for month in np.arange(first.astype("M8[M]"), last.astype("M8[M]") + utc.CALENDAR_MONTH):
        try:
            found = links(*series.parts, *str(month).split("-"))
        except NotFound:
            # A month with no data has no folder; under a wrong address, the spacecraft has none.
            links(series.parts[0])
            continue
        for link, rest_of_row in found:
            size = _SIZE.search(re.sub(r"<[^<>]*>", " ", rest_of_row))
            yield link, round(float(size[1]) * _UNITS[size[2]]) if size else 0
