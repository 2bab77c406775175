"""What other groups' lists leave unsaid: IRFU's regions, Lalti's, Toy-Edens's, SITL selections."""

import re
from dataclasses import replace
from typing import Final

import numpy as np

from labeler import utc
from labeler.arrays import Epochs
from labeler.classes import IF, MSH, MSP, SW, UNK, UNLABELLED
from labeler.exchange.contents import ANY_PROBE, Contents
from labeler.exchange.formats.rows import Reading, probes_of, read_classes, read_events
from labeler.exchange.formats.sheet import Sheet
from labeler.labels.intervals import intervals, joined_up

_IRFU_CODES: Final = (UNLABELLED, SW, MSH)
_TOY_EDENS_NAME = re.compile(r"(?i)(solar_wind|ion_foreshock|magnetos(heath|phere))_region_list")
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


def is_irfu(sheet: Sheet, reading: Reading) -> bool:
    text = re.sub(r"\W", "", sheet.preamble + "".join(sheet.headings))
    named = "edp_sdp_regions" in reading.name or "0other1SW2MSH" in text
    return named and len(sheet.columns) == 2


def read_published(
    sheet: Sheet, reading: Reading, start: Epochs, stop: Epochs | None
) -> Contents | None:
    """None for any other list."""
    if {"direction", "burststart", "thbn"} <= {*sheet.keys} and stop is None:
        contents = read_events(sheet, start, stop)
        shocks = [replace(each, kind="bow_shock") for each in contents.markers]
        format = "Lalti et al.'s bow shock list"
        return replace(contents, format=format, markers=shocks, simulated=False, title="Lalti")
    region, author = _TOY_EDENS_NAME.search(reading.name), "Toy-Edens et al."
    if is_irfu(sheet, reading):  # Each row lasts until the next.
        codes = sheet.convert(lambda cell: _IRFU_CODES["012".index(cell or "?")], sheet.columns[1])
        order = np.argsort(start, kind="stable")
        rows = intervals(start[order][:-1], start[order][1:], np.array(codes)[order][:-1])
        rows = rows[(rows["code"] != UNLABELLED) & (rows["start"] < rows["stop"])]
        remarks = ["Its solar wind includes the foreshock. Its 'other' is left unlabelled."]
        contents, author = Contents("", {probe_in(reading.name): rows}, remarks=remarks), "IRFU"
    elif region and stop is not None and not sheet.having("label"):  # The stop is the last second.
        contents = read_classes(sheet, replace(reading, label=region[1]), start, stop + utc.SECOND)
    elif "modifiednamedlabel" in sheet.keys and stop is None:  # A row is a minute.
        columns = [c.strip() or "unlabelled" for c in sheet.text("label")], sheet.text("probe")
        sheet = replace(sheet, headings=["", ""], columns=columns, roles=["label", "probe"])
        contents = read_classes(sheet, reading, start, start + utc.MINUTE)
    else:
        return None
    return replace(
        contents,
        format=f"{author}'s region list",
        intervals={probe: joined_up(rows) for probe, rows in contents.intervals.items()},
        provenance=[reading.imported(author)],
        simulated=False,
        title=author.split()[0],
    )


def region_named(discussion: str) -> int:
    """UNK for a boundary or for several regions, and `UNLABELLED` if the text names none."""
    text = discussion.lower()
    named = {code for code, words in _SITL_WORDS.items() if re.search(rf"\b(?:{words})\b", text)}
    if named == {SW, IF}:
        return IF
    return UNK if len(named) > 1 else next(iter(named), UNLABELLED)


def read_guessed(sheet: Sheet, reading: Reading, start: Epochs, stop: Epochs) -> Contents:
    """Regions from the words of each note. Of rows that overlap, the later is a revision."""
    codes = np.array(sheet.convert(region_named, sheet.text("note")), np.int8)
    contents = read_classes(sheet, replace(reading, label="UNK"), start, stop)
    probes, by_probe = probes_of(sheet), {}
    for probe in contents.intervals:
        rows = intervals(start, stop, codes)[(probes == probe) & (codes != UNLABELLED)]
        edges = np.unique([rows["start"], rows["stop"]])
        owner = np.full(max(len(edges) - 1, 0), UNLABELLED)
        for first, last, code, _ in rows.tolist():
            owner[slice(*np.searchsorted(edges, [first, last]))] = code
        by_probe[probe] = joined_up(intervals(edges[:-1], edges[1:], owner)[owner != UNLABELLED])
    remark = (
        "Regions are guessed from the words of each note, and boundaries become UNK. "
        f"{np.count_nonzero(codes == UNLABELLED):,} of {len(codes):,} name none."
    )
    return replace(contents, intervals=by_probe, provenance=[reading.imported()], remarks=[remark])
