"""The roles of a list's columns: a list is read as it was meant, or refused with the remedy."""

import csv
import io
import random
import re
from datetime import UTC, datetime, time, timedelta

import pytest
from openpyxl import Workbook

import labeler
from labeler import utc
from labeler.classes import MSH, SW, TOKENS
from labeler.errors import LabelerError, command_line
from labeler.exchange.formats.rows import Reading
from labeler.exchange.reading import read_labels
from labeler.exchange.references import References
from labeler.project.project import Project

A, B = "2017-12-14 19:30", "2017-12-14 20:00"
WIND = [(0, utc.parse(A), utc.parse(B), SW)]


def rows_of(path, **options):
    contents = read_labels(path, how=Reading(**options))
    return [(p, *row[:3]) for p, rows in contents.intervals.items() for row in rows.tolist()]


@pytest.mark.parametrize(
    "text",
    [
        "Begin date,Stop date,Begin UT,Stop UT,Class\n2017-12-14,2017-12-14,19:30,20:00,SW",
        "End UTC,End day,Start UTC,Start day,Region\n20:00,14.12.2017,19:30,14.12.2017,SW",
        "Date,Time,Date,Time,Label\n2017-12-14 00:00:00,19:30,2017-12-14 00:00:00,20:00,SW",
        "Start date,Time,End date,Time,Label\n2017-12-14,1930,2017-12-14,200000,SW",
        "Day,From,To,Label\n14 Dec 2017,7:30 PM,8:00 PM,SW",
        "Year,Month,Day,Start hour,Start min,End hour,End min,Label\n2017,12,14,19,30,20,0,SW",
        "year doy start stop label\n2017 348 19:30 20:00 SW",
        f"Start time  End time  Region\n{A}  {B}  SW",
        f"start,end,label\n{A},20:00,SW",
        f"time,Duration (min),label\n{A},30,SW",
        f"time;duration_s;label\n{A};1800,0;SW",
        f"start,duration [hh:mm],label\n{A},0:30,SW",
        f"start,duration,label\n{A},0 days 00:30:00,SW",
        f"Time,End time,Region\n{A} UTC,{B} UTC,SW",
        "t0,t1,label\n1513279800,1513281600000,SW",
        "interval,label\n2017-12-14T19:30Z/2017-12-14T20:00Z,SW",
        "date,time,label\n2017-12-14,19:30-20:00,SW",
        f"when,label\n{A} to 20:00,SW",
        f"jet_start,jet_end,type\n{A},{B},solar wind",
        f"id,created,start,peak,stop,quality,label\n2,{B},{A},19:41,{B},3,SW",
        f"start_date start_time end_date end_time label\n{A} {B} SW",
        "Date,Start,Duration (s),Region,Mms\n20171214,193000,1800,SW,3.4",
        f"| start | stop | label |\n|---|---|---|\n| {A} | {B} | SW |",
        f"#start,stop,label\n{A},{B},SW",
        "2017-12-14,19:30,2017-12-14,20:00,SW",
        f"{A},{B},0",
        "start,stop,label\n2017-12-14T14:30-05:00,2017-12-14T15:00-05:00,SW",
    ],
)
def test_layouts_of_one_interval(text_file, text):
    assert rows_of(text_file(text)) == WIND


@pytest.mark.parametrize(
    ("text", "named", "options"),
    [
        (f"Anfang,Ende,label\n{A},{B},SW", "'Anfang'", {"columns": "1=start,2=stop"}),
        (f"start,Ende,label\n{A},{B},SW", "'Ende'", {"columns": "2=stop"}),
        (f"Time of peak,dt (s),label\n{A},1800,SW", "'Time of peak'", {"columns": "1=start"}),
        (f"start,length,label\n{A},1800,SW", "'length'", {"columns": "2=duration-s"}),
        (f"start,duration,label\n{A},30,SW", "no unit", {"columns": "2=duration-min"}),
        (f"start,duration,label\n{A},30:00,SW", "no unit", {"columns": "2=duration-min"}),
        (f"start,stop,label,obs_sc\n{A},{B},SW,2", "'obs_sc'", {"columns": "4=other"}),
        (f"start,stop,region,class\n{A},{B},SW,2", "'class'", {"columns": "4=other"}),
        (f"{A},{B},SW,2", "column 4", {"columns": "4=other"}),
        (f"start,stop,Sonde\n{A},{B},0", "no column gives the class", {"label": "SW"}),
        (f"start,stop,before\n{A},{B},sheath", "no column gives the class", {"label": "SW"}),
        (f"Wind, by Ann\n{A},{B},0", "no column gives the class", {"label": "SW"}),
        (
            "start,Uhr,stop,Uhr,label\n2017-12-14,19:30,2017-12-14,20:00,SW",
            "'Uhr'",
            {"columns": "start,start,stop,stop"},
        ),
        (
            "Tag,von,bis,label\n2017-12-14,19:30,20:00,SW",
            "'Tag'",
            {"columns": "date,clock,clock"},
        ),
        (
            "date,start (MEZ),end (MEZ),label\n2017-12-14,20:30,21:00,SW",
            r"'start \(MEZ\)'",
            {"time_zone": "Europe/Berlin"},
        ),
        (
            "Tokyo_start,Tokyo_end,label\n2017-12-15 04:30,2017-12-15 05:00,SW",
            "'Tokyo_start'",
            {"time_zone": "UTC+9"},
        ),
        (
            "In Beijing time\nstart,stop,label\n2017-12-15 03:30,2017-12-15 04:00,SW",
            "the text above",
            {"time_zone": "+08:00"},
        ),
        (
            "start,stop,label,tz\n2017-12-14 14:30,2017-12-14 15:00,SW,US/Eastern",
            "'tz'",
            {"time_zone": "us/eastern"},
        ),
    ],
)
def test_a_doubt_is_refused_with_the_option_that_settles_it(text_file, text, named, options):
    [option] = options
    with pytest.raises(LabelerError, match=f"{named}.*{option}="):
        rows_of(text_file(text))
    assert rows_of(text_file(text), **options) == WIND


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"{A},{B},MSH\nstart,stop,label\n{A},{B},SW", "line 1: it looks like a row"),
        (f"~{A},~{B},MSH\n{A},{B},SW", "line 1: '~2017"),
        (f"start,stop,label,probe\n{A},{B},SW,\n{A},{B},SW,2", "line 2: the spacecraft is missing"),
        ("date,start,end,label\n2017-12-14,20:00,19:30,SW", "line 2: the stop"),
        ("date,start,end,label\n2017-12-14,19:30,,SW", "line 2: the stop is missing"),
        ("date,start (s),end (s),label\n2017-12-14,1930,2000,SW", "line 2"),
        ("date,start,end,label\n2017-12-14,70200,72000,SW", "line 2"),
        ("date,time,label\n2017-12-14,7:30 - 8:00 PM,SW", "line 2"),
        ("start,stop,label\n1.51328E+09,1.51329E+09,SW", "line 2"),
        ("start,stop,label\n2291971037,2291972837,SW", "line 2: .* not a Unix time"),
        ("start,stop,label\n43083.8125,43083.8333,SW", "line 2"),
    ],
)
def test_what_no_role_settles_is_refused_by_line(text_file, text, cause):
    with pytest.raises(LabelerError, match=cause):
        rows_of(text_file(text))


def test_a_shared_date_runs_over_midnight_and_other_rows_settle_a_date(text_file):
    path = text_file("date,start,end,label\n14/12/2017,23:50,00:10,SW\n05/01/2018,1:00,2:00,SW")
    shown = [[utc.show(time) for time in row[1:3]] for row in rows_of(path)]
    assert shown == [
        ["2017-12-14 23:50:00", "2017-12-15 00:10:00"],
        ["2018-01-05 01:00:00", "2018-01-05 02:00:00"],
    ]


def test_a_time_that_the_clocks_pass_twice_is_refused(text_file):
    path = text_file("start,stop,label\n2017-10-29 02:30,2017-10-29 04:00,SW")
    with pytest.raises(LabelerError, match="line 2: the clocks of Europe/Berlin change"):
        rows_of(path, time_zone="Europe/Berlin")


def test_a_column_of_spacecraft_is_never_the_class(text_file):
    for header in ("Begin,Finish,S/C", "start,stop,Satellite no."):
        path = text_file(f"{header}\n{A},{B},1\n{A},{B},3\n")
        assert rows_of(path, label="MSH") == [(n, *WIND[0][1:3], MSH) for n in (1, 3)]
    assert rows_of(text_file(f"seen by,start,stop,label\nmms2,{A},{B},SW"))[0][0] == 2
    with pytest.raises(LabelerError, match="gives other classes than MSH"):
        rows_of(text_file(f"start,stop,class\n{A},{B},1\n"), label="MSH")
    with pytest.raises(LabelerError, match="column 3 could be the spacecraft"):
        rows_of(text_file(f"{A},{B},1\n"), label="MSH")


@pytest.mark.parametrize("encoding", ["utf-16", "utf-8-sig", "cp1252"])
@pytest.mark.parametrize("line_end", ["\r", "\r\n"])
def test_encodings_and_line_ends(tmp_path, encoding, line_end):
    amda = "# Parameter 1: name:label;\n# Parameter 2: name:note;\n"
    amda += '2017-12-14T19:30 2017-12-14T20:00 SW "côté"\n'
    for text in (f"start,stop,label,note\n{A},{B},SW,côté\n", amda):
        (path := tmp_path / "list").write_text(text, encoding, newline=line_end)
        assert (rows_of(path), read_labels(path).notes[0].text) == (WIND, "côté")


def test_a_workbook_with_typed_cells(tmp_path):
    book = Workbook()
    for row in (["My list"], [], ["Date", "Start", "Duration", "Region", "Comment"]):
        book.active.append(row)
    book.active.append([datetime(2017, 12, 14), time(19, 30), timedelta(minutes=30), 0, "a\nb"])
    book.create_sheet("About", 0).append(["Date", datetime(2024, 1, 2)])
    book.save(path := tmp_path / "list.xlsx")
    assert (rows_of(path), read_labels(path).notes[0].text) == (WIND, "a\nb")


def test_a_track_needs_no_class_and_keeps_the_other_columns(run, project, text_file):
    project.close()
    lists = {
        "bands": f'{A}:00 - {B}:00, 95.0, ann(EVA),  Shock, with waves\n{B} - {B}, 9, bo, "MP"',
        "typed": f"start,stop,class,MA\n{A},{B},quasi-parallel,7.123456",
        "labelled": f"start,stop,label,MA\n{A},{B},SW,7",
        "markers": f"ID,Date,region,x\n20171214_193000,{A},SW,-1e31\n20171214_2000,{B},IF,2",
    }
    for name, text in lists.items():
        assert run("import", project.folder, text_file(text, f"{name}.csv"), "--reference")[0] == 0
    with Project(project.folder) as opened:
        bands, typed, labelled, markers = map(References(opened.history).get, lists)
        assert not opened.labels.probes
    assert bands.notes == ["ann(EVA), Shock, with waves\n95.0", "bo, MP\n9"]
    assert (len(bands.intervals), typed.notes) == (0, ["\nclass: quasi-parallel\nMA: 7.1235"])
    assert (len(labelled.intervals), labelled.notes) == (1, ["\nMA: 7"])
    assert markers.markers["time"].tolist() == [*WIND[0][1:3]]
    assert markers.kinds[0] == "\nID: 20171214_193000\nregion: SW"


def test_a_duty_scientists_report_with_its_letter(text_file):
    span = "2017-12-14/19:30:00 - 2017-12-14/20:00:00"
    letter = (
        f"Date: Thu, 14 Dec 2017 23:00\nROI: {span}\nWind, then, at 22:00, a shock, jets.\n=====\n"
    )
    table = f'START TIME   - END TIME  ,  FOM,  ID,  DISCUSSION\n{span}, 9.0, ann,  A "jet", hot\n'
    [band] = read_labels(text_file(letter + table), how=Reading(reference=True)).notes
    assert (band.start, band.stop) == WIND[0][1:3]
    assert band.text == 'A "jet", hot\nFOM: 9.0\nID: ann'


def test_a_spacecraft_in_the_title_is_pointed_out(run, project, text_file):
    path = text_file(f"MMS3 regions\nstart,stop,label\n{A},{B},SW")
    assert (
        "mentions MMS3, but is taken as MMS1" in run("import", project.folder, path, "--dry-run")[1]
    )


def test_the_command_and_python_show_and_take_roles(run, project, text_file):
    project.close()
    path = text_file("Anfang,Schluss (MEZ),Region\n2017-12-14 20:30,2017-12-14 21:00,SW")
    status, out, error = run("import", project.folder, path, "--dry-run")
    assert (status, "--columns 1=start,2=stop" in error) == (1, True)
    assert re.search(r"2 +Schluss \(MEZ\) +other +2017-12-14 21:00\n3 +Region +label +SW", out)
    options = "--columns", "start,stop", "--time-zone", "CET"
    assert f"{A}:00 to {B}:00" in run("import", project.folder, path, "--dry-run", *options)[1]
    assert "takes start, stop" in run("import", project.folder, path, "--columns", "begin")[2]
    assert "no column 9" in run("import", project.folder, path, "--columns", "9=stop")[2]
    roles = {"Anfang": "start", 2: "stop"}
    labeler.import_labels(project.folder, path, columns=roles, time_zone="+01:00")
    assert rows_of(project.folder) == [(1, *WIND[0][1:])]


def test_lists_met_in_use(real_data):
    folder = real_data.parent / "faults" / "lists"
    if not folder.is_dir():
        pytest.skip(f"{folder} is absent")

    def read(name, **options):
        return rows_of(folder / f"{name}.csv", **options)

    for name in (
        *("dates_then_clocks", "clock_before_date", "midnight_dates", "one_date", "duration"),
        *("time_and_end_time", "unix_seconds", "clock_without_colon"),
    ):
        assert read(name) == WIND, name
    for name, zone in {"zone_in_clock_heading": "CET", "zone_in_words": "Asia/Shanghai"}.items():
        with command_line(), pytest.raises(LabelerError, match=r"column \d \('.*--time-zone"):
            read(name)
        assert read(name, time_zone=zone) == WIND
    assert read("days_and_duration") == [(0, utc.parse(A[:10]), utc.parse("2017-12-15"), SW)]
    assert read("spacecraft_id") == [(2, *WIND[0][1:])]
    with pytest.raises(LabelerError, match="line 1"):
        read("row_above_header")
    assert [row[::3] for row in read("probe_column", label="MSH")] == [(1, MSH), (3, MSH)]
    texts = {"sitl_report.csv": "Shock, with", "sitl_report.txt": "Shock, with"}
    for name, text in (texts | {"time_end_utc.csv": "Steep", "no_label.csv": "0.81"}).items():
        band = read_labels(folder / name, how=Reading(reference=True)).notes[0]
        assert text in band.text
        assert band.stop - band.start == (24 if "no_label" in name else 190) * utc.SECOND
    for name, at, text in (
        ("one_time", "22:10:24", "x_gsm: 11.2"),
        ("id_then_time", "21:10:10", "score_a: 0.21"),
    ):
        marker = read_labels(folder / f"{name}.csv", how=Reading(reference=True)).markers[0]
        assert (utc.show(marker.time)[11:], text in marker.details) == (at, True)


def random_layout(draw, rows):
    """The rows as someone might write them, and whether every heading is a usual one."""
    zone = draw.choice(["", "", "", " (UTC)", " (CET)", " [UTC+8]", " Beijing time"])
    hours = {" (CET)": 1, " [UTC+8]": 8, " Beijing time": 8}.get(zone, 0)
    starts, stops = ([row[n] + timedelta(hours=hours) for row in rows] for n in (0, 1))
    begin, end = draw.choice(
        [("Start", "Stop"), ("begin", "end"), ("From", "To"), ("Alpha", "Omega")]
    )
    day = draw.choice(["%Y-%m-%d", "%d.%m.%Y", "%d %b %Y", "%Y/%m/%d", "%Y-%j", "%m/%d/%Y"])
    clock = draw.choice(["%H:%M", "%H:%M:%S", "%I:%M %p", "%H:%M:%S.000"])

    def written(form, times):
        return [each.strftime(form) for each in times]

    whole, minutes = f"{day} {clock}", [(b - a).seconds // 60 for a, b, *_ in rows]
    shapes = [
        {begin + zone: written(whole, starts), end + zone: written(whole, stops)},
        {begin + zone: written(whole, starts), "Duration (min)": minutes},
        {"Date": written(day, starts)}
        | {f"{n}{zone}": written(clock, t) for n, t in ((begin, starts), (end, stops))},
        {
            f"{name} {part}": written(form, times)
            for name, times in ((begin, starts), (end, stops))
            for part, form in (("date", day), ("time" + zone, draw.choice([clock, "%H%M"])))
        },
        {
            "Time" + zone: map(
                "{} - {}".format, written(whole, starts), written(whole, stops), strict=True
            )
        },
        {name: [row[n].timestamp() for row in rows] for n, name in enumerate((begin, end))},
    ]
    label, probe = (
        draw.choice(["Region", "class", "Gebiet"]),
        draw.choice(["S/C", "probe id", "MMS"]),
    )
    columns = draw.choice(shapes) | {
        label: [draw.choice([TOKENS[row[2]], row[2]]) for row in rows],
        probe: [draw.choice(["MMS{}", "{}"]).format(row[3]) for row in rows],
    }
    others = {"id": [1, 2, 3], "created": ["2024-05-06 07:08"] * 3, "Comment": ["a, b", "", "end"]}
    columns |= {name: cells for name, cells in others.items() if draw.random() < 0.4}
    names, text = draw.sample(list(columns), len(columns)), io.StringIO()
    table = csv.writer(text, delimiter=draw.choice(",;\t|"))
    table.writerows([["Regions, from start to end"], []] if draw.random() < 0.3 else [])
    table.writerows([names, *zip(*(columns[name] for name in names), strict=True)])
    usual = not hours and begin != "Alpha" and label != "Gebiet" and day != "%m/%d/%Y"
    return text.getvalue(), usual


@pytest.mark.parametrize("seed", range(8))
def test_any_layout_gives_the_same_intervals_or_a_refusal(text_file, seed):
    draw = random.Random(seed)
    for _ in range(50):
        at, rows = datetime(2018, 1, draw.randint(1, 20), tzinfo=UTC), []
        for _ in range(3):
            start = at + timedelta(minutes=draw.randint(0, 900))
            at = start + timedelta(minutes=draw.randint(1, 400))
            rows.append((start, at, draw.randint(0, 3), draw.randint(1, 4)))
        text, usual = random_layout(draw, rows)
        meant = [(p, utc.parse(a.isoformat()), utc.parse(b.isoformat()), c) for a, b, c, p in rows]
        try:
            found = rows_of(text_file(text))
        except LabelerError as error:
            found = str(error)
        assert found == sorted(meant) or (isinstance(found, str) and not usual), text
