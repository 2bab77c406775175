"""Rows of text with a separator: CSV as we write it, and as people type or save it."""

import csv
import io
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice, pairwise, takewhile
from pathlib import Path
from typing import Final

from labeler import utc
from labeler.errors import LabelerError
from labeler.exchange.formats.sheet import Sheet, check_size, column_key
from labeler.exchange.formats.spreadsheet import as_text, from_text

MAX_PREAMBLE_LINES: Final = 600
_SEPARATORS: Final = ",;\t| "
_COMMENTS: Final = ("#", "%")
_HEADERS: Final = (
    {"start", "stop"},
    {"time", "label"},
    {"time", "class"},
    {"time", "direction"},
    {"time", "kind"},
    {"taistarttime", "taiendtime"},
)
_AMDA_COLUMN = re.compile(r"^#\s*Parameter \d+:.*?name:([^;\n]*)", re.MULTILINE)
_DATE = re.compile(r"\d{1,4}[-/.]\d\d?[-/.]\d{2,4}[\d\s:./TZ]*")
_DAY_AND_CLOCK = re.compile(r"\d{4}-\d\d-\d\d/\d\d?:\d\d[\d:.Z+-]*")
_CLOCK = re.compile(r"\s*\d\d?:\d\d")


def write_csv(path: Path, columns: Mapping[str, Sequence[str]]) -> None:
    with path.open("w", newline="", encoding="utf-8") as stream:
        # A bare carriage return is quoted only where it is part of the line ending.
        table = csv.writer(stream, lineterminator="\r\n")
        table.writerow(columns)
        table.writerows(zip(*(map(as_text, c) for c in columns.values()), strict=True))


def read_delimited(text: str) -> Sheet:
    """Whatever stands above the header, or above the first row of times, is a title."""
    check_size(max(text.count("\n"), text.count("\r")) - MAX_PREAMBLE_LINES, 1)
    stream = io.StringIO(text, newline="")
    lines = list(islice(stream, MAX_PREAMBLE_LINES))
    filled = [(number, line) for number, line in enumerate(lines) if line.strip(",;\t| \r\n")]
    for (number, line), (_, below) in pairwise([*filled, (0, "")]):
        # A title may itself hold a range of dates, or the words start and stop.
        if not below.startswith(_COMMENTS) and _header(below) and not _DATE.search(below):
            continue
        if found := _header(line):
            stream.seek(len(preamble := "".join(lines[:number])) + len(line))
            return _sheet(stream, *found, number + 2, preamble)
        if separator := _first_row(line):
            # With no header, a first row that has one bad time must not pass for a title.
            titles = list(takewhile(lambda title: not _times(title).get(separator), lines))
            stream.seek(len(preamble := "".join(titles)))
            header = _other_header(preamble, separator)
            return _sheet(stream, separator, header, len(titles) + 1, preamble)
    preamble = "".join(lines)
    if _AMDA_COLUMN.search(preamble):
        return _sheet(stream, " ", [], 0, preamble)
    raise LabelerError(
        "it is not a list of labels: no header with 'start' and 'stop', and no row that begins "
        "with a time, was found. Begin it with a line such as start,stop,label"
    )


def _splits(line: str) -> Iterator[tuple[str, list[str]]]:
    for separator in _SEPARATORS:
        if separator in line:
            short = line[:20_000].strip("\r\n")
            cells = next(csv.reader([short], delimiter=separator, skipinitialspace=True))
            yield separator, _whole_times(cells, separator)


def _whole_times(cells: list[str], separator: str) -> list[str]:
    """Where spaces part the cells, they also part the start's and the stop's day from its time."""
    for place in (0, 1) if separator == " " else ():
        if _DAY_AND_CLOCK.fullmatch(time := "/".join(cells[place : place + 2])):
            cells[place : place + 2] = [time]
    return cells


def _header(line: str) -> tuple[str, list[str]] | None:
    for separator, cells in _splits(line.lstrip("#%")):
        keys = [column_key(cell) for cell in cells]
        # A sentence may hold these words too, but a header of single words begins with them.
        if any(names <= set(keys[:2] if separator == " " else keys) for names in _HEADERS):
            return separator, cells
    return None


def _other_header(preamble: str, separator: str) -> list[str]:
    """The line above the rows, if it names the label's column, whatever it calls the times."""
    above = "".join(preamble.strip().splitlines()[-1:])
    cells = dict(_splits(above)).get(separator, []) if separator != " " else []
    if not {"label", "class"} & {*map(column_key, cells[2:])}:
        return []
    # Their own names may tell a time zone.
    start, stop = (re.sub(r"[()]", "", cell[:100]) for cell in cells[:2])
    return [f"start ({start})", f"stop ({stop})", *cells[2:]]


def _times(line: str) -> dict[str, int]:
    """For each separator, how many of the first two cells are times."""
    splits = _splits("" if line.startswith(_COMMENTS) else line)
    return {
        separator: sum(
            _is_time(cell) and (separator != " " or cell[10:11] in ("T", "/")) for cell in cells[:2]
        )
        for separator, cells in splits
    }


def _first_row(line: str) -> str | None:
    """The separator, if the line is a row: two times, or IRFU's time and flag."""
    flagged = re.fullmatch(r"\S+(\s)\s*\d\s*", line)
    counts = _times(line).items()
    return next(
        (s for s, times in counts if times == 2 or (times and flagged and s == flagged[1])), None
    )


def _is_time(cell: str) -> bool:
    """Also one that is mistyped or ambiguous, so that its row is refused and not passed over."""
    try:
        utc.parse(cell[:100])
    except LabelerError as error:
        return "ambiguous" in str(error) or bool(_DATE.fullmatch(cell))
    return True


def _sheet(
    stream: io.StringIO, separator: str, header: list[str], first_line: int, preamble: str
) -> Sheet:
    rows, places = _rows(stream, separator, first_line, header)
    declared = _AMDA_COLUMN.findall(preamble)
    amda = not header and separator == " " and bool(declared)
    width, titled = max(map(len, rows), default=0), list(filter(None, header))
    check_size(len(rows), len(header) or width)
    if separator == "\t" and header[:1] == titled[:1] and width <= len(titled):
        header = titled  # Further tabs only line the headings up with the long times.
    if amda:
        header = ["start", "stop", *declared]
    if not header:
        header = [str(number + 1) for number in range(width)]
    for row, place in zip(rows, places, strict=True):
        if len(row) > len(header) and column_key(header[-1]) in ("note", "discussion"):
            row[len(header) - 1 :] = [f"{separator} ".join(filter(None, row[len(header) - 1 :]))]
        if len(row) != len(header):
            if any(cell.strip() for cell in row[len(header) :]):
                raise LabelerError(
                    f"line {place}: it has {len(row)} cells and the header has {len(header)}; "
                    f"put text that holds '{separator}' in double quotes"
                )
            row[:] = (row + [""] * len(header))[: len(header)]
    named = [heading.strip() for heading in header]
    if twice := next((h for n, h in enumerate(named) if h and h in named[:n]), None):
        raise LabelerError(f"it has two columns named '{twice[:60]}'; rename one")
    cells: list[Sequence[str]] = list(zip(*rows, strict=True)) or [()] * len(named)
    for number, (days, clocks) in enumerate(pairwise(cells)):
        # A spreadsheet may have the day in one column and the time of day in the next.
        timed = column_key(named[number]) in ("start", "stop")
        if timed and any(map(_CLOCK.match, clocks)) and all(":" not in day for day in days):
            cells[number] = tuple(map(" ".join, zip(days, clocks, strict=True)))
            named[number + 1] = ""
    columns = {
        heading: [from_text(cell) if cell[:1] == "'" and not amda else cell for cell in column]
        for heading, column in zip(named, cells, strict=True)
        if heading
    }
    return Sheet("AMDA text" if amda else "CSV", columns, places, preamble=preamble)


def _is_comment(row: list[str], header: list[str]) -> bool:
    """A label, a note or a spreadsheet's #VALUE! may begin with the same sign."""
    if not row[0].startswith(_COMMENTS):
        return False
    timed = not header or column_key(header[0]) in ("start", "time")
    return not any(row[1:]) or (timed and not re.fullmatch(r"#[#A-Z/0!?]+", row[0]))


def _rows(
    stream: io.StringIO, separator: str, first_line: int, header: list[str]
) -> tuple[list[list[str]], list[int]]:
    reader = csv.reader(stream, delimiter=separator, skipinitialspace=True, strict=True)
    rows, places, line = [], [], first_line
    try:
        for row in reader:
            if "".join(row).strip() and row != header and not _is_comment(row, header):
                rows.append(_whole_times(row, separator))
                places.append(line)
                check_size(len(rows), len(row))
            line = first_line + reader.line_num
    except csv.Error as error:
        cause = "a double quote is unclosed or out of place"
        if "limit" in str(error):
            cause = f"a cell is over the limit of {csv.field_size_limit():,} characters"
        raise LabelerError(f"line {line}: {cause}") from None
    return rows, places
