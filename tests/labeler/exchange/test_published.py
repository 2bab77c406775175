"""Other groups' lists."""

import cdflib
import numpy as np
import pytest

from labeler import utc
from labeler.classes import IF, MSH, MSP, SW, UNK, UNLABELLED
from labeler.errors import LabelerError
from labeler.exchange.formats.published import region_named
from labeler.exchange.formats.rows import FROM_TEXT, Reading
from labeler.exchange.reading import read_labels


def shown(rows):
    return [
        (utc.iso(start)[11:], utc.iso(stop)[11:], code) for start, stop, code, _ in rows.tolist()
    ]


def test_irfu_rows_last_until_the_next(text_file):
    rows = zip((1, 2, 3, 4, 5, 6), (2, 2, 0, 1, 2, 1), strict=True)
    text = "% UTC time   Region Flag [0 - other, 1 - SW, 2 - MSH], TAB Separated\n" + "".join(
        f"2017-10-03T0{hour}:00:00.000000000Z\t{flag}\n" for hour, flag in rows
    )
    assert shown(read_labels(text_file(text, "mms2.txt")).intervals[2]) == [
        ("01:00:00", "03:00:00", MSH),
        ("04:00:00", "05:00:00", SW),
        ("05:00:00", "06:00:00", MSH),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "start_time,stop_time,fom,sourceid,discussion,createtime\n"
        '2019-10-17 16:00:00,2019-10-17 16:10:00,90.0,ann(EVA),"Sheath, jets",2019-10-18 01:00:00\n'
        "2019-10-17 16:05:00,2019-10-17 16:15:00,150.0,ann(EVA),Full MP,2019-10-18 01:00:00\n"
        "2019-10-17 17:00:00,2019-10-17 17:01:00,20.0,ann(EVA),waves,2019-10-18 01:00:00\n",
        "2019-10-17 16:00:00,2019-10-17 16:10:00,90.0,Sheath, jets\n"
        "2019-10-17 16:05:00,2019-10-17 16:15:00,150.0,Full MP\n"
        "2019-10-17 17:00:00,2019-10-17 17:01:00,20.0,waves\n",
        "DATASEGMENTID,TAISTARTTIME (TAI seconds since 1958-01-01),TAIENDTIME,FOM,DISCUSSION\n"
        "1,1950019237,1950019827,90.0,Sheath, jets\n"
        "2,1950019537,1950020127,150.0,Full MP\n"
        "3,1950022837,1950022887,20.0,waves\n",
    ],
    ids=["pymms", "ground loop", "data centre"],
)
def test_sitl_selections(text_file, text):
    with pytest.raises(LabelerError, match="no column gives the class"):
        read_labels(text_file(text))
    track = read_labels(text_file(text), how=Reading(reference=True))
    assert (track.interval_count, len(track.notes)) == (0, 3)
    assert track.notes[0].text.startswith("Sheath, jets\n")
    assert "90.0" in track.notes[0].text
    contents = read_labels(text_file(text), how=Reading(label=FROM_TEXT))
    rows = contents.of_probe(1)
    assert shown(rows) == [("16:00:00", "16:05:00", MSH), ("16:05:00", "16:15:00", UNK)]
    assert rows["start"][0] == utc.parse("2019-10-17 16:00")
    assert [note.text for note in contents.notes][::2] == ["Sheath, jets", "waves"]


def test_a_burst_segment_with_equal_times_lasts_ten_seconds(text_file):
    path = text_file("TAISTARTTIME,TAIENDTIME,FINISHTIME\n1950019237,1950019237,2019-10-20 01:00")
    [band] = read_labels(path, how=Reading(reference=True)).notes
    assert (utc.iso(band.start), band.stop - band.start) == ("2019-10-17T16:00:00", 10 * utc.SECOND)


def test_regions_in_free_text():
    texts = {
        "Quasi-parallel bow shock": UNK,
        "solar wind foreshock waves": IF,
        "Plasma sheet flow": MSP,
        "sheath to solar wind": UNK,
        "temperature switch": UNLABELLED,
    }
    assert {text: region_named(text) for text in texts} == texts


def test_toy_edens(text_file):
    spans = "start,stop,probe\n2018-01-01 00:00:00,2018-01-01 00:19:59,mms3\n"
    contents = read_labels(text_file(spans, "ion_foreshock_region_list.csv"))
    assert shown(contents.intervals[3]) == [("00:00:00", "00:20:00", IF)]
    minutes = ",Epoch,probe,ratio,named_label,modified_named_label\n" + "".join(
        f"0,2018-01-01 00:0{minute}:00+00:00,mms{probe},0.1,x,{label}\n"
        for minute, label in enumerate(["solar wind", "solar wind", "", "magnetosheath"])
        for probe in (1, 2)
    )
    contents = read_labels(text_file(minutes))
    assert contents.probes == [1, 2]
    assert shown(contents.intervals[2]) == [
        ("00:00:00", "00:02:00", SW),
        ("00:03:00", "00:04:00", MSH),
    ]


def test_the_real_lists(real_data):
    lists = real_data / "lists"
    shocks = read_labels(lists / "SDB_10-Mar-2022_V1.0.csv").markers
    assert len(shocks) == 2797
    assert (utc.iso(shocks[0].time, 5), shocks[0].direction) == ("2015-10-07T11:19:10.71825", -1)
    assert (shocks[0].kind, "Bx_us" in shocks[0].details) == ("bow_shock", False)
    assert {"thBn: 71.609", "MA: 6.7883"} <= set(shocks[0].details.split("\n"))
    selections = read_labels(lists / "sitl_selections.csv", how=Reading(reference=True))
    assert selections.notes[0].text == "SW thin CS with possible jet\nfom: 140.0"
    regions = read_labels(lists / "mms1_edp_sdp_regions_20241202_v0.0.0.txt").intervals[1]
    assert shown(regions[:1]) == [("02:49:20", "02:56:35", MSH)]
    source = cdflib.CDF(lists / "predictions_20181114160000.cdf")
    [(probe, samples)] = read_labels(source.file).samples.items()
    assert probe == 1
    for name, values in zip(("epoch", "label", "probability"), vars(samples).values(), strict=True):
        np.testing.assert_array_equal(values, source.varget(name))
