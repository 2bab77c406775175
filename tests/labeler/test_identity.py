import cdflib

import classifier
import labeler


def test_labels_and_files_carry_the_name_that_was_set(run, simulated_pass, tmp_path):
    assert "Name: Ann Lee" in run("author", "--name", " Ann  Lee", "--affiliation", "IRF")[1]
    labeler.set_author(affiliation="IRF Uppsala")
    project = labeler.new_project(tmp_path / "project", simulated_pass[0])
    labeler.paint(project, "2015-01-01", "2025-01-01", "SW")
    assert labeler.read_labels(project)["author"].tolist() == ["Ann Lee"]
    [path] = classifier.export(project, tmp_path / "labels.cdf")
    attributes = cdflib.CDF(path).globalattsget()
    assert (attributes["PI_name"], attributes["PI_affiliation"]) == (["Ann Lee"], ["IRF Uppsala"])
    assert "at most" in run("author", "--name", "x" * 999)[2]
