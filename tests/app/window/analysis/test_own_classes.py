"""Plasma sheet and lobe on the real tail pass, from the dialog to the exports and back.

The intervals are model-labelled, from the spectrogram and the field.
"""

import csv

import cdflib
import numpy as np
from PyQt6.QtTest import QTest

from app.window.models.predicting import Predicting
from labeler import utc
from labeler.classes import MSP
from labeler.project.project import Project

PS, LOBE = 4, 5
TAUGHT = {
    PS: ("00:00 00:15", "00:42:30 00:45:30", "01:31 03:00"),
    LOBE: ("00:38:50 00:41:30", "00:47 01:00", "01:01:30 01:05", "01:06:40 01:09:30"),
}
LATER = {PS: ("03:10 04:50", "05:13 05:24"), LOBE: ("05:09:30 05:11:45", "05:37:30 05:41:45")}


def spans(texts):
    return [tuple(utc.parse(f"2021-08-15 {time}") for time in text.split()) for text in texts]


def add_classes(person):
    person.press("Ctrl+9")
    editor = person.window.views["Classes…"]
    person.qtbot.waitUntil(editor.name.hasFocus)
    for name in ("Plasma sheet", "Lobe", "lobe"):
        QTest.keyClicks(editor.name, name + "\r")
    assert "already stands for LOBE" in editor.error_label.text()
    QTest.keyClicks(editor.names["LOBE"], "s <b>&\r")
    editor.close()
    person.window.activateWindow()
    person.qtbot.waitUntil(person.window.plots.hasFocus)
    person.wait()


def test_own_classes_go_all_the_way(open_window, real_data, run, tmp_path):
    other_day = next((real_data / "archive").rglob("*dis-moms_20170715*"))
    roots = [real_data / "passes" / "2021-08-14", other_day]
    Project.create(folder := tmp_path / "tail", roots).close()
    person = open_window(folder)
    add_classes(person)
    session = person.session
    assert [(c.token, c.name, c.key, c.parent) for c in session.classes[5:]] == [
        ("PS", "Plasma sheet", "6", MSP),
        ("LOBE", "Lobes <b>&", "7", MSP),
    ]
    assert [each.token for _, each in session.predicted.known] == ["SW", "IF", "MSH", "MSP"]
    unseen_day = utc.parse("2017-07-15 00:00"), utc.parse("2017-07-15 00:25")
    for key, painted in (("6", [*spans(TAUGHT[PS]), unseen_day]), ("7", spans(TAUGHT[LOBE]))):
        for span in painted:
            session.viewport.select(span)
            person.press(key)
    labels, centres, classes = session.editor.codes.copy(), session.samples.centre, session.classes
    assert set(labels.tolist()) == {-128, PS, LOBE}
    person.window.close()

    model = tmp_path / "night.keras"
    assert run("train", folder, "-o", model, "--start", "2021-01-01", "--epochs", 8)[0] == 0
    assert run("classify", folder, "--model", "night", "-o", tmp_path / "p.csv")[0] == 0
    with (tmp_path / "p.csv").open() as rows:
        assert {(row["label"], row["class"]) for row in csv.DictReader(rows)} >= {("MSP", "LOBE")}
    status, scores, _ = run("evaluate", folder, "--model", "night")
    table = {line.split()[0]: line.split()[1:] for line in scores.splitlines() if line}
    assert (status, table["label"][-4:-2]) == (0, ["PS", "LOBE"])
    assert int(table["PS"][4]) > 120

    person = open_window(folder)
    person.window.findChild(Predicting).switch("night")
    person.wait()
    assert [each.token for _, each in person.session.predicted.known][4:] == ["PS", "LOBE"]
    review = person.window.review.state
    for code, texts in LATER.items():
        later = [
            review.proposals.codes[person.session.samples.within(*span)] for span in spans(texts)
        ]
        assert (np.concatenate(later) == code).mean() > 0.9
    assert person.window.crossings.state.search.crossings == []
    person.window.close()

    for name in ("labels.cdf", "labels.csv"):
        assert run("export", folder, "-o", tmp_path / name)[0] == 0
        Project.create(copy := tmp_path / f"from {name}", roots).close()
        assert run("import", copy, tmp_path / name)[0] == 0
        with Project(copy) as imported:
            assert [(c.token, c.parent) for c in imported.classes] == [
                (c.token, c.parent) for c in classes
            ]
            assert np.array_equal(imported.labels.at(1, centres)[0], labels)
    assert run("export", folder, "--format", "paper", "-o", tmp_path / "paper")[0] == 0
    month = cdflib.CDF(next((tmp_path / "paper").glob("*202108*")))
    codes = [month.varget(name) for name in month.cdf_info().zVariables if name.startswith("label")]
    assert set(np.concatenate(codes).tolist()) == {-1, MSP}
