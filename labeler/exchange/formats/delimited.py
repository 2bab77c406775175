"""Rows of text with a separator: CSV as we write it, and as people type or save it."""

import csv
import io
import re
from array import array
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import Final

from labeler.errors import LabelerError
from labeler.exchange.formats.catalogues import ESCAPED, unescaped
from labeler.exchange.formats.headings import TIME_ROLES, role_of
from labeler.exchange.formats.sheet import MAX_COLUMNS, Sheet, check_size
from labeler.exchange.formats.spreadsheet import as_text, from_text
from labeler.exchange.formats.times import ANY_TIME, CLOCK

MAX_PREAMBLE_LINES: Final = 600
_COMMENTS: Final = ("#", "%")
_TIME = re.compile(ANY_TIME, re.IGNORECASE)
_AMDA_COLUMN = re.compile(r"#\s*Parameter \d+:.*?name: *([^;\r\n]*)")
# Where spaces part the cells, they also lie inside times and their headings.
_SPACED: Final = rf"\d[\d./-]{{7,9}}(?: +|[T/]){CLOCK}(?:[+-][\d:]+)?(?!\S)"
_HEADING: Final = r"(?i:\S*date +\S*(?:time|utc?)\b|\S+(?: (?:time|date)\b)*)(?: \(.*?\))?"
_WORD = re.compile(rf'"([^"]*)"|({_SPACED}(?: - {_SPACED})?|{_HEADING})')


def write_csv(path: Path, columns: Mapping[str, Sequence[str]]) -> None:
    with path.open("w", newline="", encoding="utf-8") as stream:
        # A bare carriage return is quoted only where it is part of the line ending.
        table = csv.writer(stream, lineterminator="\r\n")
        table.writerow(columns)
        table.writerows(zip(*(map(as_text, c) for c in columns.values()), strict=True))


def _records(
    lines: Iterable[str], separator: str, first: int = 0
) -> Iterator[tuple[int, list[str]]]:
    """Each row's line and its cells. An empty separator is any space. Line 0 may be a title."""
    if not separator:
        yield from enumerate(([a or b for a, b in _WORD.findall(line)] for line in lines), first)
        return
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=first > 0)
    line = first
    try:
        for row in reader:
            yield line, row
            line = first + reader.line_num
    except csv.Error as error:
        cause = "a double quote is unclosed or out of place"
        if "limit" in str(error):
            cause = f"a cell is over the limit of {csv.field_size_limit():,} characters"
        raise LabelerError(f"line {line}: {cause}") from None


def _split(line: str, separator: str) -> list[str]:
    [(_, cells)] = _records([line[:10_000].lstrip("#%")], separator)
    return [cell.strip() for cell in cells[: MAX_COLUMNS + 1]]


def _times(cells: list[str]) -> set[int]:
    return {number for number, cell in enumerate(cells) if _TIME.fullmatch(cell[:200])}


def _understood(cells: list[str]) -> int:
    """How many of a line's cells are known headings, if one of them is about time."""
    roles = [role_of(cell) for cell in cells[:50] if not cell[:1].isdigit()]
    return len(roles) - roles.count("other") if {*roles} & {*TIME_ROLES} else 0


def _separator(head: list[str]) -> str:
    """The one that sets the most times and headings apart. Spaces are the last resort."""
    lines = [line for line in head if not line.startswith(_COMMENTS) and line.strip()] or head[-1:]

    def merit(separator: str) -> tuple[bool, bool, int, int]:
        rows = [_split(line, separator) for line in lines[:10] + lines[10:][-10:]]
        times, known = sum(map(len, map(_times, rows))), sum(map(_understood, rows))
        parted = sum(len(row) > 1 for row in rows if separator)
        return times > 0, bool(separator and (times or known > 1)), times + known, parted

    return max(["\t", ";", "|", ",", ""], key=merit)


def _header(head: list[str], separator: str) -> tuple[list[str], int]:
    """The headings, all empty if there is no header, and the index of the line that has them."""
    rows = {n: cells for n, line in enumerate(head) if any(cells := _split(line, separator))}
    plain = [n for n in rows if not head[n].startswith(_COMMENTS)]
    timed = max((_times(rows[n]) for n in plain[::-1][:10]), key=len, default=set())
    filled = {n: sum(map(bool, cells)) for n, cells in rows.items()}
    data = [n for n in plain if timed & _times(rows[n])]
    widths, least = [len(rows[n]) for n in data], min((filled[n] for n in data), default=0)
    # A first row with a mistyped time must not pass for a title or a header.
    edges = {n: "".join(rows[n][: min(timed, default=0) + 1]) for n in plain}
    clocks = {n for n in plain if re.search(r"\d:\d\d", edges[n])}
    data = sorted({*data, *(n for n in clocks if filled[n] >= least > 1)})

    def merit(n: int) -> tuple[int, int]:
        # A sentence or a comment may hold the same words, but then it does not fit the rows.
        known = _understood(rows[n])
        fits = len(rows[n]) in widths or (known == filled[n] <= max(widths, default=known))
        return known if fits or (separator and n in plain) else 0, filled[n]

    best = max(sorted(rows.keys() - data), key=merit, default=0)
    if best in rows and best not in data and merit(best)[0]:
        for n in (n for n in data if n < best):
            if filled[n] > len(timed) or n in clocks:
                raise LabelerError(f"line {n + 1}: it looks like a row, but is above the header")
        aligned = separator == "\t" and rows[best][0] and filled[best] == max(widths, default=0)
        return list(filter(None, rows[best])) if aligned else rows[best], best
    if not data:
        raise LabelerError(
            "it is not a list: it has no header with a start, and no row with a time"
        )
    for n in [n for n in rows if n < data[0]][-1:]:  # Headings that are not understood.
        fits = len(rows[n]) >= min(widths) if separator else len(rows[n]) in widths and n in plain
        if fits and filled[n] >= min(least, 2):
            return rows[n], n
    return [""] * max(widths), data[0]


def _is_comment(row: list[str], headings: list[str]) -> bool:
    """A label, a note or a spreadsheet's #VALUE! may begin with the same sign."""
    timed = not any(headings) or role_of(headings[0]) in TIME_ROLES
    return not any(row[1:]) or (timed and not re.fullmatch(r"#[#A-Z/0!?]+", row[0]))


def read_delimited(text: str, format: str = "CSV") -> Sheet:
    # StringIO would hold four bytes for each character.
    stream = io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8", newline="")
    head = list(islice(stream, MAX_PREAMBLE_LINES))
    if amda := [found[1] for found in map(_AMDA_COLUMN.match, head) if found]:
        format, separator, headings = "AMDA text", " ", ["start", "stop", *amda]
        above = first = next((n for n, line in enumerate(head) if line[0] != "#"), len(head))
    else:
        headings, above = _header(head, separator := _separator(head))
        first = above + any(headings)
    preamble, width, places = "".join(head[:above]), len(headings), array("i")
    open_ended = not any(headings) or role_of(headings[-1]) == "note"
    # The cache also lets equal cells share one string, which saves most of the memory.
    guarded = not amda and "'" in text
    clean = lru_cache(4096)(unescaped if ESCAPED in preamble else from_text if guarded else str)
    cells: list[str] = []
    check_size(max(text.count("\n"), text.count("\r")) - MAX_PREAMBLE_LINES, width)
    for place, row in _records(chain(head[first:], stream), separator, first + 1):
        if not (row and row[0][:1].isdigit()) and (
            not "".join(row).strip(" \t-=")
            or row == headings
            or (row[0].startswith(_COMMENTS) and _is_comment(row, headings))
        ):
            continue
        if len(row) != width:
            if open_ended and len(row) > width:
                row[width - 1 :] = [f"{separator} ".join(filter(None, row[width - 1 :]))]
            if "".join(row[width:]).strip():
                raise LabelerError(
                    f"line {place}: it has {len(row)} cells and the header has {width}; "
                    f"put text that holds '{separator or ' '}' in double quotes"
                )
            row = (row + [""] * width)[:width]
        cells += map(clean, row)
        places.append(place)
    check_size(len(places), width)
    columns = [cells[number::width] for number in range(width)]
    return Sheet(format, headings, columns, places, preamble=preamble)
