import csv
import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import classifier
import labeler
from classifier.models.catalogue import choose
from classifier.simulator import PASS_START, write_pass
from classifier.workflows.crossings import Searcher
from classifier.workflows.proposals import propose_range
from labeler import utc
from labeler.archive.files import scan
from labeler.archive.samples import Samples
from labeler.classes import MSH, SW
from labeler.crossings.events import related
from labeler.crossings.finding import find_crossings
from labeler.crossings.tables import Rows, as_text, list_values
from labeler.exchange.reading import read_labels
from labeler.predictions.predictions import Predictions
from labeler.predictions.proposals import propose
from labeler.project.label_editor import LabelEditor
from labeler.project.project import Project


@pytest.fixture
def listed(run, tmp_path):
    def rows(*sources, status=0):
        ended = run("crossings", *sources, "-o", tmp_path / "out.csv", "--overwrite")
        assert ended[0] == status, ended
        with (tmp_path / "out.csv").open() as stream:
            return list(csv.DictReader(stream))

    return rows


def outline(rows):
    return [(row["time"][:19], row["kind"], row["direction"]) for row in rows]


def test_every_source_gives_the_crossings_of_the_pass(listed, run, predicted_pass, tmp_path):
    folder, truth = predicted_pass
    samples = Samples(truth.epoch)
    true = find_crossings(1, samples, propose(samples, Predictions.on(samples)), truth.codes).found
    rows = listed(folder)
    assert [(r["kind"], int(r["direction"])) for r in rows] == [(c.kind, c.direction) for c in true]
    assert (
        max(abs(utc.parse(r["time"]) - c.time) for r, c in zip(rows, true, strict=True))
        < utc.MINUTE
    )
    assert {(r["source"], r["burst"], r["simulated"]) for r in rows} == {
        ("model", "unknown", "true")
    }
    assert all(5 < float(row["x_gse_re"]) < 20 for row in rows)
    about = (tmp_path / "out.about.txt").read_text()
    assert "A data gap never is" in about
    assert about.count("Z MMS1") == len(samples.stretches[0]) == 2

    run("classify", folder, "-o", tmp_path / "samples.cdf")
    Project.create(tmp_path / "project", [folder]).close()
    assert outline(listed(tmp_path / "samples.cdf")) == outline(rows)
    assert listed(tmp_path / "samples.cdf", folder) == listed(tmp_path / "project") == rows
    with_field = listed(tmp_path / "samples.cdf", *folder.rglob("*_fgm_*.cdf"))
    assert [(r["b_jump"], r["n_jump"]) for r in with_field] == [(r["b_jump"], "") for r in rows]
    edge = rows[1]["time"]
    halves = listed(folder, "--stop", edge[:19]) + listed(folder, "--start", edge[:19])
    assert [row | {"event": ""} for row in halves] == [row | {"event": ""} for row in rows]


def test_empty_samples_in_a_file_of_predictions_are_no_mixed_region(run, predicted_pass, tmp_path):
    run("classify", predicted_pass[0], "-o", path := tmp_path / "samples.csv")
    before = Searcher().sources([path]).mixed
    rows = [line.split(",") for line in path.read_text().splitlines()]
    for row in rows[10:20]:
        row[3:8] = ["UNK", *["0.250000"] * 4]
    path.write_text("\n".join(map(",".join, rows)))
    assert Searcher().sources([path]).mixed == before


def test_a_projects_labels_overrule_the_model(listed, simulated_pass, tmp_path, home):
    with Project.create(tmp_path / "project", [simulated_pass[0]]) as project:
        editor = LabelEditor(project.labels, 1, project.timeline(1).samples)
        editor.paint(slice(None), SW, "Paint")
        editor.paint(slice(10, 11), MSH, "Paint")
    assert [(row["direction"], row["source"]) for row in listed(tmp_path / "project")] == [
        ("1", "labels"),
        ("-1", "labels"),
    ]


def test_refusals_and_damaged_files(listed, run, predicted_pass, tmp_path):
    folder, truth = predicted_pass
    (tmp_path / "kept.mixed.csv").write_text("mine")
    intervals = shutil.copy(truth.labels_path, tmp_path / "intervals.csv")
    for arguments, cause in (
        ([folder, "-o", tmp_path / "kept.csv"], "exists already"),
        ([intervals, "-o", intervals, "--overwrite"], "one of the inputs"),
        ([intervals, "-o", tmp_path / "a.csv"], "no row for each sample"),
        ([folder, "-o", tmp_path / "a.cdf"], "end the name in"),
        ([tmp_path / "missing", "-o", tmp_path / "a.csv"], "no such file"),
        ([folder, "-o", tmp_path / "a.csv", "--start", "2020-01-01"], "nearest file"),
    ):
        status, _, error = run("crossings", *arguments)
        assert status == 1
        assert cause in error
    assert not (tmp_path / "a.csv").exists()
    broken = tmp_path / "mms1_fgm_srvy_l2_20171117_v5.1.0.cdf"
    broken.write_bytes(b"not a CDF")
    assert listed(folder, broken, status=3)
    assert run("crossings", folder, "-o", tmp_path / "a.xml")[0] == 0
    assert "bow_shock" in (tmp_path / "a.xml").read_text()


def test_the_papers_event_gives_every_shock_that_lalti_lists(listed, real_data):
    rows = listed(real_data / "lists" / "predictions_20181114160000.cdf")
    start = utc.parse("2018-11-14 16:00")
    markers = read_labels(real_data / "lists" / "SDB_10-Mar-2022_V1.0.csv").markers
    shocks = [each for each in markers if start <= each.time < start + 2 * utc.HOUR]
    assert len(shocks) == 10 <= len(rows) <= 14
    for shock in shocks:
        times = [utc.parse(r["time"]) for r in rows if int(r["direction"]) == shock.direction]
        assert np.abs(np.array(times) - shock.time).min() < utc.MINUTE


@pytest.fixture
def moved(tmp_path, predicted_pass):
    """The pass with a crossing at the turn of a month. Its predictions move too, unchanged."""
    before = Searcher().data(old := scan([predicted_pass[0]])).found
    shift = utc.parse("2017-12-01") - before[0].time
    write_pass(data := tmp_path / "data", start=PASS_START + shift, products=["dis-dist"])
    _, model, part = choose().cached(old.ion_slots)[0]
    for file in scan([data]).files:
        replace(part, epoch=part.epoch + shift).save(file, model)
    return data


def test_a_crossing_at_the_turn_of_a_month_is_found_once(moved):
    archive, turn = scan([moved]), utc.parse("2017-12-01")
    whole = propose_range(None, archive, 1, (turn - utc.DAY, turn + utc.DAY), choose()).crossings()
    assert abs(whole.found[0].time - turn) < 10 * utc.SECOND
    after = Searcher().data(archive)
    assert as_text(list_values(after, Rows.CROSSINGS)) == as_text(
        list_values(related(whole), Rows.CROSSINGS)
    )
    assert len(after.searched) == 2


def test_a_folder_of_months_gives_the_crossings_of_its_data(listed, run, moved, tmp_path):
    data, months = moved, tmp_path / "months"
    run("classify", data, "-o", months)
    november, december = sorted(months.iterdir())
    rows = listed(data)
    assert listed(months, data) == rows
    rows = listed(months)
    assert outline(rows) == outline(listed(data))
    assert (tmp_path / "out.about.txt").read_text().count("Z MMS1") == 2
    assert listed(months, "--start", "2017-12-01 00:01") == rows[1:]
    assert f"{months} has no" in run("crossings", months, "--probe", 2, "-o", tmp_path / "a.csv")[2]

    november.write_bytes(november.read_bytes()[:9000])
    for sources in ([months], [november, december]):
        assert listed(*sources, status=3)[1 - len(rows) :] == rows[1:]
    shutil.copy(november, data)
    assert outline(listed(data)) == outline(rows)


@pytest.mark.parametrize("suffix", ["csv", "txt", "xml", "json"])
def test_each_format_holds_the_columns_of_python(run, predicted_pass, tmp_path, suffix):
    project = labeler.new_project(tmp_path / "project", predicted_pass[0])
    first = classifier.find_crossings(project).index[0]
    span = (first - pd.Timedelta(minutes=minutes) for minutes in (6, 5))
    classifier.mark_transient(project, *span, "slams")
    for rows in ({}, {"events": True}, {"transients": True}):
        table, out = classifier.find_crossings(project, **rows), tmp_path / f"{[*rows]}.{suffix}"
        assert run("crossings", project, "-o", out, *(f"--{name}" for name in rows))[0] == 0
        text, read = out.read_text(), read_labels(out)
        edges = {"earliest", "latest", "start", "stop"}
        named = [name for name in table.dropna(axis=1, how="all") if "tt2000" not in name]
        assert [name for name in named if name not in text and name not in edges] == []
        if not rows:
            assert len(read.markers) == len(table)
            assert f"{table['theta_bn_deg'].iloc[0]:.3f}".rstrip("0") in text
            assert 0 < table["theta_bn_deg"].iloc[0] < 90
            assert table["burst_start"].isna().all()
    assert "slams" in text
    assert run("crossings", project, "-o", tmp_path / "a.csv", "--events", "--transients")[0] == 1
    assert run("crossings", project, "-o", tmp_path / "a.csv", "--shortest-visit", "nan")[0] == 1


def test_python_gives_one_verdict_to_an_event_and_unmarks_a_transient(predicted_pass, tmp_path):
    project = labeler.new_project(tmp_path / "project", predicted_pass[0])
    before = classifier.find_crossings(project)
    events = classifier.find_crossings(project, events=True)
    assert events["count"].sum() == len(before)
    classifier.give_verdict(project, events[-1:], "confirmed")
    confirmed = classifier.find_crossings(project)["verdict"] == "confirmed"
    assert confirmed.equals(before["event"] == events["event"].iloc[-1])

    classifier.mark_transient(project, before["earliest"].iloc[0], before["latest"].iloc[1])
    assert classifier.find_crossings(project).index.equals(before.index[2:])
    marked = classifier.find_crossings(project, transients=True).query("verdict == 'confirmed'")
    classifier.give_verdict(project, marked, "rejected")
    assert classifier.find_crossings(project).index.equals(before.index)
    with pytest.raises(labeler.LabelerError, match="up to 10 minutes"):
        classifier.mark_transient(project, before.index[0], before.index[-1])
