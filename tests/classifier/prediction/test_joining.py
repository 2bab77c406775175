"""The default model with its second stage, through the commands and Python."""

import os
import shutil

import numpy as np
import pandas as pd
import pycdfpp
import pytest

import classifier
import labeler
from app.window.state.loader import Loader, Wanted
from classifier.models.catalogue import choose, open_model
from classifier.models.inference import Predictor
from classifier.prediction.by_day import LostPredictions
from classifier.prediction.joining import joined_predictions
from classifier.simulator import write_pass
from labeler import cache, folders, utc
from labeler.archive.files import scan
from labeler.archive.timeline import load_timeline
from labeler.classes import DEFAULT_CLASSES
from labeler.output import WriteError

PROBABILITIES = ["p_sw", "p_if", "p_msh", "p_msp"]
NEW_YEAR = utc.parse("2018-01-01")


def scaled_copy(source, target, scale, *, field):
    """The flux is scaled, and the field by the square root."""
    for path in source.rglob("*.cdf"):
        if field or "fgm" not in path.name:
            cdf = pycdfpp.load(str(path), lazy_load=False)
            for name in cdf:
                if "energyspectr" in name or "_b_gs" in name:
                    factor = np.float32(scale**0.5 if "fgm" in name else scale)
                    cdf[name].values[:] *= factor
            pycdfpp.save(cdf, str(target / path.name))
    return target


@pytest.mark.parametrize("field", [True, False])
@pytest.mark.parametrize("scale", [0.1, 3])
def test_thin_or_dense_sheath_is_sheath(real_data, tmp_path, scale, field):
    data = scaled_copy(real_data / "passes" / "2021-01-12", tmp_path, scale, field=field)
    span = "2021-01-12 03:30", "2021-01-12 05:30"
    assert 1e7 < labeler.load(data, *span)["flux"].max("channel").median() / scale < 2e8
    assert set(classifier.classify(data, *span)["label"]) == {"MSH"}
    assert "magnetopause" not in set(classifier.find_crossings(data)["kind"])


@pytest.mark.parametrize("field", [True, False])
def test_hot_cores_are_never_magnetosphere_and_partial_crossings_stay(real_data, tmp_path, field):
    data = scaled_copy(real_data / "passes" / "2018-12-10", tmp_path, 1, field=field)
    labels = classifier.classify(data)["label"]
    assert "MSP" not in set(labels[:"2018-12-10 09:40"])
    found = classifier.find_crossings(data).query("kind == 'magnetopause'")
    assert len(found[:"2018-12-10 09:44"]) == 0
    assert len(found["2018-12-10 09:45":"2018-12-10 09:55"]) >= 2


def test_a_range_gives_exactly_the_rows_of_the_whole(real_data):
    data = real_data / "passes" / "2018-12-10"
    whole = classifier.classify(data)
    for start, stop in ("05:59", "06:01"), ("06:02", "06:30"), ("09:46", "09:47"):
        part = classifier.classify(data, f"2018-12-10 {start}", f"2018-12-10 {stop}")
        pd.testing.assert_frame_equal(part, whole.loc[part.index], check_exact=True)


@pytest.fixture
def turn(tmp_path):
    """A pass that goes on into another file, day and month."""
    start = NEW_YEAR - 15 * utc.MINUTE
    write_pass(tmp_path / "data", minutes=30, start=start, products=["dis-moms", "fgm"])
    return tmp_path / "data"


def test_classify_export_and_the_window_agree_across_a_months_end(run, turn, tmp_path):
    table = classifier.classify(turn)
    assert set(table.index.month) == {12, 1}
    project = tmp_path / "project"
    labeler.new_project(project, turn)
    wanted = Wanted(project, [turn], 1, None, "auto", DEFAULT_CLASSES, rescan=True, indexed=True)
    shown = Loader().load(wanted).predicted.predictions
    assert np.array_equal(shown.probability, table[PROBABILITIES])
    assert not np.allclose(shown.probability, shown.alone.probability, atol=0.01)
    assert run("accept", project)[0] == 0
    assert run("export", project, "-o", tmp_path / "out.cdf", "--start", "2018-01-01 00:02")[0] == 0
    exported = pycdfpp.load(str(tmp_path / "out.cdf"))
    values = exported["probability"].values
    assert np.array_equal(values, shown.probability[-len(values) :])
    assert list(exported.attributes["Models"]) == [table["model"].iloc[-1]]


def test_a_named_model_gives_its_own_output(turn):
    table = classifier.classify(turn, model="spectrum")
    own = Predictor(open_model("spectrum")).predict(load_timeline(scan([turn]), 1).spectra())
    assert table[PROBABILITIES].to_numpy() == pytest.approx(own.probability, abs=1e-5)
    assert set(table["model"]) == {str(open_model("spectrum").id)}


def test_field_files_that_arrive_later_renew_a_finished_month(run, turn, tmp_path):
    def models():
        month = pycdfpp.load(str(tmp_path / "months" / "mms1_regions_l3_201801.cdf"))
        return list(month.attributes["Models"])

    name = f"{open_model('spectrum').id} with context {choose().context.short_hash} from ions"
    (turn / "mms1" / "fgm").rename(tmp_path / "fgm")
    assert run("classify", turn, "-o", tmp_path / "months")[0] == 0
    assert models() == [f"{name} and speed"]
    (tmp_path / "fgm").rename(turn / "mms1" / "fgm")
    assert run("classify", turn, "-o", tmp_path / "months")[0] == 0
    assert models() == [f"{name}, field and speed"]


def test_a_month_is_made_again_when_a_file_is_repaired_with_its_size_and_time(run, turn, tmp_path):
    def month(folder):
        run("classify", turn, "-o", tmp_path / folder, "--overwrite")
        return pycdfpp.load(str(tmp_path / folder / "mms1_regions_l3_201801.cdf"))["label"].values

    sound = month("sound").tolist()
    path = max(turn.rglob("*dis-moms*.cdf"))
    copy = shutil.copy2(path, tmp_path)
    flux = pycdfpp.load(copy)["mms1_dis_energyspectr_omni_fast"].values[5:60].tobytes()
    path.write_bytes(path.read_bytes().replace(flux, bytes(len(flux))))
    os.utime(path, ns=(0, os.stat(copy).st_mtime_ns))  # noqa: PTH116
    assert month("months").tolist() != sound
    shutil.copy2(copy, path)
    assert month("months").tolist() == sound


def test_a_full_cache_changes_no_result(turn, monkeypatch):
    def refuse(path):
        raise WriteError(f"{path}: the disk is full")

    with monkeypatch.context() as patch:
        patch.setattr(cache, "writing", refuse)
        table, found = classifier.classify(turn), classifier.find_crossings(turn)
    pd.testing.assert_frame_equal(table, classifier.classify(turn))
    pd.testing.assert_frame_equal(found, classifier.find_crossings(turn))


def test_the_window_gives_the_same_from_its_cached_days_and_notices_damage(turn, tmp_path):
    labeler.new_project(project := tmp_path / "project", turn)
    wanted = Wanted(project, [turn], 1, None, "auto", DEFAULT_CLASSES, rescan=True, indexed=True)
    classifier.classify(turn)
    timeline, choice = load_timeline(scan([turn]), 1), choose()
    parts = choice.cached(timeline.archive.ion_slots)
    whole = joined_predictions(timeline.samples, parts, timeline.field, choice, DEFAULT_CLASSES)

    def cut(kind):
        for path in (entries := list(folders.cache().glob(f"{kind}/*"))):
            path.write_bytes(path.read_bytes()[:-9])
        assert entries

    for step in ("computed", "cached", "damaged"):
        if step == "damaged":
            cut("joined predictions")
        shown = Loader().load(wanted).predicted.predictions
        for name, value in vars(whole).items():
            np.testing.assert_array_equal(getattr(shown, name), value, name)
    shown = Loader().load(wanted).predicted.predictions
    cut("predictions")
    with pytest.raises(LostPredictions):
        shown.embedding[0]
    cut("joined predictions")
    assert (Loader().load(wanted).predicted.predictions.model < 0).all()


def test_the_window_renews_the_result_when_the_field_arrives(turn, tmp_path):
    project, loader = tmp_path / "project", Loader()
    labeler.new_project(project, turn)
    wanted = Wanted(project, [turn], 1, None, "auto", DEFAULT_CLASSES, rescan=True, indexed=True)
    table = classifier.classify(turn)
    (turn / "mms1" / "fgm").rename(tmp_path / "fgm")
    assert loader.load(wanted).predicted.predictions.context_inputs(9) == "ions and speed"
    (tmp_path / "fgm").rename(turn / "mms1" / "fgm")
    assert np.array_equal(
        loader.load(wanted).predicted.predictions.probability, table[PROBABILITIES]
    )
