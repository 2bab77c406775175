import json
import shutil
from dataclasses import replace

import numpy as np
import pytest

from app.commands import reproduce as command
from classifier.models import catalogue
from classifier.models.files import read_model
from classifier.reproduce import experiment
from classifier.reproduce.published import MONTHS
from classifier.simulator import write_pass
from classifier.training import fitting
from labeler import utc
from labeler.archive.files import scan
from labeler.classes import TOKENS
from labeler.exchange.formats.paper import write_paper_cdf
from labeler.exchange.table import LabelTable

DAYS = "2017-11-16", "2017-12-05"


@pytest.fixture(scope="module")
def months(tmp_path_factory):
    """A folder with half an hour of each month, and the paper's files of their true labels."""
    folder, truths = tmp_path_factory.mktemp("months"), []
    for month, day, minutes in zip(MONTHS, DAYS, (30, 25), strict=True):
        start = utc.parse(f"{day} 01:50")
        truth = write_pass(folder / day, start=start, minutes=minutes, products=["dis-dist"])
        none = np.full(len(truth.epoch), -1)
        sources = scan([folder / day]).files
        table = LabelTable(1, truth.epoch, truth.codes, none, [], none, none, [], sources, True)
        write_paper_cdf(folder / month.label_file, table)
        truths.append(truth)
    return folder, truths


@pytest.mark.parametrize("month", MONTHS, ids=lambda month: month.name)
def test_the_draw_leads_from_table_1_to_table_2(month):
    codes = np.repeat(list(month.labelled), list(month.labelled.values())).astype(np.int8)
    drawn = codes[month.draw(codes, np.random.default_rng(1))]
    counts = dict(zip(*np.unique(drawn, return_counts=True), strict=True))
    assert counts == pytest.approx(month.trained, rel=0.04)


def test_from_the_server_to_the_report_with_a_stop_between(
    data_centre, months, run, tmp_path, monkeypatch
):
    served, truths = months
    data_centre.publish(served)
    unlabelled = "mms1_fpi_fast_l2_dis-dist_20171120000000_v3.4.0.cdf"
    data_centre.files[unlabelled] = b""
    data_centre.fail("labels_fpi", cut_after=500)
    folder, epochs = tmp_path / "the paper", []

    def stop_after_the_first(month, result):
        epochs.append((month.name, result.number))
        if len(epochs) == 1:
            raise KeyboardInterrupt

    def choose(name):
        """As if the bundled compact model had learned from the November day."""
        choice = catalogue.choose(name)
        model = choice.for_distributions
        if name == "compact":
            model = replace(model, card=replace(model.card, simulated_days=DAYS[:1]))
        return replace(choice, for_distributions=model)

    monkeypatch.setattr(command, "show_epoch", stop_after_the_first)
    monkeypatch.setattr(experiment, "choose", choose)
    monkeypatch.setattr(fitting, "_FEWEST_STEPS", 8)
    arguments = "reproduce", folder, "--quick", "--epochs", 2
    status, out, errors = run(*arguments)
    assert status == 130
    assert "Table 1" in out
    assert "The same command goes on" in errors
    assert not data_centre.requests_for(unlabelled)
    [checkpoint] = map(read_model, folder.glob("*/*.keras"))

    data_centre.asked.clear()
    status, out, _ = run(*arguments)
    assert (status, data_centre.asked) == (0, [])
    assert epochs == [(month.name, number) for month in MONTHS for number in (1, 2)]
    [results] = folder.glob("simulated-run-*")
    assert read_model(results / "trained-on-2017-11.keras").card.ancestors == (checkpoint.hash,)
    for text in (out, (results / "report.txt").read_text()):
        assert text.startswith("SIMULATED DATA")
        assert "NOT the paper's training" in text
        assert all(figure in text for figure in ("278,110", "25,275", "98.39%", "93.4%"))
    report = json.loads((results / "report.json").read_text())
    assert report["data"] == "simulated"
    for month, own, other in zip(report["months"].values(), truths, truths[::-1], strict=True):
        assert month["labelled"] == {t: np.count_nonzero(own.codes == c) for c, t in TOKENS.items()}
        crossed = month["on_the_other_month"]
        assert np.sum(crossed["confusion"], axis=1).tolist() == [
            np.count_nonzero(other.codes == code) for code in TOKENS
        ]
        assert month["bundled"]["spectrum"]["samples"] == (own.codes >= 0).sum()
    scored = [month["bundled"]["compact"]["samples"] for month in report["months"].values()]
    assert scored == [0, (truths[1].codes >= 0).sum()]

    # Local copies serve as well, and finished models are not trained again.
    shutil.rmtree(folder / "data")
    for path in folder.glob("labels*"):
        path.unlink()
    assert run(*arguments, "--data", served)[:2] == (0, out)
    assert (len(epochs), data_centre.asked) == (4, [])


def test_missing_data_are_named_before_any_training(data_centre, months, run, tmp_path):
    served, _ = months
    assert "no local copy of labels_fpi" in run("reproduce", tmp_path, "--offline")[2]
    status, _, errors = run("reproduce", tmp_path)
    assert status == 1
    assert "the paper's labels are needed" in errors

    data_centre.publish(served)
    data_centre.fail("dis-dist_201712", 99, status=404)
    status, _, errors = run("reproduce", tmp_path)
    assert status == 1
    assert "add --offline" in errors
    assert "dis-dist_20171205020000" in errors
    assert "0 labelled samples of 2017-12" in run("reproduce", tmp_path, "--offline")[2]

    shutil.copy(served / MONTHS[0].label_file, tmp_path / MONTHS[1].label_file)
    assert "does not hold the labels of 2017-12" in run("reproduce", tmp_path)[2]
    assert not list(tmp_path.rglob("*.keras"))
