"""What `export` writes, as other programs read it."""

import csv
import json
import os
import re
import shutil
import subprocess
import sys
from dataclasses import replace

import cdflib
import numpy as np
import pycdfpp
import pytest
from astropy.table import Table

from classifier.models.catalogue import choose
from classifier.prediction.joining import cached_predictions
from classifier.workflows.exporting import Export, export
from labeler import utc
from labeler.classes import DEFAULT_CLASSES, MSP, SW, UNK, UNLABELLED
from labeler.errors import LabelerError
from labeler.exchange.formats import dataset
from labeler.exchange.reading import read_labels
from labeler.exchange.stored import contents_of
from labeler.labels.intervals import intervals
from labeler.project import class_table
from labeler.project.label_editor import LabelEditor
from labeler.project.notes import Note
from labeler.project.project import Project


@pytest.fixture
def edited(labelled, timeline):
    """With a painted own class, a hole and a note: the folder, and each sample's code."""
    with Project(labelled[0], edit=True) as project:
        lobe = class_table.add(project, "Lobe", MSP)
        editor = LabelEditor(project.labels, 1, timeline.samples)
        editor.paint(slice(10, 20), lobe.code, "Paint")
        editor.paint(slice(20, 30), UNLABELLED, "Erase")
        note = Note(1, *timeline.samples.span(slice(10, 20)), 'é, "x" <&>', "Zoë")
        project.notes.add([note])
        return labelled[0], editor.codes


def test_the_label_cdf_while_the_project_is_being_edited(run, edited, timeline, tmp_path):
    out = tmp_path / "läbel file.cdf"
    with Project(edited[0], edit=True) as project:
        assert run("export", edited[0], "-o", out)[0] == 0
        stored = contents_of(project)
    cdf = pycdfpp.load(out.read_bytes())
    np.testing.assert_array_equal(cdf["Epoch"].values["nseconds"], timeline.samples.epoch)
    np.testing.assert_array_equal(cdf["label"].values, edited[1])
    predicted = cached_predictions(
        timeline.archive, 1, timeline.samples, choose(), DEFAULT_CLASSES, True
    )
    np.testing.assert_array_equal(cdf["probability"].values, predicted.regions)
    assert f"CDF>{timeline.dist_files[0].path.stem}" in list(cdf.attributes["Parents"])
    back = read_labels(out)
    assert back.notes == stored.notes
    assert back.classes[-1] == replace(stored.classes[-1], key="")
    for ours, theirs in zip(stored.intervals[1].tolist(), back.intervals[1].tolist(), strict=True):
        assert (ours[2], stored.provenance[ours[3]]) == (theirs[2], back.provenance[theirs[3]])
    assert "Nothing in" in run("import", edited[0], out)[1]


@pytest.mark.parametrize("keep_gaps", [False, True])
def test_the_window_exports_only_what_lies_on_the_data_that_it_shows(edited, tmp_path, keep_gaps):
    hidden, wanted = utc.parse("2019-01-05"), {"keep_gaps": keep_gaps, "overwrite": True}
    with Project(edited[0]) as project:
        export(project, Export(out := tmp_path / "a.csv", **wanted))
    before = read_labels(out)
    with Project(edited[0], edit=True) as project:
        for probe in (1, 2):
            rows = intervals(np.array([hidden]), np.array([hidden + utc.HOUR]), SW)
            project.labels.paint(probe, rows, "Paint")
            project.notes.add([Note(probe, hidden, hidden + 1, "hidden")])
        shown = project.roots
        project.set_roots([tmp_path / "elsewhere", *shown])
        project.set_roots(shown, remember_others=True)
    for shown_only, more in ((False, 2), (True, 0)):
        with Project(edited[0], shown_only=shown_only) as project:
            export(project, Export(out, **wanted))
        after = read_labels(out)
        assert after.interval_count == before.interval_count + more
        assert len(after.notes) == len(before.notes) + more


def test_a_range_and_a_choice_of_labels(run, edited, timeline, tmp_path):
    start, stop = (utc.iso(edge, 9) for edge in timeline.samples.span(slice(15, 40)))
    for name in ("a.cdf", "a.csv"):
        choice = "--labels", "painted", "--start", start, "--stop", stop
        run("export", edited[0], "-o", tmp_path / name, *choice)
        [row] = read_labels(tmp_path / name).intervals[1].tolist()
        assert row[:2] == timeline.samples.span(slice(15, 20))


def test_lists_leave_out_gaps_but_keep_labels_that_await_data(
    run, labelled, timeline, text_file, tmp_path
):
    starts, stops = timeline.samples.stretches
    spans = (starts[0] - 7, stops[-1] + 7), (stops[-1] + utc.DAY, stops[-1] + 2 * utc.DAY)
    rows = "".join(f"{utc.iso(a, 9)},{utc.iso(b, 9)},SW\n" for a, b in spans)
    run("new", folder := tmp_path / "fresh", "--data", labelled[1].labels_path.parent)
    run("import", folder, text_file("start,stop,label\n" + rows))
    assert "in gaps" in run("export", folder, "-o", tmp_path / "masked.csv")[1]
    run("export", folder, "-o", tmp_path / "whole.csv", "--keep-gaps")
    masked, whole = (
        read_labels(tmp_path / n).intervals[1].tolist() for n in ("masked.csv", "whole.csv")
    )
    assert [row[:2] for row in masked] == [
        (spans[0][0], stops[0]),
        (starts[1], spans[0][1]),
        spans[1],
    ]
    assert tuple(row[:2] for row in whole) == spans


def test_the_papers_file_as_its_readers_take_it(run, edited, timeline, tmp_path):
    assert run("export", edited[0], "-o", tmp_path / "paper", "--format", "paper")[0] == 0
    [path] = (tmp_path / "paper").iterdir()
    month = utc.iso(timeline.samples.epoch[0])[:7].replace("-", "")
    assert path.name == f"labels_fpi_fast_dis_dist_{month}.cdf"
    cdf, stamps = cdflib.CDF(path), [file.path.stem.split("_")[5] for file in timeline.dist_files]
    names = cdf.cdf_info().zVariables
    parts = "label", "probability", "epoch"
    assert names == [f"{part}_mms1_fpi_fast_dis_dist_{stamp}" for stamp in stamps for part in parts]
    assert [cdf.varinq(name).Data_Type for name in names[:3]] == [1, 21, 33]
    labels, chances, epoch = (
        np.concatenate([cdf.varget(n) for n in names[i::3]]) for i in range(3)
    )
    expected = np.minimum(edited[1], MSP)
    np.testing.assert_array_equal(labels, np.maximum(expected, UNK))
    np.testing.assert_array_equal(epoch, timeline.samples.epoch)
    np.testing.assert_array_equal(chances[labels >= 0].argmax(axis=1), labels[labels >= 0])
    np.testing.assert_array_equal(read_labels(path).samples[1].codes, expected)


def test_the_papers_file_counts_the_burst_samples_that_it_leaves_out(
    run, real_data, text_file, tmp_path
):
    run("new", folder := tmp_path / "project", "--data", real_data / "archive" / "mms1")
    rows = "2017-07-15 00:10,2017-07-15 00:10:45,MSP\n2020-11-19 23:35,2020-11-19 23:35:09,SW\n"
    run("import", folder, text_file(rows))
    out = run("export", folder, "-o", tmp_path / "paper", "--format", "paper")[1]
    assert ("Wrote 10 labelled" in out, "Left out: 2 samples" in out) == (True, True)


def test_the_papers_own_layout(tmp_path):
    def written(name, labels):
        cdf = cdflib.cdfwrite.CDF(tmp_path / name)
        for stamp, hour in (("20171101020000", 2), ("20171101000000", 0)):
            epoch = utc.parse("2017-11-01") + hour * utc.HOUR + np.arange(2) * 4_500_000_000
            chances = np.eye(5, 4, dtype="f4")[np.array(labels) % 4]
            for part, kind, values in (
                ("label", 1, labels),
                ("probability", 21, chances),
                ("epoch", 33, epoch),
            ):
                spec = {"Variable": f"{part}_mms2_fpi_fast_dis_dist_{stamp}", "Data_Type": kind}
                spec |= {
                    "Num_Elements": 1,
                    "Rec_Vary": True,
                    "Dim_Sizes": list(np.shape(values)[1:]),
                }
                cdf.write_var(spec, {}, np.array(values))
        cdf.close()
        return tmp_path / name

    contents = read_labels(written("human.cdf", [0, -1]))
    assert contents.intervals[2]["code"].tolist() == [SW, UNK, SW, UNK]
    assert (contents.samples[2].probability, contents.simulated) == (None, False)
    with pytest.raises(LabelerError, match="older scheme"):
        read_labels(written("old.cdf", [0, 4]))


def test_a_dataset_in_parts(run, edited, timeline, tmp_path, monkeypatch):
    monkeypatch.setattr(dataset, "SAMPLES_PER_FILE", 300)
    command = "export", edited[0], "-o", tmp_path / "set.cdf", "--format", "dataset"
    assert run(*command)[0] == 0
    parts = [pycdfpp.load(str(path)) for path in sorted(tmp_path.glob("set*.cdf"))]
    assert len(parts) == 3
    chosen = np.flatnonzero(edited[1] != UNLABELLED)
    joined = {
        n: np.concatenate([part[n].values for part in parts])
        for n in ("label", "dist", "split", "energy")
    }
    np.testing.assert_array_equal(joined["label"], edited[1][chosen])
    source = pycdfpp.load(str(timeline.dist_files[0].path))["mms1_dis_dist_fast"].values
    assert np.array_equal(joined["dist"][[0, 25]], source[chosen[[0, 25]]].transpose(0, 3, 2, 1))
    np.testing.assert_array_equal(joined["energy"], timeline.spectra(chosen).energy_ev)
    assert not joined["split"].any(), "one day is never split"
    assert {"bz_gse", "x_gse_re"} <= {name for name, _ in parts[0].items()}
    np.testing.assert_array_equal(
        parts[0]["density"].values[:9].ravel(), timeline.moments[chosen[:9], 0]
    )
    assert "exists already" in run(*command, "--balanced")[2]
    assert run(*command, "--balanced", "--overwrite")[0] == 0
    [path] = tmp_path.glob("set*.cdf")
    counts = np.bincount(read_labels(path).samples[1].codes)[:4]
    assert counts.max() < 1.5 * counts.min()


def test_a_dataset_leaves_out_what_a_damaged_file_has_lost(run, labelled, tmp_path):
    data = shutil.copytree(labelled[1].labels_path.parent, tmp_path / "data")
    [damaged] = data.rglob("*dis-dist*.cdf")
    with damaged.open("rb+") as stream:
        stream.seek(damaged.stat().st_size // 2)
        stream.write(bytes(range(256)) * 4)
    run("new", folder := tmp_path / "p", "--data", data)
    run("import", folder, labelled[1].labels_path)
    status, _, error = run("export", folder, "-o", tmp_path / "set.cdf", "--format", "dataset")
    assert (status, damaged.name in error) == (3, True)
    cdf = pycdfpp.load(str(tmp_path / "set.cdf"))
    assert 100 < len(cdf["dist"]) == len(cdf["label"]) < len(labelled[1].epoch)
    assert cdf["dist"].values.min() >= 0


def test_nothing_is_replaced_unasked_and_inputs_never(run, predicted_pass, tmp_path):
    [moments, *_] = predicted_pass[0].rglob("*dis-moms*.cdf")
    data = shutil.copy(moments, tmp_path / moments.name)
    run("new", folder := tmp_path / "p", "--data", data)
    (link := tmp_path / "link.csv").symlink_to(folder / "project.sqlite")
    (earlier := tmp_path / "earlier.csv").write_text("mine")
    for target in (data, folder / "project.sqlite", link, earlier):
        before, asked = target.read_bytes(), ["--overwrite"] * (target != earlier)
        assert run("export", folder, "-o", target, "--format", "csv", *asked)[0] == 1
        assert target.read_bytes() == before


def test_crossings_in_every_list_format(run, labelled, tmp_path):
    found = []
    for suffix in ("csv", "txt", "xml", "json"):
        out = tmp_path / f"c.{suffix}"
        assert run("export", labelled[0], "-o", out, "--crossings")[0] == 0
        contents = read_labels(out)
        assert contents.simulated
        found.append([(m.probe, m.time // 10**6, m.kind, m.direction) for m in contents.markers])
    assert [row[2:] for row in found[0][:2]] == [("bow_shock", 1), ("bow_shock", -1)]
    assert found[1:] == found[:-1]
    assert "reference track 'c'" in run("import", labelled[0], out)[1]
    chosen = run("export", labelled[0], "-o", tmp_path / "d.csv", "--crossings", "--labels=painted")
    assert "leave out --labels" in chosen[2]


@pytest.mark.parametrize("options", [[], ["--crossings"]])
def test_astropy_finds_the_same_in_amda_text_as_in_the_votable(run, edited, tmp_path, options):
    text, xml = tmp_path / "a.txt", tmp_path / "a.xml"
    for out in (text, xml):
        assert run("export", edited[0], "-o", out, *options)[0] == 0
    how = {"format": "ascii.no_header", "converters": {"*": str}, "fast_reader": False}
    ours, theirs = Table.read(text, guess=False, encoding="utf-8", **how), Table.read(xml)
    declared = re.findall(r"Parameter \d+: id:\w+; name:(\w+);", "".join(ours.meta["comments"]))
    assert declared == theirs.colnames[2:]
    assert len(ours) > 3
    for texts, column in zip(ours.filled("").itercols(), theirs.itercols(), strict=True):
        if column.dtype.kind == "f":
            np.testing.assert_array_equal(texts.astype(float), np.ma.filled(column, np.nan))
        else:
            assert list(texts) == list(column)


OTHER_READERS = """
import json, socket, sys

def no_network(*_): raise SystemExit("a reader tried to use the network")
socket.socket.connect = socket.getaddrinfo = no_network

import spacepy.pycdf.istp, tscat
from astralint.base import get_suite, load_file
from tscat.import_export import *

def failed(result):
    if hasattr(result, "results"):
        return [each for part in result.results for each in failed(part)]
    return [] if result.valid or result.severity.name == "INFO" else [result.message]

found = {}
tscat.base._backend = tscat.orm_sqlalchemy.Backend(testing=True)
for name in sys.argv[1:]:
    if name.endswith(".cdf"):
        with spacepy.pycdf.CDF(name) as cdf:
            found[name] = spacepy.pycdf.istp.FileChecks.all(cdf)
        found[name] += failed(get_suite("ISTP").run(load_file(name)))
        continue
    [catalogue] = (import_json_file if name.endswith(".json") else import_votable_file)(name)
    events = tscat.get_events(catalogue)[0]
    found[name] = sorted([e.start.isoformat(), e.stop.isoformat(), vars(e)] for e in events)
    if name.endswith(".json"):
        import_json_file(name)
        open("again-" + name, "w").write(export_json(catalogue))
    if name == "i.json":  # tscat writes no VOTable of events that lack a value, as crossings may.
        open("again-" + name + ".xml", "w", encoding="utf-8").write(export_votable_str(catalogue))
print(json.dumps(found, default=str))
"""


def test_spacepy_astralint_and_tscat(run, edited, timeline, tmp_path):
    day = utc.iso(timeline.samples.epoch[0])[:10].replace("-", "")
    outputs = {
        f"mms1_regions_l3_{day}_v01.cdf": [],
        f"mms1_dataset_l3_{day}_v01.cdf": ["--format", "dataset", "--balanced"],
        **{f"i.{suffix}": [] for suffix in ("json", "xml")},
        **{f"c.{suffix}": ["--crossings"] for suffix in ("json", "xml")},
    }
    for name, options in (outputs | {"i.csv": []}).items():
        assert run("export", edited[0], "-o", tmp_path / name, *options)[0] == 0
    done = subprocess.run(
        [sys.executable, "-c", OTHER_READERS, *outputs],
        cwd=tmp_path,
        env=os.environ | {"SPACEPY": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    labels, training, *catalogues = json.loads(done.stdout.splitlines()[-1]).values()
    # A file has no DOI or SPASE name until an archive gives it one.
    assert [text.partition(": ")[2] for text in labels] == ["DOI, spase_DatasetResourceID"]
    assert [text for text in training if "UNITS of spectrum" not in text] == labels
    rows = list(csv.DictReader((tmp_path / "i.csv").read_text("utf-8").splitlines()))
    for events in catalogues[:2]:
        assert [(start[:19], stop[:19], more["label"]) for start, stop, more in events] == [
            (row["start"][:19], row["stop"][:19], row["label"]) for row in rows
        ]
        assert events[1][2]["note"].startswith("é, ")
    for events in catalogues[2:]:
        assert [more["direction"] for _, _, more in events[:3]] == ["1", "-1", "1"]
    ours = read_labels(tmp_path / "i.csv")
    for name in ("again-i.json", "again-i.json.xml"):
        theirs = read_labels(tmp_path / name)
        assert (
            theirs.intervals[1][["start", "stop", "code"]].tolist()
            == ours.intervals[1][["start", "stop", "code"]].tolist()
        )
        assert (theirs.notes, theirs.simulated) == (ours.notes, True)
