import numpy as np
import pytest

from labeler.classes import DEFAULT_CLASSES, MSH, MSP, UNK
from labeler.errors import LabelerError
from labeler.labels.intervals import Provenance, intervals
from labeler.project import class_table
from labeler.project.project import Project


@pytest.fixture
def project(tmp_path):
    with Project.create(tmp_path / "night side") as made:
        yield made


def test_own_classes_get_codes_keys_and_colours_of_their_own_up_to_the_limit(project):
    added = [class_table.add(project, f"Plasma sheet {n}", MSP) for n in range(15)]
    assert project.classes == (*DEFAULT_CLASSES, *added)
    assert [each.code for each in added] == list(range(4, 19))
    assert [each.key for each in added] == [*"6789", *[""] * 11]
    assert [each.token for each in added[:2]] == ["PS", "PS2"]
    assert len({each.colour for each in project.classes}) == 20
    with pytest.raises(LabelerError, match="at most 20"):
        class_table.add(project, "One more", MSP)


@pytest.mark.parametrize(
    "token", ["msh", "Ps", "a,b", "=A1", "6", "P S", "ÖL", "ß", "nan", "NA", "A" * 17, "lobe"]
)
def test_a_token_is_unique_and_safe_in_any_file(project, token):
    class_table.add(project, "Lobe", MSP, token="PS")
    with pytest.raises(LabelerError):
        class_table.add(project, "Other", MSP, token=token)
    assert len(project.classes) == 6


@pytest.mark.parametrize("name", ["", "  ", "=1+1", "solar WIND", "sw", "x" * 41, "a\0b"])
def test_a_name_is_unique_and_no_formula(project, name):
    with pytest.raises(LabelerError):
        class_table.add(project, name, MSP, token="X")


def test_a_name_may_be_in_any_script_but_the_parent_is_a_region(project):
    assert class_table.add(project, "Плазменный слой", MSH).token == "CLASS"
    with pytest.raises(LabelerError, match="part of one of the regions"):
        class_table.add(project, "Cusp", UNK)


def test_a_used_class_stays_even_after_an_undo(project):
    used, unused = (class_table.add(project, name, MSP) for name in ("Lobe", "Mantle"))
    rows = intervals(np.array([0]), np.array([10**10]), used.code)
    project.labels.write({1: rows}, [Provenance.painted()], "Label")
    project.history.undo()
    for kept in (used, DEFAULT_CLASSES[0]):
        with pytest.raises(LabelerError, match="cannot be removed"):
            class_table.remove(project, kept)
    class_table.remove(project, unused)
    assert project.classes == (*DEFAULT_CLASSES, used)


def test_the_command_adds_changes_lists_and_removes(run, tmp_path):
    Project.create(folder := tmp_path / "p").close()
    assert run("classes", folder, "--add", "Plasma sheet", "--parent", "magnetosphere")[0] == 0
    status, out, _ = run("classes", folder, "--change", "ps", "--name", "CPS", "--colour", "AA0000")
    assert (status, out.splitlines()[-1].split()) == (0, ["4", "PS", "6", "MSP", "#aa0000", "CPS"])
    assert run("classes", folder, "--add", "Lobe")[0] == 2
    assert "not a colour" in run("classes", folder, "--change", "PS", "--colour", "red")[2]
    assert "the classes are SW, IF" in run("classes", folder, "--remove", "lobe")[2]
    assert "CPS" not in run("classes", folder, "--remove", "cps")[1]
