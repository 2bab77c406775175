"""Lists of intervals: as we write them, as people type them, and as they should be refused."""

import csv
import json

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from labeler import utc
from labeler.classes import DEFAULT_CLASSES, IF, MSH, MSP, SW, UNK, RegionClass
from labeler.errors import LabelerError
from labeler.exchange import reading
from labeler.exchange.contents import ANY_PROBE, Contents
from labeler.exchange.formats import sheet
from labeler.exchange.formats.lists import write_intervals
from labeler.exchange.formats.rows import Reading
from labeler.exchange.formats.spreadsheet import as_text, from_text
from labeler.exchange.reading import read_labels
from labeler.labels.intervals import Origin, Provenance, intervals
from labeler.project.notes import Note

LOBE = RegionClass(7, "LOBE", "Tail lobe, côté nuit", "#882255", "6", MSP)
LEAP = utc.parse("2016-12-31 23:59:60")
TEXTS = st.text(
    st.sampled_from("a =+-@'\"\\nu0,;#\t\r\n<&é日😀\x00\x85\u2028"), min_size=1, max_size=12
)
NAMES = TEXTS.map(str.strip).filter(bool)


def spelled_out(contents):
    classes = {c.code: (c.token, c.name, c.colour, c.parent) for c in contents.classes}
    rows = {
        probe: [
            (a, b, classes[code], contents.provenance[made]) for a, b, code, made in own.tolist()
        ]
        for probe, own in contents.intervals.items()
    }
    return rows, set(contents.notes), contents.simulated


@st.composite
def some_contents(draw):
    times = st.integers(LEAP - 3 * utc.SECOND, LEAP + 3 * utc.SECOND)
    origins = st.sampled_from([Origin.PAINTED, Origin.ACCEPTED, Origin.IMPORTED])
    made = draw(
        st.lists(
            st.builds(Provenance, origins, NAMES, NAMES, checked=st.booleans()),
            min_size=1,
            max_size=3,
        )
    )
    rows, notes = {}, []
    for probe in draw(st.sets(st.integers(1, 4), min_size=1, max_size=2)):
        edges = np.array(sorted(draw(st.sets(times, min_size=2, max_size=6))))
        codes = [draw(st.sampled_from([SW, IF, MSH, MSP, UNK, LOBE.code])) for _ in edges[1:]]
        rows[probe] = intervals(edges[:-1], edges[1:], codes, np.arange(len(codes)) % len(made))
        for stop in draw(st.lists(st.sampled_from(edges[1:].tolist()), max_size=3)):
            notes.append(
                Note(probe, int(edges[0]), stop, draw(TEXTS.filter(str.strip)), draw(NAMES))
            )
    classes = (*DEFAULT_CLASSES, LOBE)
    return Contents("", rows, made, classes, notes, simulated=draw(st.booleans()))


@pytest.mark.parametrize("suffix", [".csv", ".txt", ".xml", ".json"])
@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(contents=some_contents())
def test_round_trips_lose_nothing(tmp_path, suffix, contents):
    write_intervals(path := tmp_path / f"läbels{suffix}", contents, overwrite=True)
    assert spelled_out(read_labels(path.replace(tmp_path / "renamed"))) == spelled_out(contents)


@pytest.mark.parametrize("suffix", [".csv", ".txt"])
def test_a_note_keeps_an_apostrophe_of_its_own(tmp_path, suffix):
    notes = [Note(1, LEAP, LEAP + 1, "'+' marks a jet", "me")]
    write_intervals(path := tmp_path / f"a{suffix}", Contents("", notes=notes))
    assert read_labels(path).notes == notes


@given(TEXTS)
def test_text_never_begins_a_formula(text):
    assert not as_text(text).lstrip().startswith(("=", "+", "-", "@"))
    assert from_text(as_text(text)) == text


def test_csv_has_the_stated_columns_and_guards_every_text(tmp_path):
    made = [Provenance(Origin.PAINTED, "+1", "@me")]
    rows = {1: intervals(np.array([LEAP]), np.array([LEAP + 1]), SW)}
    notes = [Note(1, LEAP, LEAP + 1, "=1+1", "-you")]
    write_intervals(tmp_path / "a.csv", Contents("", rows, made, notes=notes))
    header, row = csv.reader((tmp_path / "a.csv").read_text().splitlines())
    assert header[:7] == ["start", "stop", "label", "probe", "author", "origin", "note"]
    assert row[0] == "2016-12-31T23:59:60.000000000"
    assert row[2:9] == ["SW", "1", "'@me", "painted", "'=1+1", "'-you", "'+1"]


@pytest.mark.parametrize(
    "text",
    [
        "start,stop,label\n2019-01-05T16:00:00,2019-01-05T17:00:00,SW\n"
        "2019-01-05T17:00:00,2019-01-05T17:30:00,UNK",
        "\ufeffStart;Stop;Label\r\n2019-01-05 16:00;2019-01-05 17:00;solar wind\r\n;;\r\n"
        "2019-01-05 17:00;2019-01-05 17:30;Unknown\r\n",
        "My list, from start to stop\n\nREGION\tEnd (UTC)\tBegin\n"
        "0\t2019-01-05/17:00:00\t2019-01-05/16:00:00\n\n"
        "-1\t2019-01-05/17:30:00\t2019-01-05/17:00:00\n",
        "sep=;\nstart;end;class;;\n2019-01-05T18:00+01:00;2019-01-05T17:30Z; unk ;;\n"
        "2019-01-05T11:00-05:00;05.01.2019 17:00;Solar_Wind;;\n",
        "2019-01-05 16:00, 2019-01-05 17:00, sw\n# a remark\n"
        "2019-01-05 17:00, 2019-01-05 17:30, -1.0\n",
        "# typed\n2019-01-05T16:00  2019-01-05T17:00  SW\n"
        "2019-01-05T17:00  2019-01-05T17:30  UNK\n",
        "2019-01-05 16:00 2019-01-05 17:00:00 SW\n2019-01-05 17:00 2019-01-05 17:30 UNK a b\n",
        "start stop label\n2019-01-05 16:00  2019-01-05T17:00  SW\n"
        "2019-01-05T17:00  2019-01-05 18:30+01:00  UNK\n",
        "start,stop,label\r5 Jan 2019 4:00 PM,5 Jan 2019 5:00 PM,SW\r"
        "2019-01-05 16:10,2019-01-05 16:20,SW\r2019-01-05 17:00,2019-01-05 17:30,UNK\r",
        "2019-01-05;2019-01-06\nStart stop times\n\nstart;stop;label;note\n"
        "2019-01-05 16:00;2019-01-05 17:00;SW;shock, start, end\n"
        "2019-01-05 17:00;2019-01-05 17:30;UNK\n",
        "Start,,End date,End time,Region\n2019-01-05,16:00,2019-01-05,17:00,SW\n"
        "2019-01-05,17:00,2019-01-05,17:30,UNK\n",
        "start\t\t\tstop\t\t\tlabel\n2019-01-05 16:00\t2019-01-05 17:00\tSW\n"
        "2019-01-05 17:00\t2019-01-05 17:30\tUNK\n",
        "t0,t1,quality,region\n2019-01-05 16:00,2019-01-05 17:00,2,SW\n"
        "2019-01-05 17:00,2019-01-05 17:30,3,UNK\n",
        "2019-01-05 16:00,2019-01-05 17:00,0,quiet\n2019-01-05 17:00,2019-01-05 17:30,-1,\n",
    ],
)
def test_typed_lists_give_the_same_labels(text_file, text):
    edges = [utc.parse(f"2019-01-05 {clock}") for clock in ("16:00", "17:00", "17:30")]
    contents = read_labels(text_file(text))
    rows = [row[:3] for row in contents.intervals[ANY_PROBE].tolist()]
    assert rows == [(*edges[:2], SW), (*edges[1:], UNK)]
    assert contents.simulated is None


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("05/01/2019 16:00,05/01/2019 17:00,SW", "line 5: '05/01/2019' is ambiguous"),
        ("2019-02-30 16:00,2019-03-05 17:00,SW", "line 5: '2019-02-30 16:00' is not a time"),
        ("2019-01-06 16:00,2019-01-06 15:00,SW", "line 5: the stop"),
        ("#VALUE!,2019-01-06 17:00,SW", "line 5: '#VALUE!' is not a time"),
        ("2019-01-06 16:00,,SW", "line 5: the stop is missing"),
        ("2019-01-06 16:00,2019-01-06 17:00", "line 5: the label is missing"),
        ("2019-01-06 16:00,2019-01-06 17:00,4", "line 5: '4' is not a class"),
        ("2019-01-06 16:00,2019-01-06 17:00,SW?", r"line 5: 'SW\?' is not a class"),
        ("2019-01-06 16:00,2019-01-06 17:00,SW,5", "line 5: column 4 .* has '5', not a spacecraft"),
        ("2019-01-06 16:00,2019-01-06 17:00,SW,1,x", "line 5: it has 5 cells"),
        ('2019-01-06 16:00,2019-01-06 17:00,"SW', "line 5: a double quote"),
        ("2019-01-05 16:30,2019-01-05 18:00,MSH", "line 5: it overlaps line 3"),
    ],
)
def test_a_bad_row_is_named_by_its_line(text_file, row, cause):
    path = text_file(
        f"Title\nstart,stop,label,probe\n2019-01-05 16:00,2019-01-05 17:00,SW\n\n{row}\n"
    )
    with pytest.raises(LabelerError, match=rf"list\.csv: {cause}"):
        read_labels(path)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"hello\nthere", "not a list"),
        (b"date,start:end\n", "no column gives the class"),
        (b"PK\x03\x04", "workbook"),
        (b"<html><body>404</body></html>", "not a VOTable"),
        (b'<!DOCTYPE a [<!ENTITY b "c">]><VOTABLE>&b;</VOTABLE>', "entities"),
        (b"<VOTABLE>" + b"<a>" * 100, "not valid XML"),
        (b"<VOTABLE><RESOURCE>", "not valid XML"),
        (b'{"events": ' + b"[" * 100_000, "not a SciQLop catalogue"),
        (b'{"events": [1]}', "not a SciQLop catalogue"),
        (b'{"events": [', "not valid JSON"),
        (b"start,stop,label\n" + b"x" * 200_000, "line 2: a cell is over the limit"),
        (b"\xcd\xf3\x00\x01" + bytes(40), "not a CDF file"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_other_files_are_refused_with_the_cause(tmp_path, content, cause):
    (path := tmp_path / "other.csv").write_bytes(content)
    with pytest.raises(LabelerError, match=rf"other\.csv.*{cause}"):
        read_labels(path)


@pytest.mark.parametrize("stop", ["2019-01-05 17:00", "2019-13-05 17:00"])
def test_a_bad_first_row_is_not_taken_for_a_title(text_file, stop):
    path = text_file(f"Mine\n2019-13-05 16:00,{stop},SW\n2019-01-06,2019-01-07,SW\n")
    with pytest.raises(LabelerError, match="line 2"):
        read_labels(path)


def test_a_spacecraft_is_not_taken_for_a_class(text_file):
    row = "2019-01-05 16:00,2019-01-05 17:00,2,SW\n"
    with pytest.raises(LabelerError, match=r"column 3 could be the spacecraft.*3=probe"):
        read_labels(text_file(row))
    contents = read_labels(text_file("Start UT,End UT,MMS,Region\n" + row))
    assert contents.intervals[2]["code"].tolist() == [SW]


def test_limits_on_size(text_file, monkeypatch):
    path = text_file("start,stop,label\n" + "2019-01-05 16:00,2019-01-05 17:00,SW\n" * 9)
    monkeypatch.setattr(sheet, "MAX_ROWS", 8)
    with pytest.raises(LabelerError, match="over 8 rows"):
        read_labels(path)
    monkeypatch.setattr(reading, "MAX_BYTES", 100)
    with pytest.raises(LabelerError, match="within the limit"):
        read_labels(path)


def test_a_timetable_needs_to_be_told_its_class(text_file):
    path = text_file("# Name: sheath;\n2019-01-05T16:00:00 2019-01-05T17:00:00\n")
    with pytest.raises(LabelerError, match="label="):
        read_labels(path)
    assert read_labels(path, how=Reading(label="sheath")).of_probe(1)["code"].tolist() == [MSH]


def test_a_time_moved_in_another_program_wins_over_the_exact_one(tmp_path):
    start = utc.parse("2019-01-05 16:00:00.123456789")
    rows = {1: intervals(np.array([start]), np.array([start + utc.HOUR]), SW)}
    write_intervals(path := tmp_path / "a.json", Contents("", rows, [Provenance.painted()]))
    catalogue = json.loads(path.read_text())
    catalogue["events"][0]["stop"] = "2019-01-05T16:30:00"
    path.write_text(json.dumps(catalogue))
    [row] = read_labels(path).intervals[1].tolist()
    assert row[:2] == (start, utc.parse("2019-01-05 16:30"))


@pytest.mark.parametrize(
    "header", ["Start (CET),Stop (CET)", "start [UTC+1],stop", "Start local time,End local time"]
)
def test_times_under_a_heading_of_another_zone_need_their_offsets(text_file, header):
    rows = f"{header},label\n2019-01-05 17:00{{0}},2019-01-05 18:00{{0}},SW\n"
    with pytest.raises(LabelerError, match=r"may name a time zone.*time_zone="):
        read_labels(text_file(rows.format("")))
    found = read_labels(text_file(rows.format("+01:00"))).of_probe(ANY_PROBE)
    assert found["start"].tolist() == [utc.parse("2019-01-05 16:00")]
