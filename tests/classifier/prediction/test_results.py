"""The classify command, from the files to each kind of output."""

import csv
import shutil
import subprocess
import sys

import numpy as np
import pycdfpp
import pytest

from classifier.prediction import files
from classifier.simulator import write_pass
from labeler import utc
from labeler.classes import TOKENS, UNK
from labeler.project.project import Project

COLUMNS = ["time", "epoch_tt2000", "probe", "label", "p_sw", "p_if", "p_msh", "p_msp"]
NEW_YEAR = utc.parse("2018-01-01")


def rows_of(path):
    with path.open(newline="") as stream:
        return list(csv.DictReader(stream))


def epochs_of(path):
    return pycdfpp.load(str(path))["Epoch"].values["nseconds"].ravel().tolist()


@pytest.fixture(scope="module")
def _fleet(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fleet") / "données 测试"
    start = NEW_YEAR - 5 * utc.MINUTE
    truths = {
        probe: write_pass(folder, minutes=10, start=start, probe=probe, products=["dis-moms"])
        for probe in (1, 3)
    }
    return folder, truths


@pytest.fixture
def fleet(_fleet, tmp_path):
    """Two spacecraft, with a file on either side of midnight at a month's end."""
    return shutil.copytree(_fleet[0], tmp_path / _fleet[0].name), _fleet[1]


def test_csv_has_a_row_for_each_sample_and_says_that_it_is_simulated(run, predicted_pass, tmp_path):
    folder, truth = predicted_pass
    status, out, _ = run("classify", folder, "-o", tmp_path / "out.csv")
    rows = rows_of(tmp_path / "out.csv")
    assert status == 0
    assert "simulated samples" in out
    assert list(rows[0]) == [*COLUMNS, "model", "simulated"]
    assert [int(row["epoch_tt2000"]) for row in rows] == truth.epoch.tolist()
    assert all(utc.parse(row["time"]) == int(row["epoch_tt2000"]) for row in rows[::50])
    assert rows[0]["model"].startswith("compact")
    sums = [sum(float(row[name]) for name in COLUMNS[4:]) for row in rows]
    assert sums == pytest.approx([1] * len(rows), abs=1e-5)
    pairs = zip(rows, truth.codes, strict=True)
    assert np.mean([row["label"] == TOKENS[code] for row, code in pairs if code != UNK]) > 0.9


def test_cached_files_never_load_tensorflow(predicted_pass, tmp_path):
    script = (
        "import atexit, sys; from app.cli import main;"
        "atexit.register(lambda: print({'keras', 'tensorflow'} & {*sys.modules})); main()"
    )
    arguments = ["classify", predicted_pass[0], "-o", tmp_path / "out.cdf"]
    done = subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True)
    assert (done.returncode, done.stdout.split()[-1]) == (0, b"set()")


@pytest.mark.parametrize("model", ["compact", "paper"])
def test_the_real_burst_file_is_solar_wind_and_then_sheath(run, real_data, tmp_path, model):
    [file] = real_data.glob("archive/**/*brst*dis-dist*.cdf")
    assert run("classify", file, "-o", tmp_path / "out.csv", "--model", model)[0] == 0
    rows = rows_of(tmp_path / "out.csv")
    assert "simulated" not in rows[0]
    assert {row["label"] for row in rows if row["time"] < "2020-11-19T23:36:01"} == {"SW"}
    assert {row["label"] for row in rows if row["time"] > "2020-11-19T23:36:20"} == {"MSH"}


def test_range_and_spacecraft(run, fleet, tmp_path):
    folder, truths = fleet
    run("classify", folder, "-o", tmp_path / "all.csv")
    found = [(int(r["probe"]), int(r["epoch_tt2000"])) for r in rows_of(tmp_path / "all.csv")]
    assert found == [(probe, epoch) for probe, truth in truths.items() for epoch in truth.epoch]

    status, _, err = run("classify", folder, "-o", tmp_path / "out.cdf")
    assert (status, "--probe" in err) == (1, True)
    span = "--start", "2017-12-31 23:58", "--stop", "2018-01-01 00:01"
    assert run("classify", folder, "-o", tmp_path / "out.cdf", "--probe", 3, *span)[0] == 0
    centre = truths[3].epoch + 2_250_000_000
    inside = (centre >= NEW_YEAR - 2 * utc.MINUTE) & (centre < NEW_YEAR + utc.MINUTE)
    assert epochs_of(tmp_path / "out.cdf") == truths[3].epoch[inside].tolist()
    cdf = pycdfpp.load(str(tmp_path / "out.cdf"))
    assert "Simulated" in cdf.attributes
    labels = {int(r["epoch_tt2000"]): r["label"] for r in rows_of(tmp_path / "all.csv")}
    expected = [labels[epoch] for epoch in truths[3].epoch[inside]]
    assert [TOKENS[code] for code in cdf["label"].values.ravel()] == expected


def test_a_project_stands_for_its_data(run, fleet, tmp_path):
    Project.create(tmp_path / "project", [fleet[0]]).close()
    assert run("classify", tmp_path / "project", "-o", tmp_path / "out.csv", "--probe", 1)[0] == 0
    assert len(rows_of(tmp_path / "out.csv")) == len(fleet[1][1].epoch)


def test_a_damaged_file_is_named_and_the_rest_is_written(run, fleet, tmp_path):
    bad = min(fleet[0].rglob("mms1*.cdf"))
    bad.write_text("<html>404</html>")
    status, _, err = run("classify", fleet[0], "-o", tmp_path / "out.csv")
    assert (status, err.count(bad.name), "web page" in err) == (3, 1, True)
    assert {row["probe"] for row in rows_of(tmp_path / "out.csv")} == {"1", "3"}

    status, _, err = run("classify", bad, "-o", tmp_path / "none.csv")
    assert (status, "web page" in err, (tmp_path / "none.csv").exists()) == (1, True, False)


def test_damaged_distributions_fall_back_on_the_moments(run, simulated_pass, tmp_path):
    folder = shutil.copytree(simulated_pass[0], tmp_path / "data")
    [bad] = folder.rglob("*dis-dist*.cdf")
    bad.write_bytes(b"")
    assert run("classify", folder, "-o", tmp_path / "out.csv")[0] == 3
    rows = rows_of(tmp_path / "out.csv")
    assert len(rows) == len(simulated_pass[1].epoch)
    assert rows[0]["model"].startswith("spectrum")


def test_real_data_win_over_simulated_ones(run, fleet, real_data, tmp_path):
    status, _, err = run(
        "classify", fleet[0], real_data / "passes/2019-01-05", "-o", tmp_path / "o.csv"
    )
    assert (status, "never mixed" in err) == (3, True)
    assert {row["time"][:7] for row in rows_of(tmp_path / "o.csv")} == {"2019-01"}


def test_refusals(run, fleet, tmp_path):
    folder, data_file = fleet[0], min(fleet[0].rglob("*.cdf"))
    (tmp_path / "mine.csv").write_text("mine")
    for arguments, cause in [
        (("-o", tmp_path / "mine.csv"), "exists already"),
        (("-o", data_file, "--overwrite"), "an MMS data file"),
        (("-o", tmp_path / "out.xlsx"), "name a .csv"),
        (("-o", tmp_path / "out.csv", "--model", "paper"), "needs distributions"),
        (("-o", tmp_path / "out.csv", "--model", "nonesuch"), "There is no model"),
        (("-o", tmp_path / "out.csv", "--start", "2020-01-01"), "nearest file"),
    ]:
        status, _, err = run("classify", folder, *arguments)
        assert (status, cause in err) == (1, True), err
    assert (tmp_path / "mine.csv").read_text() == "mine"


def test_a_folder_gets_each_sample_in_its_month(run, fleet, tmp_path):
    assert run("classify", fleet[0], "-o", tmp_path / "months")[0] == 0
    for probe, truth in fleet[1].items():
        december, january = (
            epochs_of(tmp_path / "months" / f"mms{probe}_regions_l3_{month}.cdf")
            for month in (201712, 201801)
        )
        assert december + january == truth.epoch.tolist()
        assert december[-1] < NEW_YEAR - 2_250_000_000 <= january[0]


def test_an_interrupted_run_goes_on_where_it_stopped(run, fleet, home, tmp_path, monkeypatch):
    months, read, seen = tmp_path / "months", files._read, []

    def watched(file, *rest):
        if file.probe == 3 and interrupting:
            raise KeyboardInterrupt
        seen.append(file.probe)
        return read(file, *rest)

    monkeypatch.setattr(files, "_read", watched)
    interrupting = True
    assert run("classify", fleet[0], "-o", months)[0] != 0
    finished = {path: path.stat().st_mtime_ns for path in months.iterdir()}
    assert len(finished) == 2

    shutil.rmtree(home / "cache")
    interrupting, seen = False, []
    status, out, _ = run("classify", fleet[0], "-o", months)
    assert (status, "Kept 2 finished months" in out, set(seen)) == (0, True, {3})
    assert len(list(months.iterdir())) == 4
    assert {path: path.stat().st_mtime_ns for path in finished} == finished


def test_months_made_otherwise_are_replaced_only_when_asked(run, fleet, tmp_path):
    command = "classify", fleet[0], "-o", tmp_path / "months", "--probe", 1
    run(*command, "--stop", "2018-01-01 00:01")
    status, _, err = run(*command)
    assert (status, "201801.cdf exists already" in err) == (1, True)
    status, out, _ = run(*command, "--overwrite")
    assert (status, "Kept 1 " in out) == (0, True)
    january = epochs_of(tmp_path / "months" / "mms1_regions_l3_201801.cdf")
    assert january[-1] == fleet[1][1].epoch[-1]


def test_a_finished_month_still_names_its_problems_and_retries_them(run, fleet, tmp_path):
    late = write_pass(fleet[0], minutes=5, start=NEW_YEAR + utc.DAY, products=["dis-moms"])
    bad = max(fleet[0].rglob("mms1*.cdf"))
    whole = bad.read_bytes()
    bad.write_bytes(bytes(len(whole)))
    command = "classify", fleet[0], "-o", tmp_path / "months", "--probe", 1
    assert run(*command)[0] == 3
    status, out, err = run(*command)
    assert (status, "Wrote" in out, bad.name in err) == (3, False, True)
    bad.write_bytes(whole)
    assert run(*command)[0] == 0
    assert epochs_of(tmp_path / "months" / "mms1_regions_l3_201801.cdf")[-1] == late.epoch[-1]
