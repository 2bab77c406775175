"""Training on labels, through the functions and the train command."""

import csv
from dataclasses import replace

import numpy as np
import pytest

import classifier
from classifier.models.catalogue import chosen_name, model_names, open_model, switch_model
from classifier.models.files import CLASSES, read_model
from classifier.models.inference import Predictor
from classifier.simulator import balanced_codes, draw_distributions, draw_spectra
from classifier.training import fitting
from classifier.training.from_labels import train_on_labels
from classifier.training.settings import PAPER_PRESET, SCRATCH, TrainingRequest
from classifier.workflows import training
from labeler import utc
from labeler.archive.files import scan
from labeler.archive.timeline import load_timeline
from labeler.classes import DEFAULT_CLASSES, IF, MSH, MSP, SW, UNK, UNLABELLED
from labeler.errors import LabelerError
from labeler.labels.intervals import Provenance, covering
from labeler.project import class_table
from labeler.project.project import Project


@pytest.fixture
def labelled(predicted_pass):
    folder, truth = predicted_pass
    return load_timeline(scan([folder]), 1), truth.codes.copy()


def project_with(folder, data, timeline, codes):
    project = Project.create(folder, [data])
    rows = covering(timeline.samples, slice(None), codes, only=codes != UNLABELLED)
    project.labels.write({1: rows}, [Provenance.painted()], "Paint")
    return project


def test_from_scratch_it_learns_the_labels_whatever_they_are(labelled, tmp_path):
    timeline, codes = labelled
    swapped = np.select([codes == SW, codes == MSP], [MSP, SW], codes).astype(np.int8)
    plans, request = [], TrainingRequest(start_from=SCRATCH, epochs=4, seed=5)
    model = train_on_labels(
        tmp_path / "m.keras", [(timeline, swapped)], request, on_plan=plans.append
    )
    predictor, everything = Predictor(model), np.arange(len(codes))
    chunks = [predictor.predict(ions).probability for _, ions in timeline.distributions(everything)]
    right = np.concatenate(chunks).argmax(axis=1) == swapped
    assert all(right[codes == code].mean() > 0.9 for code in (SW, MSH, MSP))
    assert sum(plans[0].counts.values()) == np.count_nonzero(codes != UNK)
    card = model.card
    assert (card.architecture, card.seed, card.ancestors) == ("compact", 5, ())
    assert (card.days, card.simulated_days, card.simulated) == ((), ("2017-11-16",), True)


def test_a_seed_decides_the_model_and_an_interruption_keeps_the_best(labelled, tmp_path):
    def trained(name, seed):
        def stop_after_two(result):
            results.append(result)
            if result.number == 2:
                raise KeyboardInterrupt

        results, request = [], TrainingRequest("spectrum", SCRATCH, seed=seed)
        with pytest.raises(KeyboardInterrupt):
            train_on_labels(tmp_path / name, [labelled], request, on_epoch=stop_after_two)
        model = read_model(tmp_path / name)
        best = min(results, key=lambda result: result.validation_loss)
        assert model.card.details["training"]["best_epoch"]["number"] == best.number
        return model.last_layer[0]

    first = trained("a.keras", 1)
    assert np.array_equal(first, trained("b.keras", 1))
    assert not np.array_equal(first, trained("c.keras", 2))


def test_new_outputs_leave_the_regions_as_they_were():
    parent, spectra = open_model("spectrum"), draw_spectra(balanced_codes(40))
    card = replace(parent.card, classes=(*CLASSES, "PS", "LOBE"), parents=(0, 1, 2, 3, MSP, MSP))
    widened = Predictor(fitting._widened(parent, card)).predict(spectra).probability
    regions = np.column_stack([widened[:, :3], widened[:, 3:].sum(axis=1)])
    assert regions == pytest.approx(Predictor(parent).predict(spectra).probability, abs=1e-5)


def test_own_classes_are_learned_and_regions_without_labels_survive(
    run, labelled, simulated_pass, tmp_path
):
    timeline, truth = labelled
    codes = np.full(len(truth), UNLABELLED, np.int8)
    with project_with(tmp_path / "project", simulated_pass[0], timeline, codes) as project:
        own = class_table.add(project, "Inner", MSP, token="INNER").code
        codes[truth == MSP], codes[truth == MSH] = own, MSH
        rows = covering(timeline.samples, slice(None), codes)
        project.labels.write({1: rows}, [Provenance.painted()], "Paint")
    status, out, _ = run("train", project.folder, "-o", tmp_path / "Mine.keras", "--epochs", 4)
    assert (status, "It trains on no IF sample" in out, "Device: " in out) == (0, True, True)

    model, parent = open_model(tmp_path / "Mine.keras"), open_model("compact")
    assert model.card.classes == (*CLASSES, "INNER")
    assert model.card.ancestors[0] == parent.hash
    assert set(parent.card.days) <= set(model.card.days)
    unseen = np.repeat(np.int8([SW, IF]), 60)
    ions = draw_distributions(unseen, seed=991)
    before, after = (Predictor(m).predict(ions).probability.argmax(axis=1) for m in (parent, model))
    for code in (SW, IF):
        assert (
            np.mean(after[unseen == code] == code) > np.mean(before[unseen == code] == code) - 0.1
        )

    with Project(project.folder) as project:
        assert "Mine" in model_names(project)
    assert run("classify", project.folder, "--model", "mine", "-o", tmp_path / "out.csv")[0] == 0
    rows = list(csv.DictReader((tmp_path / "out.csv").read_text().splitlines()))
    assert list(rows[0])[7:10] == ["p_msp", "p_inner", "class"]
    inner = [row for row, code in zip(rows, truth, strict=True) if code == MSP]
    assert np.mean([(row["label"], row["class"]) == ("MSP", "INNER") for row in inner]) > 0.9
    assert all(float(row["p_msp"]) >= float(row["p_inner"]) for row in rows)

    status, out, _ = run("evaluate", project.folder, "--model", "Mine")
    assert status == 1
    assert f"Left out: {np.count_nonzero(codes != UNLABELLED):,} samples on days" in out


def test_the_papers_recipe():
    request = TrainingRequest(paper_recipe=True, seed=3)
    settings = request.settings("paper", fine_tuning=False)
    assert settings == replace(PAPER_PRESET, seed=3)
    assert (settings.epochs, settings.learning_rate, settings.patience) == (500, 1e-6, None)


@pytest.mark.parametrize(
    ("counts", "cause"),
    [
        ({}, "nothing to learn from"),
        ({UNK: 300}, "nothing to learn from"),
        ({MSH: 300, UNK: 100}, "two classes or more.* MSH 300"),
        ({MSH: 300, SW: 5}, "at least 20.* SW 5, MSH 300"),
    ],
)
def test_too_few_labels_are_explained(labelled, tmp_path, counts, cause):
    timeline, codes = labelled
    codes[:] = UNLABELLED
    codes[: sum(counts.values())] = np.repeat(list(counts), list(counts.values()))
    with pytest.raises(LabelerError, match=cause):
        train_on_labels(
            tmp_path / "m.keras", [(timeline, codes)], TrainingRequest(), DEFAULT_CLASSES
        )
    assert not (tmp_path / "m.keras").exists()


def test_the_commands_refusals(run, labelled, simulated_pass, tmp_path):
    [moments] = simulated_pass[0].rglob("*dis-moms*.cdf")
    project_with(tmp_path / "project", moments, *labelled).close()
    (mine := tmp_path / "mine.keras").write_bytes(open_model("spectrum").path.read_bytes())
    new = "-o", tmp_path / "new.keras"
    for arguments, cause in [
        (("-o", mine), "exists already"),
        (("-o", mine, "--from", mine, "--overwrite"), "the model to start from"),
        (("-o", tmp_path / "m.h5"), "ends in .keras"),
        ((*new, "--arch", "huge"), "no architecture"),
        ((*new, "--arch", "compact"), "have no distribution"),
        ((*new, "--arch", "paper", "--from", mine), "cannot become"),
        ((*new, "--seed", -1), "seed must be"),
        ((*new, "--start", utc.iso(labelled[0].extent[1])), "nothing to learn"),
    ]:
        status, _, err = run("train", tmp_path / "project", *arguments)
        assert (status, cause in err) == (1, True), err


QUICK = "--arch", "spectrum", "--epochs", 1, "--samples", 200


def test_a_second_training_takes_the_name_and_the_first_stays(
    run, labelled, simulated_pass, tmp_path
):
    folder, file = tmp_path / "project", tmp_path / "mine.keras"
    project_with(folder, simulated_pass[0], *labelled).close()
    assert run("train", folder, "-o", file, *QUICK)[0] == 0
    first = read_model(file)
    with Project(folder, edit=True) as project:
        switch_model(project, "mine")
    status, out, _ = run("train", folder, "-o", file, *QUICK, "--seed", 1, "--overwrite")
    second, renamed = read_model(file), f"mine-{first.hash[:6]}"
    assert (status, f"is now '{renamed}'" in out) == (0, True)
    assert set(classifier.classify(folder, model="mine").model) == {str(second.id)}
    with Project(folder) as project:
        for name in (renamed, first.id.short_hash, chosen_name(project)):
            assert open_model(name, project).hash == first.hash != second.hash


def test_the_project_can_be_edited_during_a_training(labelled, simulated_pass, tmp_path):
    def edit(result):
        Project(folder, edit=True).close()

    folder, request = tmp_path / "project", TrainingRequest("spectrum", epochs=1, samples=200)
    project_with(folder, simulated_pass[0], *labelled).close()
    assert training.train(folder, tmp_path / "m.keras", request, on_epoch=edit).name == "m"


def test_a_project_in_use_is_not_written_to_but_the_file_is(
    run, labelled, simulated_pass, tmp_path
):
    folder, file = tmp_path / "project", tmp_path / "mine.keras"
    with project_with(folder, simulated_pass[0], *labelled) as held:
        status, out, _ = run("train", folder, "-o", file, *QUICK)
        assert (status, "is being edited" in out, "Add a model file" in out) == (0, True, True)
        with pytest.warns(UserWarning, match="does not keep a copy"):
            history = classifier.train(folder, file, arch="spectrum", epochs=1, overwrite=True)
        assert not held.models.all()
    assert open_model(history.attrs["model"]).hash == read_model(file).hash


def test_ctrl_c_keeps_the_best_epoch_in_the_project(
    run, labelled, simulated_pass, tmp_path, monkeypatch
):
    def interrupted(*arguments, on_epoch, **options):
        def stop(result):
            on_epoch(result)
            raise KeyboardInterrupt

        train_on_labels(*arguments, on_epoch=stop, **options)

    monkeypatch.setattr(training, "train_on_labels", interrupted)
    project_with(tmp_path / "project", simulated_pass[0], *labelled).close()
    status, out, _ = run("train", tmp_path / "project", "-o", tmp_path / "m.keras", *QUICK)
    assert (status, "The project keeps it as 'm'" in out) == (130, True)
