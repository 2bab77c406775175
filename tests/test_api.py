import re
import shutil
import subprocess
import sys
from datetime import date, datetime, timedelta, timezone
from pathlib import Path

import cdflib
import numpy as np
import pandas as pd
import pytest

import classifier
import labeler
from labeler import LabelerError, utc
from labeler.api import measurements
from labeler.classes import TOKENS
from labeler.project.project import Project
from labeler.selection.arguments import tt2000

MANUAL = Path(__file__).parents[1] / "docs" / "python.md"
START, STOP = "2017-11-16 02:10", "2017-11-16 02:50"


@pytest.fixture
def data(predicted_pass):
    return predicted_pass[0]


@pytest.fixture
def truth(predicted_pass):
    return predicted_pass[1]


@pytest.fixture
def project(data, tmp_path):
    return labeler.new_project(tmp_path / "étude 1", data)


def test_the_manuals_examples_run(run, data_centre, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text, names = MANUAL.read_text("utf-8"), {}
    [command] = re.findall(r"```sh\nmms-labeler (.*?)```", text, re.DOTALL)
    assert run(*command.split())[0] == 0
    data_centre.publish(tmp_path / "data")
    for example in re.findall(r"```python\n(.*?)```", text, re.DOTALL):
        exec(example, names)
    assert names["again"]["model"].iloc[0].startswith("mine (")
    assert names["counts"]["accepted"].sum() == names["done"].accepted > 0
    assert "confirmed" in set(classifier.find_crossings("study")["verdict"])
    assert names["score"].accuracy > 0.8
    assert len(labeler.read_crossings("crossings.csv")) == 6
    assert labeler.read_labels("checked.csv")["label"].tolist() == ["UNK"]
    assert Path("overview.png").read_bytes().startswith(b"\x89PNG")
    assert labeler.read_labels("unknown.csv")["label"].eq("UNK").all()
    assert [name for name in (*labeler.__all__, *classifier.__all__) if name not in text] == []


def test_imports_are_light(data):
    script = f"""
import sys, labeler, classifier
assert not {{"numpy", "pandas"}} & {{*sys.modules}}
assert len(classifier.classify({str(data)!r})) == labeler.load({str(data)!r}).sizes["time"]
assert not {{"PyQt6", "keras", "tensorflow"}} & {{*sys.modules}}
"""
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize(
    "time",
    [
        "16 Nov 2017",
        date(2017, 11, 16),
        datetime(2017, 11, 16),
        datetime(2017, 11, 16, 5, 45, tzinfo=timezone(timedelta(hours=5, minutes=45))),
        pd.Timestamp("2017-11-15 19:00-05:00"),
        np.datetime64("2017-11-16"),
        np.int64(564_062_469_184_000_000),
    ],
    ids=repr,
)
def test_times_come_in_any_form(time):
    assert tt2000(time) == 564_062_469_184_000_000


def test_nanoseconds_are_kept():
    time = pd.Timestamp("2017-11-16 00:00:00.000000007", tz="UTC")
    assert tt2000(time) == tt2000(time.to_datetime64()) == 564_062_469_184_000_007


@pytest.mark.parametrize(
    "time", [2017, 1_510_790_400, 5.6e17, pd.NaT, np.datetime64("NaT", "s"), []]
)
def test_what_is_no_time_is_refused(time):
    with pytest.raises(LabelerError, match="not a time"):
        tt2000(time)


def test_data_are_those_of_the_files(data, truth, tmp_path):
    ions = labeler.load(data, START, STOP, labels=truth.labels_path)
    cubes = labeler.load_distributions(str(data), START, STOP)
    centre = truth.epoch + 2_250_000_000
    rows = (centre >= utc.parse(START)) & (centre < utc.parse(STOP))
    assert ions.label.values.tolist() == [TOKENS[code] for code in truth.codes[rows]]
    dist, moms = (cdflib.CDF(next(data.rglob(f"*{kind}_*.cdf"))) for kind in ("dist", "moms"))
    for result in (ions, cubes):
        assert np.array_equal(result.epoch_tt2000, truth.epoch[rows])
        assert np.array_equal(result.time, cdflib.cdfepoch.to_datetime(truth.epoch[rows]))
        assert result.attrs == {"probe": 1, "simulated": True, "problems": []}
    assert np.array_equal(ions.flux, moms["mms1_dis_energyspectr_omni_fast"][rows])
    assert np.array_equal(ions.vy, moms["mms1_dis_bulkv_gse_fast"][rows, 1])
    stored_order = cubes.psd.transpose("time", "sector", "theta", "channel")
    assert np.array_equal(stored_order, dist["mms1_dis_dist_fast"][rows])
    field, fgm = labeler.load_field(data), cdflib.CDF(next(data.rglob("*_fgm_*")))
    good = fgm["mms1_fgm_flag_srvy_l2"] == 0
    assert np.array_equal(field["epoch_tt2000"], fgm["Epoch"][good])
    assert np.array_equal(field["bz_gse"], fgm["mms1_fgm_b_gse_srvy_l2"][good, 2])
    assert str(field.index.tz) == "UTC"


def test_real_files(real_data):
    archive = real_data / "archive"
    cubes = labeler.load_distributions(archive, "2020-11-19", probe=1)
    assert cubes.psd.shape == (27, 32, 16, 32)
    assert not cubes.attrs["simulated"]
    assert "bx_gsm" in labeler.load_field(real_data / "passes", "2019-01-05", "2019-01-06")
    with pytest.raises(LabelerError, match=r"MMS1 and MMS2; choose one with .*probe="):
        labeler.load(archive)
    assert len(labeler.read_crossings(real_data / "lists/SDB_10-Mar-2022_V1.0.csv")) == 2797


@pytest.mark.parametrize(
    "read", ["labeler.load", "labeler.load_distributions", "classifier.classify"]
)
def test_damaged_files_are_named(data, truth, tmp_path, read):
    bad = tmp_path / "mms1_fpi_fast_l2_dis-dist_20171116040000_v3.4.0.cdf"
    bad.write_text("<html>Not found</html>")
    with pytest.warns(labeler.DataWarning, match=bad.name) as caught:
        result = eval(read)([data, tmp_path])
    assert caught[0].filename == __file__
    assert len(result["epoch_tt2000"]) == len(truth.epoch)
    assert "web page" in result.attrs["problems"][0]
    with pytest.raises(LabelerError, match="web page"):
        eval(read)(tmp_path)


def test_damage_inside_a_file_is_named_too(data, tmp_path):
    path = Path(shutil.copy(next(data.rglob("*dis-dist_*")), tmp_path))
    with path.open("r+b") as stream:
        stream.seek(path.stat().st_size // 2)
        stream.write(bytes(100))
    with pytest.warns(labeler.DataWarning, match="distributions are damaged"):
        cubes = labeler.load_distributions(path)
    assert 0 < np.isnan(cubes.psd[:, 0, 0, 0]).sum() < 3


def test_bad_requests_say_why(data, monkeypatch):
    with pytest.raises(LabelerError, match="the nearest file is"):
        labeler.load(data, "2018-01-01", "2018-01-02")
    with pytest.raises(LabelerError, match="not after the start"):
        classifier.classify(data, STOP, START)
    with pytest.raises(LabelerError, match="not a spacecraft"):
        labeler.load(data, probe="mms1")
    monkeypatch.setattr(measurements, "MOST_DISTRIBUTIONS", 100)
    with pytest.raises(LabelerError, match="at most 100 are loaded"):
        labeler.load_distributions(data)


def test_errors_name_the_options_as_they_are_typed(project, run, tmp_path):
    (taken := tmp_path / "taken.csv").touch()
    assert "pass --overwrite" in run("export", project, "-o", taken)[2]
    with pytest.raises(LabelerError, match="pass overwrite=True"):
        classifier.export(project, taken)


def test_crossings_are_found_in_a_file_of_predictions(data, run, tmp_path):
    run("classify", data, "-o", saved := tmp_path / "regions.csv")
    found = classifier.find_crossings(saved)
    assert found["kind"].tolist() == classifier.find_crossings(data)["kind"].tolist() != []


def test_one_kind_of_label_needs_no_list(project, tmp_path):
    labeler.paint(project, START, STOP, "SW")
    for kind, count in (("painted", 1), ("imported", 0)):
        [file] = classifier.export(project, tmp_path / f"{kind}.csv", labels=kind, keep_gaps=True)
        assert len(pd.read_csv(file)) == count


def test_results_are_those_of_the_commands(data, run, tmp_path):
    for command, table in (
        ("classify", classifier.classify(data, START, STOP)),
        ("crossings", classifier.find_crossings(data, START, STOP)),
    ):
        output = tmp_path / f"{command}.csv"
        assert run(command, data, "-o", output, "--start", START, "--stop", STOP)[0] == 0
        written = pd.read_csv(output)
        assert len(written) == len(table) > 0
        assert abs(pd.to_datetime(written["time"], utc=True) - table.index).max().value < 10**6
        for name in {*written} & {*table}:
            ours, theirs = table[name], written[name]
            if ours.dtype.kind == "M":
                apart = abs(pd.to_datetime(theirs, utc=True) - ours.reset_index(drop=True))
                assert theirs.isna().tolist() == ours.isna().tolist(), name
                assert not (apart > pd.Timedelta("1ms")).any(), name
            elif ours.dtype.kind == "f":
                assert ours.tolist() == pytest.approx(theirs.tolist(), abs=1e-3, nan_ok=True), name
            else:
                assert ours.tolist() == theirs.astype(object).fillna("").tolist(), name


@pytest.mark.parametrize("suffix", ["csv", "txt", "xml", "json"])
def test_labels_survive_a_round_trip(project, truth, tmp_path, suffix):
    labeler.import_labels(project, truth.labels_path)
    token = labeler.add_class(project, "Cusp", "magnetosphere")
    labeler.paint(project, "2016-12-31 23:59:60.5", "2017-01-01 00:00:09.000000001", token)
    table = labeler.read_labels(project)
    assert table["start_tt2000"][0] == utc.parse("2016-12-31 23:59:60.5")
    labeler.write_labels(file := tmp_path / f"labels.{suffix}", table)
    pd.testing.assert_frame_equal(labeler.read_labels(file), table)
    with pytest.raises(LabelerError, match="exists already"):
        labeler.write_labels(file, table)


def test_each_change_is_one_step(project, data):
    labeler.paint(project, START, STOP, "solar wind")
    painted, predicted = labeler.load(project).label.values, classifier.classify(data)
    labeler.write_labels(project, predicted, keep_mine=True)
    expected = np.where(painted == "SW", "SW", predicted["label"])
    assert labeler.load(project).label.values.tolist() == expected.tolist()
    assert "accepted from the model" in repr(classifier.evaluate(project))
    assert labeler.undo(project) == "Import a Python table"
    assert np.array_equal(labeler.load(project).label, painted)
    assert labeler.redo(project)
    assert labeler.redo(project) is None


def test_a_moved_time_wins_over_its_stale_epoch(project, tmp_path):
    labeler.paint(project, START, STOP, "MSH")
    table = labeler.read_labels(project)
    table["stop"] += pd.Timedelta("1min")
    labeler.write_labels(project, table)
    assert labeler.read_labels(project)["stop"].max() == pd.Timestamp("2017-11-16 02:51Z")


def test_a_bad_table_or_an_open_window_changes_nothing(project):
    times = [datetime(2017, 11, 16, 2, minute) for minute in range(3)]
    table = pd.DataFrame({"Start": times[:2], "End": times[1:], "Region": ["SW", "cusp"]})
    with pytest.raises(LabelerError, match="row 1: 'cusp' is not a class"):
        labeler.write_labels(project, table)
    with pytest.raises(LabelerError, match="needs the columns"):
        labeler.write_labels(project, table[["Start", "Region"]][:0].rename(columns=str.lower))
    with Project(project, edit=True):
        with pytest.raises(LabelerError, match="being edited by"):
            labeler.write_labels(project, table[:1])
        assert labeler.read_labels(project).empty


def test_fetch_names_what_failed(data_centre, data, tmp_path):
    data_centre.publish(data)
    data_centre.fail("_fgm_", 99, status=404)
    with pytest.warns(labeler.DataWarning, match="_fgm_"):
        first = labeler.fetch(START, STOP, tmp_path, products=["dis-moms", "fgm"])
    assert labeler.fetch(START, STOP, tmp_path, products="dis-moms") == first
    assert first == list(tmp_path.rglob("*.cdf")) != []


def test_disagreements_can_be_written_back(project, truth):
    labeler.import_labels(project, truth.labels_path)
    labeler.paint(project, int(truth.epoch[3]), truth.epoch[13], "MSP")
    found = classifier.compare(project, truth.labels_path)
    assert found.confusion.loc["MSP", "SW"] == 10
    assert found.share == pytest.approx(1 - 10 / len(truth.epoch))
    labeler.write_labels(project, found.disagreements)
    assert classifier.compare(project, truth.labels_path).kappa == pytest.approx(1)


def test_predictions_of_own_classes_keep_them(project, data):
    table = classifier.classify(data)
    table["class"] = table["label"].astype(str).replace("MSP", "PS")
    labeler.write_labels(project, table)
    assert labeler.load(project).label.values.tolist() == table["class"].tolist()
    assert labeler.read_labels(project).query("label == 'PS'")["parent"].eq("MSP").all()
