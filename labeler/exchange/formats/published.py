"""The lists that other groups publish: IRFU's regions, SITL selections, Lalti's, Toy-Edens's."""

import re
from dataclasses import replace
from decimal import Decimal
from typing import Final

import numpy as np

from labeler import utc
from labeler.arrays import Epochs
from labeler.classes import IF, MSH, MSP, SW, UNK, UNLABELLED
from labeler.exchange.contents import ANY_PROBE, Contents, Marker
from labeler.exchange.formats.rows import Reading, direction_of, read_intervals, spans_of
from labeler.exchange.formats.sheet import Sheet
from labeler.labels.intervals import Intervals, intervals, joined_up
from labeler.project.notes import Note

_TAI_1958_TO_TT2000: Final = -1_325_419_167_816_000_000
_IRFU_CODES: Final = (UNLABELLED, SW, MSH)
_TOY_EDENS_NAME = re.compile(
    r"(solar_wind|ion_foreshock|magnetosheath|magnetosphere)_region_list", re.IGNORECASE
)
_SITL_WORDS: Final = {
    UNK: r"magnetopause|mp|mpause|(?<!fore )(?<!fore-)shocks?|bowshock|bs|boundary layer|llbl|cusp",
    SW: r"solar wind|sw",
    IF: r"fore[ -]?shock",
    MSH: r"magnetosheath|sheath|msheath|msh",
    MSP: r"magnetosphere|msphere|msp|plasma ?sheet|psbl|lobes?|magnetotail|tail",
}


def probe_in(name: str) -> int:
    found = re.search(r"mms([1-4])(?!\d)", name, re.IGNORECASE)
    return int(found[1]) if found else ANY_PROBE


def read_irfu(sheet: Sheet, reading: Reading) -> Contents:
    """Each row lasts until the next."""
    sheet = replace(sheet, columns={"time": sheet["1"], "flag": sheet["2"]})
    times = sheet.times("time")
    codes = np.array(sheet.convert(lambda cell: _IRFU_CODES["012".index(cell or "?")], "flag"))
    order = np.argsort(times, kind="stable")
    rows = intervals(times[order][:-1], times[order][1:], codes[order][:-1])
    rows = joined_up(rows[(rows["code"] != UNLABELLED) & (rows["start"] < rows["stop"])])
    remark = "Its solar wind includes the foreshock. What it calls 'other' is left unlabelled."
    return Contents(
        "IRFU region list",
        {probe_in(reading.name): rows},
        [reading.imported("IRFU")],
        reading.classes,
        simulated=False,
        remarks=[remark],
        title="IRFU",
    )


def region_named(discussion: str) -> int:
    """UNK for a boundary or for several regions, and `UNLABELLED` if the text names none."""
    text = discussion.lower()
    named = {code for code, words in _SITL_WORDS.items() if re.search(rf"\b(?:{words})\b", text)}
    if named == {SW, IF}:
        return IF
    return UNK if len(named) > 1 else next(iter(named), UNLABELLED)


def read_sitl(sheet: Sheet, reading: Reading) -> Contents:
    """The region is only in the free text, which is kept as a note."""
    if sheet.has("taistarttime"):
        start, stop = (
            _seconds(sheet, name) + _TAI_1958_TO_TT2000 for name in ("taistarttime", "taiendtime")
        )
    else:
        start, stop = spans_of(sheet)
    authors = sheet.convert(lambda cell: cell or "SITL", "sourceid")
    provenance = {author: reading.imported(author) for author in dict.fromkeys(authors)}
    numbers = {author: number for number, author in enumerate(provenance)}
    codes = np.array(sheet.convert(region_named, "discussion"), np.int8)
    rows = intervals(start, stop, codes, np.array([numbers[author] for author in authors], int))
    described = zip(rows.tolist(), sheet["discussion"], sheet["fom"], authors, strict=True)
    notes = [
        Note(ANY_PROBE, a, b, f"{text.strip()} (FOM {fom})", who)
        for (a, b, _, _), text, fom, who in described
        if a < b
    ]
    remark = (
        "Regions are taken from words in each selection's text, and boundaries become UNK. "
        f"{np.count_nonzero(codes == UNLABELLED):,} of {len(rows):,} name none, and are only notes."
    )
    return Contents(
        "SITL selections",
        {ANY_PROBE: _latest_wins(rows[(codes != UNLABELLED) & (start < stop)])},
        list(provenance.values()),
        reading.classes,
        notes,
        simulated=False,
        remarks=[remark],
        title="SITL",
    )


def _latest_wins(rows: Intervals) -> Intervals:
    """Selections are revised by sending them again, so they may overlap."""
    edges = np.unique([rows["start"], rows["stop"]])
    owner = np.full(max(len(edges) - 1, 0), -1)
    reaches = np.searchsorted(edges, rows["start"]), np.searchsorted(edges, rows["stop"])
    for number, (first, stop) in enumerate(zip(*reaches, strict=True)):
        owner[first:stop] = number
    pieces = rows[owner[owner >= 0]]
    pieces["start"], pieces["stop"] = edges[:-1][owner >= 0], edges[1:][owner >= 0]
    return joined_up(pieces)


def _seconds(sheet: Sheet, name: str) -> Epochs:
    def nanoseconds(cell: str) -> int:
        seconds = Decimal(cell.replace(",", "."))
        if not 10**9 < seconds < 4 * 10**9:
            raise ValueError
        return int(seconds * utc.SECOND)

    return np.array(sheet.convert(nanoseconds, name), np.int64)


def read_lalti(sheet: Sheet) -> Contents:
    times = utc.from_datetime64(_seconds(sheet, "time").astype("M8[ns]")).tolist()
    shocks = zip(times, sheet.convert(direction_of, "direction"), strict=True)
    markers = sorted(Marker(ANY_PROBE, time, "bow_shock", direction) for time, direction in shocks)
    return Contents(
        "Lalti et al.'s bow shock list", markers=markers, simulated=False, title="Lalti"
    )


def is_toy_edens(sheet: Sheet, reading: Reading) -> bool:
    if sheet.has("start", "stop"):
        return bool(_TOY_EDENS_NAME.search(reading.name)) and not sheet.has("label")
    return any(heading.lower() == "modified_named_label" for heading in sheet.columns)


def read_toy_edens(sheet: Sheet, reading: Reading) -> Contents:
    """Either a row a minute, or one region's spans, whose stop is their last second."""
    if (region := _TOY_EDENS_NAME.search(reading.name)) and sheet.has("start", "stop"):
        start, stop = spans_of(sheet)
        reading, stop = replace(reading, label=region[1]), stop + utc.SECOND
    else:
        start = sheet.times("time")
        stop = start + utc.MINUTE
        labels = [cell.strip() or "unlabelled" for cell in sheet["modified_named_label"]]
        sheet = replace(sheet, columns={"label": labels, "probe": sheet["probe"]})
    contents = read_intervals(sheet, reading, (start, stop))
    return replace(
        contents,
        format="Toy-Edens et al.'s region list",
        intervals={probe: joined_up(rows) for probe, rows in contents.intervals.items()},
        provenance=[reading.imported("Toy-Edens et al.")] * len(contents.provenance),
        simulated=False,
        title="Toy-Edens",
    )
