"""Stories of the Train dialog and the Evaluate view."""

import shutil
from dataclasses import replace

import numpy as np
import pytest
from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QFileDialog

from app.window.models.comparison import ComparisonDialog
from classifier.models.catalogue import chosen_name, keep, model_names, open_model
from labeler.archive.samples import Samples
from labeler.classes import IF, MSH, MSP, SW
from labeler.labels.intervals import Provenance, covering
from labeler.project.project import Project


@pytest.fixture
def project(predicted_pass, tmp_path):
    """The folder of a project with the pass's true labels."""
    folder, truth = predicted_pass
    with Project.create(tmp_path / "project", [folder]) as project:
        rows = covering(Samples(truth.epoch), slice(None), truth.codes)
        project.labels.write({1: rows}, [Provenance.painted()], "Paint")
    return project.folder


def opened(person, title):
    person.choose(title)
    person.wait()
    return person.window.views[title]


def pick(box, text):
    box.setCurrentText(text)
    box.activated.emit(box.currentIndex())
    box.textActivated.emit(text)


def test_train_while_labelling_cancel_and_use_the_best_epoch(qtbot, open_window, project):
    person = open_window(project)
    dialog, session = opened(person, "Train…"), person.session
    assert not dialog.isModal()
    assert "MSH" in dialog.labelled.text()
    dialog.recipe.setCurrentIndex(1)
    assert (dialog.start_from.currentText(), dialog.architecture.currentText()) == (
        "Scratch",
        "paper",
    )
    dialog.architecture.setCurrentText("spectrum")
    dialog.seed.setValue(7)
    dialog.train.click()
    person.drag(-30, -21)
    assert (session.editor.codes[-30:-20] == SW).all()

    qtbot.waitUntil(lambda: "Epoch" in dialog.status.text(), timeout=90_000)
    assert dialog.device.text().startswith(("Device: CPU", "Device: GPU"))
    assert "at most 500" in dialog.status.text()
    dialog.cancel.click()
    person.wait(10)
    assert dialog.status.text().startswith("Cancelled. The project keeps 'trained-1'")
    assert all(len(curve.validation.getData()[0]) for curve in dialog.curves)
    assert open_model("trained-1", session.project).card.seed == 7
    assert chosen_name(session.project) == "auto"

    dialog.use.click()
    assert dialog.focusWidget() is dialog.train
    person.wait()
    assert [model.name for model in session.predictions.models] == ["trained-1"]
    assert "on days that the model" in opened(person, "Evaluate…").summary.text()


def test_a_retrained_model_takes_over_its_name(qtbot, open_window, project):
    person = open_window(project)
    dialog, stored = opened(person, "Train…"), person.session.project
    first = keep(stored, replace(open_model("spectrum"), name="mine"))
    assert first == "mine"
    dialog.recipe.setCurrentIndex(1)
    dialog.architecture.setCurrentText("spectrum")
    dialog.seed.setValue(7)
    dialog.name.setText("mine")
    dialog.train.click()
    qtbot.waitUntil(lambda: "Epoch" in dialog.status.text(), timeout=90_000)
    dialog.cancel.click()
    person.wait(10)
    earlier = open_model("spectrum").hash
    assert f"is now 'mine-{earlier[:6]}'" in dialog.status.text()
    assert open_model(f"mine-{earlier[:6]}", stored).hash == earlier
    assert open_model("mine", stored).card.seed == 7


def test_training_without_labels_is_explained(open_window, predicted_pass):
    person = open_window(predicted_pass[0])
    dialog = opened(person, "Train…")
    dialog.train.click()
    assert "nothing to learn from" in person.warning()
    person.wait()
    assert (dialog.train.isEnabled(), dialog.use.isEnabled()) == (True, False)


def test_the_loss_keeps_its_scale_when_the_dialog_is_opened_again(open_window, predicted_pass):
    person = open_window(predicted_pass[0])
    dialog = opened(person, "Train…")
    dialog.curves[0].plot.setYRange(0, 0.5)
    dialog.close()
    assert opened(person, "Train…").curves[0].plot.getAxis("left").autoSIPrefixScale == 1


def test_a_checkpoint_left_by_a_crash_is_kept_at_the_next_start(open_window, project):
    (project / "checkpoints").mkdir()
    shutil.copy(open_model("spectrum").path, project / "checkpoints" / "rescued.keras")
    assert "rescued" in model_names(open_window(project).session.project)
    assert not any((project / "checkpoints").iterdir())


def test_a_cell_leads_to_its_samples_and_follows_their_correction(qtbot, open_window, project):
    person = open_window(project)
    session, editor = person.session, person.session.editor
    sure = np.flatnonzero((editor.codes == MSP) & (session.predictions.codes == MSP))
    wrong = [slice(first, first + 2) for first in sure[[-60, -20]]]
    for part in wrong:
        editor.paint(part, SW, "Mistake")
    view = opened(person, "Evaluate…")
    assert "simulated samples" in view.summary.text()
    cell = view.matrix.visualItemRect(view.matrix.item(SW, MSP)).center()
    assert view.matrix.item(SW, MSP).text() == "4"

    qtbot.mouseClick(view.matrix.viewport(), Qt.MouseButton.LeftButton, pos=cell)
    assert (session.selected, session.cursor_sample) == (wrong[0], wrong[0].start)
    assert "stretch 1 of 2" in view.place.text()
    qtbot.waitUntil(view.isActiveWindow)
    person.press("4")
    qtbot.waitUntil(lambda: view.matrix.item(SW, MSP).text() == "2")
    view.forward.click()
    assert session.selected == wrong[1]

    pick(view.range, "What is selected now")
    qtbot.waitUntil(lambda: "scored on 2 simulated" in view.summary.text())
    assert view.range.findText("2017-11", Qt.MatchFlag.MatchStartsWith) > 0


def test_scoring_against_a_file(qtbot, open_window, predicted_pass, tmp_path, monkeypatch):
    folder, truth = predicted_pass
    person = open_window(folder)
    view = opened(person, "Evaluate…")
    assert "no labels" in view.summary.text()
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(truth.labels_path), ""))
    pick(view.against, "A label file…")
    qtbot.waitUntil(lambda: len(view.evaluation.scores) > 0)
    counts = [np.count_nonzero(truth.codes == code) for code in (SW, IF, MSH, MSP)]
    assert view.evaluation.scores.confusion.sum(axis=1)[:4].tolist() == counts


def test_two_models_are_compared_and_a_day_is_reserved(qtbot, open_window, project):
    person = open_window(project)
    view = opened(person, "Evaluate…")
    view.compare.menu().aboutToShow.emit()
    next(each for each in view.compare.menu().actions() if each.text() == "spectrum").trigger()
    person.wait()
    [comparison] = view.findChildren(ComparisonDialog)
    accuracy = comparison.table.topLevelItem(0)
    assert [accuracy.text(0), accuracy.text(1)[-1], accuracy.text(2)[-1]] == ["Accuracy", "%", "%"]
    days = opened(person, "Reserve days for testing…")
    days.list.item(0).setCheckState(Qt.CheckState.Checked)
    assert opened(person, "Train…").labelled.text() == "Nothing is labelled here"
