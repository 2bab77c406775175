import pytest

from labeler.archive.files import scan
from labeler.archive.timeline import load_timeline
from labeler.project.project import Project


@pytest.fixture
def text_file(tmp_path):
    def written(text, name="list.csv"):
        (path := tmp_path / name).write_text(text, "utf-8", newline="")
        return path

    return written


@pytest.fixture
def project(tmp_path):
    """With no data."""
    with Project.create(tmp_path / "project") as made:
        yield made


@pytest.fixture
def labelled(run, predicted_pass, tmp_path):
    """The folder of a project on the simulated pass, labelled with its truth; and that truth."""
    data, truth = predicted_pass
    run("new", folder := tmp_path / "labelled", "--data", data)
    assert run("import", folder, truth.labels_path)[0] == 0
    return folder, truth


@pytest.fixture
def timeline(predicted_pass):
    return load_timeline(scan([predicted_pass[0]]), 1)
