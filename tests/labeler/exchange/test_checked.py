"""Whether a person looked at a label, and its model, go out to files and come back."""

import json

import cdflib
import numpy as np
import pandas as pd
import pytest

import classifier
import labeler
from labeler.classes import MSH, UNLABELLED
from labeler.errors import LabelerError
from labeler.exchange.formats import istp
from labeler.exchange.reading import read_labels
from labeler.labels.intervals import Origin, Provenance, covering
from labeler.project.project import Project

HASH = "0123456789ab"
MODEL = f"compact ({HASH})"
KINDS = [
    Provenance.painted(),
    Provenance(Origin.ACCEPTED, MODEL, model=HASH),
    Provenance(Origin.ACCEPTED, MODEL, checked=True, model=HASH),
    Provenance(Origin.IMPORTED, "a.csv"),
    Provenance(Origin.IMPORTED, "b.csv", checked=True),
]


def provenance_of(path):
    contents = read_labels(path)
    return [contents.provenance[number] for number in contents.intervals[1]["provenance_id"]]


@pytest.fixture
def mixed(predicted_pass, timeline, tmp_path):
    """A project whose first fifty samples are ten of each of `KINDS`."""
    folder = labeler.new_project(tmp_path / "mixed", predicted_pass[0])
    rows = covering(timeline.samples, slice(0, 50), MSH, provenance_id=np.arange(50) // 10)
    with Project(folder, edit=True) as project:
        project.labels.write({1: rows}, KINDS, "Label")
    return folder


@pytest.mark.parametrize(
    ("suffix", "format"),
    [("cdf", "dataset"), *((each, None) for each in ("cdf", "csv", "txt", "xml", "json"))],
)
def test_an_import_keeps_it_and_an_export_can_choose_by_it(mixed, tmp_path, suffix, format):
    [whole] = classifier.export(mixed, tmp_path / f"all.{suffix}", format=format)
    labeler.import_labels(other := labeler.new_project(tmp_path / "other", []), whole)
    assert provenance_of(other) == KINDS
    [part] = classifier.export(mixed, tmp_path / f"part.{suffix}", format=format, labels="checked")
    assert provenance_of(part) == KINDS[::2]


def test_the_cdf_has_a_flag_for_each_sample(run, mixed, tmp_path):
    run("export", mixed, "-o", tmp_path / "a.cdf", "--labels", "checked,imported")
    cdf = cdflib.CDF(tmp_path / "a.cdf")
    assert cdf["checked"][:60:10].tolist() == [1, 0, 1, 0, 1, 0]
    assert cdf["label"][:60:10].tolist() == [MSH, UNLABELLED, MSH, MSH, MSH, UNLABELLED]


def test_tables_keep_it(mixed, tmp_path):
    table = labeler.read_labels(mixed)
    assert table["checked"].tolist() == [True, False, True, False, True]
    labeler.write_labels(other := labeler.new_project(tmp_path / "other", []), table)
    assert provenance_of(other) == KINDS
    typed = table[["start", "stop", "label", "probe"]].assign(checked=pd.Series([1, 0, None, 1, 0]))
    labeler.write_labels(path := tmp_path / "typed.csv", typed)
    assert [each.checked for each in provenance_of(path)] == [True, False, False, True, False]


@pytest.mark.parametrize(
    ("columns", "cells", "checked", "model"),
    [
        ("", "", False, ""),
        (",origin", ",painted", True, ""),
        (",origin,checked", ",painted,no", False, ""),
        (",origin,source", f",accepted,{MODEL}", False, HASH),
        (",origin,source", f',accepted,"{MODEL}, confirmed"', True, HASH),
        (",Checked", ",TRUE", True, ""),
    ],
)
def test_typed_and_older_lists(text_file, columns, cells, checked, model):
    text = f"start,stop,label,probe{columns}\n2019-01-05 16:00,2019-01-05 17:00,SW,1{cells}"
    [found] = provenance_of(text_file(text))
    assert (found.checked, found.model) == (checked, model)


def test_an_unclear_cell_is_refused(text_file):
    path = text_file("start,stop,label,checked\n2019-01-05 16:00,2019-01-05 17:00,SW,maybe")
    with pytest.raises(LabelerError, match="line 2: 'checked' is 'maybe'; write true or false"):
        read_labels(path)


def test_a_cdf_from_before_the_flag(mixed, tmp_path, monkeypatch):
    made = [("painted", ""), ("accepted", MODEL), ("accepted", f"{MODEL}, confirmed")]
    older = [{"origin": o, "source": s, "author": "Ann", "made_at": ""} for o, s in made]
    usual, entry = istp.global_attributes, {"Label_provenance": [json.dumps(older)]}
    monkeypatch.setattr(istp, "global_attributes", lambda *given: usual(*given) | entry)
    [path] = classifier.export(mixed, tmp_path / "older.cdf")
    found = [(each.source, each.checked, each.model) for each in provenance_of(path)[:3]]
    assert found == [(each.source, each.checked, each.model) for each in KINDS[:3]]
