"""Every kind of CDF that we write, as other libraries read it."""

from pathlib import Path

import cdflib
import numpy as np
import pycdfpp
import pytest
from cdflib.xarray import cdf_to_xarray

import labeler
from labeler.archive.cdf import CdfFile
from labeler.classes import MSH, SW, UNK, UNLABELLED
from labeler.exchange.reading import read_labels
from labeler.project.label_editor import LabelEditor
from labeler.project.project import Project


@pytest.fixture
def partly_labelled(labelled, timeline):
    with Project(labelled[0], edit=True) as project:
        editor = LabelEditor(project.labels, 1, timeline.samples)
        editor.paint(slice(20, 700), UNLABELLED, "Erase")
        return labelled[0], editor.codes


def check_readers(path):
    """pyspedas loads only variables of VAR_TYPE data, and sets the fill of CDF_INT types to 0."""
    cdf, xarray, other = cdflib.CDF(path), cdf_to_xarray(str(path)), pycdfpp.load(str(path))
    with CdfFile(path) as ours:
        data = [name for name in ours.names if cdf.varattsget(name)["VAR_TYPE"] == "data"]
        assert data
        for name in data:
            values, attributes = ours.read(name), cdf.varattsget(name)
            assert len(values) == ours.records(attributes["DEPEND_0"])
            assert np.array_equal(other[name].values, values)
            assert np.array_equal(xarray[name].values, values)
            if cdf.varinq(name).Data_Type_Description.startswith("CDF_INT"):
                assert attributes.get("FILLVAL") not in values, name


@pytest.mark.parametrize("kind", ["istp", "dataset", "paper"])
def test_exports(run, partly_labelled, tmp_path, kind):
    assert run("export", partly_labelled[0], "--format", kind, "-o", tmp_path / "a.cdf")[0] == 0
    check_readers(tmp_path / "a.cdf")


def test_predictions_and_simulated_data(run, predicted_pass, tmp_path):
    assert run("classify", predicted_pass[0], "-o", tmp_path / "months")[0] == 0
    paths = [*(tmp_path / "months").glob("*.cdf"), *predicted_pass[0].rglob("*.cdf")]
    assert len(paths) == 4
    for path in paths:
        check_readers(path)


def test_unlabelled_samples_are_fill_and_the_exporter_is_named(run, partly_labelled, tmp_path):
    labeler.set_author("A. Reader", "An Institute")
    run("export", partly_labelled[0], "-o", tmp_path / "a.cdf")
    cdf = pycdfpp.load(str(tmp_path / "a.cdf"))
    assert np.array_equal(cdf["label"].values, partly_labelled[1])
    assert np.array_equal(cdf["label"].values == -128, cdf["provenance"].values == -1)
    assert cdf["label"].attributes["FILLVAL"].value == [-128]
    named = [cdf.attributes[name][0] for name in ("PI_name", "PI_affiliation", "Label_authors")]
    assert named == ["A. Reader", "An Institute", "simulator"]


def test_a_file_of_the_first_release_is_read():
    contents = read_labels(Path(__file__).with_name("first_release_labels.cdf"))
    none = [UNLABELLED] * 2
    assert contents.samples[1].codes.tolist() == [SW] * 4 + none + [UNK] * 2 + [MSH] * 2 + none
    assert [each.author for each in contents.provenance] == ["someone"]
