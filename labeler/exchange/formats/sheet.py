"""A list as columns of text: what CSV, AMDA, VOTable and SciQLop files are read into."""

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Final, TypeVar

import numpy as np

from labeler import utc
from labeler.arrays import Epochs
from labeler.errors import LabelerError

MAX_ROWS: Final = 2_000_000
MAX_COLUMNS: Final = 500
MAX_CELLS: Final = 60_000_000

_T = TypeVar("_T")
_SPELLINGS: Final = {
    "start": "start starttime startdate startutc begin begintime beginning from tstart "
    "timeintervalstart timestart startdatetime",
    "stop": "stop stoptime stopdate stoputc end endtime enddate to until tstop tend finish "
    "timeintervalstop timestop timeend enddatetime stopdatetime endutc",
    "time": "time epoch datetime timestamp utc timeutc",
    "label": "label labels region plasmaregion classification modifiednamedlabel",
    "probe": "probe spacecraft sc scid satellite mms",
    "author": "author labeller labeler labelledby labeledby",
    "note": "note notes comment comments remark remarks description",
}
_STANDARD = {word: name for name, words in _SPELLINGS.items() for word in words.split()}
_PLAIN_TIME = re.compile(r"20\d\d-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d(?:\.\d{1,9})?)?", re.ASCII)
_OTHER_ZONE = re.compile(
    r"(?<![a-z])(?:[cew]es?t|[ecmp][sd]t|[bijk]st|msk|ae[sd]t|local|lt)(?![a-z])"
    r"|(?:utc?|gmt) ?[+−-][0:]*[1-9]",
    re.IGNORECASE,
)
_OWN_ZONE = re.compile(r":\d\d[\d.,]*\s*(?:Z|UTC?|GMT|[+-]\d)", re.IGNORECASE)


def squeezed(text: str) -> str:
    """Without case, spaces and punctuation, which people do not keep the same."""
    return re.sub(r"[\W_]+", "", text.casefold())


def column_key(heading: str) -> str:
    """'Start time (UTC)' and 'begin' are both `start`."""
    key = squeezed(re.sub(r"\([^()]*\)|\[[^\[\]]*\]", "", heading[:200]))
    return _STANDARD.get(key, key)


def check_size(rows: int, columns: int) -> None:
    if rows > MAX_ROWS:
        raise LabelerError(f"it has over {MAX_ROWS:,} rows, which is the limit; split it")
    if columns > MAX_COLUMNS:
        raise LabelerError(f"it has over {MAX_COLUMNS} columns, which is the limit")
    if rows * columns > MAX_CELLS:
        raise LabelerError(f"it has over {MAX_CELLS:,} cells, which is the limit; split it")


@dataclass(frozen=True)
class Sheet:
    """Columns of equal length, found by any usual spelling of their names."""

    format: str
    columns: Mapping[str, Sequence[str]]
    places: Sequence[int] = ()
    """Where each row is in the file."""
    unit: str = "line"
    preamble: str = ""
    """What the file says above its rows."""

    def __len__(self) -> int:
        return len(next(iter(self.columns.values()), ()))

    @cached_property
    def _headings(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for heading in self.columns:
            found.setdefault(column_key(heading), []).append(heading)
        return found

    def has(self, *names: str) -> bool:
        return all(column_key(name) in self._headings for name in names)

    def __getitem__(self, name: str) -> Sequence[str]:
        """Empty cells for a column that is not there."""
        headings = self._headings.get(column_key(name), [])
        exact = [heading for heading in headings if squeezed(heading) == squeezed(name)]
        if len(headings := exact or headings) > 1:
            raise LabelerError(
                f"the columns '{headings[0]}' and '{headings[1]}' could both be the {name}; "
                "rename one"
            )
        return self.columns[headings[0]] if headings else [""] * len(self)

    def place(self, row: int) -> str:
        return f"{self.unit} {self.places[row]}"

    def error(self, row: int, cause: object) -> LabelerError:
        return LabelerError(f"{self.place(row)}: {cause}")

    def convert(self, read: Callable[..., _T], *names: str) -> list[_T]:
        """`read` of each row's cells in these columns, called once for each distinct row."""
        rows = list(zip(*(self[name] for name in names), strict=True))
        values = {}
        for cells in dict.fromkeys(rows):
            try:
                values[cells] = read(*map(str.strip, cells))
            except LabelerError as error:
                raise self.error(rows.index(cells), error) from None
            except (ValueError, ArithmeticError):
                cause = f"'{cells[0][:60]}' is not a valid {names[0]}"
                raise self.error(rows.index(cells), cause) from None
        return [values[cells] for cells in rows]

    def times(self, name: str) -> Epochs:
        def parse(text: str) -> int:
            if not text:
                raise LabelerError(f"the {name} is missing")
            return utc.parse(text[:100])

        for heading in self._headings.get(column_key(name), []):
            if _OTHER_ZONE.search(heading) and not all(map(_OWN_ZONE.search, self[name])):
                raise LabelerError(
                    f"the column '{heading[:60]}' is not in UTC; convert it, or end each time "
                    "with its offset, such as +01:00"
                )
        # NumPy reads plain ISO times a hundred times faster, but knows no leap second.
        texts = [cell.strip().removesuffix("Z") for cell in self[name]]
        if all(map(_PLAIN_TIME.fullmatch, texts)):
            with suppress(ValueError):
                return utc.from_datetime64(np.array(texts, "M8[ns]"))
        return np.array(self.convert(parse, name), np.int64)
