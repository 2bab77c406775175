import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import numpy as np
import pytest

from labeler import utc
from labeler.classes import MSH, SW
from labeler.errors import LabelerError
from labeler.labels.intervals import Provenance, intervals
from labeler.project import backups
from labeler.project.database import DamagedProject, StorageError
from labeler.project.lock import ProjectInUse
from labeler.project.notes import Note
from labeler.project.project import FORMAT_VERSION, Project, file_of
from tests.made_up import crossing_at


def label(project, start, stop, code=SW, count=1):
    starts = (start + np.arange(count) * (stop - start)) * utc.SECOND
    rows = intervals(starts, starts + (stop - start) * utc.SECOND, code)
    return project.labels.write({1: rows}, [Provenance.painted()], "Label")


def stored(folder):
    with Project(folder) as project:
        return project.labels.intervals(1)["code"].tolist()


@pytest.fixture
def folder(tmp_path):
    with Project.create(tmp_path / "my labels, été") as project:
        label(project, 0, 10)
    return project.folder


def test_the_journal_is_one_that_is_safe_on_nfs(folder):
    with Project(folder, edit=True) as project:
        assert project.database.query("PRAGMA journal_mode") == [("truncate",)]
        assert project.database.query("PRAGMA synchronous") == [(2,)]


def test_a_newer_format_is_refused_untouched(folder):
    with closing(sqlite3.connect(file_of(folder))) as connection:
        connection.execute(f"PRAGMA user_version = {FORMAT_VERSION + 1}")
    before = {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    with pytest.raises(LabelerError, match="upgrade MMS Labeler"):
        Project(folder, edit=True)
    assert before == {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_second_editor_is_told_who_holds_it_until_that_one_dies(folder):
    hold = (
        "import sys, pathlib; from labeler.project.project import Project; "
        "kept = Project(pathlib.Path(sys.argv[1]), edit=True); print(flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", hold, folder], **pipes) as holder:
        holder.stdout.readline()
        with pytest.raises(ProjectInUse, match=f"process {holder.pid}"):
            Project(folder, edit=True)
        assert stored(folder) == [SW]
        holder.kill()
    with Project(folder, edit=True) as project:
        label(project, 10, 20, MSH)
    assert stored(folder) == [SW, MSH]


def test_a_full_disk_says_so_and_changes_nothing(folder):
    with Project(folder, edit=True) as project:
        project.database.query("PRAGMA max_page_count = 1")
        with pytest.raises(StorageError, match="disk is full"):
            label(project, 0, 1, MSH, count=5000)
        assert project.labels.intervals(1)["code"].tolist() == [SW]
        project.database.query("PRAGMA max_page_count = 100000")
        label(project, 10, 20, MSH)
    assert stored(folder) == [SW, MSH]


def test_a_read_only_project_says_so_at_once_and_can_still_be_read(tmp_path_factory):
    if os.name != "posix":
        pytest.skip("it needs POSIX permissions")
    folder = tmp_path_factory.mktemp("read-only")
    with Project.create(folder) as project:
        label(project, 0, 10)
    file_of(folder).chmod(0o444)
    # Root may write anything, so it gives that right up.
    humbly = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    if humbly and not shutil.which("setpriv"):
        pytest.skip("root needs setpriv to feel permissions")
    program = (
        "import sys, pathlib; from labeler.project.project import Project; "
        "at = pathlib.Path(sys.argv[1]); "
        "print(len(Project(at).labels.intervals(1))); Project(at, edit=True)"
    )
    done = subprocess.run(
        [*humbly, sys.executable, "-c", program, folder], capture_output=True, text=True
    )
    assert done.stdout.strip() == "1"
    assert "read-only" in done.stderr.splitlines()[-1]


DAMAGE = {
    "overwritten": lambda file: file.write_bytes(b"junk" * 5000),
    "emptied": lambda file: file.write_bytes(b""),
    "cut": lambda file: file.write_bytes(file.read_bytes()[:9000]),
    "zeroed": lambda file: file.write_bytes(
        file.read_bytes()[:8192].ljust(file.stat().st_size, b"\0")
    ),
    "deleted": lambda file: file.unlink(),
}


@pytest.mark.parametrize("how", DAMAGE)
def test_a_damaged_project_is_restored_from_its_backup(folder, run, how):
    DAMAGE[how](file_of(folder))
    with pytest.raises(DamagedProject, match="mms-labeler restore"):
        Project(folder, edit=True)
    assert run("restore", folder)[0] == 0
    assert stored(folder) == [SW]
    assert len(list(folder.glob("replaced-*.sqlite"))) == (how != "deleted")


def test_a_flipped_bit_is_refused_or_changes_nothing(folder):
    def contents():
        with Project(folder) as project:
            labels = project.labels.intervals(1).tolist(), list(project.labels.provenance)
            return labels, project.notes.within(1), project.classes, project.history.undoable

    with Project(folder, edit=True) as project:
        label(project, 20, 21, MSH, count=300)
        project.notes.add([Note(1, 0, 5, "A note")])
    file, sound, refusals = file_of(folder), contents(), []
    whole = np.fromfile(file, np.uint8)
    random = np.random.default_rng(0)
    for place in [*range(100), *random.choice(np.flatnonzero(whole), 400)]:
        damaged = whole.copy()
        damaged[place] ^= 1 << random.integers(8)
        damaged.tofile(file)
        try:
            assert contents() == sound, place
        except LabelerError as error:
            refusals.append(str(error))
    assert len(refusals) > 200  # Many builds of SQLite leave old bytes in unused space.
    assert all("mms-labeler restore" in each for each in refusals)


def test_nothing_is_written_without_the_edit_lock(folder, tmp_path):
    (model := tmp_path / "model.keras").write_bytes(b"weights")
    before = file_of(folder).read_bytes()
    with Project(folder) as project:
        for write in (
            lambda: label(project, 0, 10, MSH),
            lambda: project.notes.add([Note(1, 0, 5, "A note")]),
            lambda: project.verdicts.give([crossing_at(5)]),
            lambda: project.models.keep("mine", model),
            lambda: project.set_roots([tmp_path]),
            lambda: project.database.query("DELETE FROM notes"),
            project.history.undo,
        ):
            with pytest.raises(StorageError, match="read-only"):
                write()
    assert file_of(folder).read_bytes() == before


def test_a_change_behind_the_editors_back_stops_its_writing(folder):
    with Project(folder, edit=True) as project:
        with closing(sqlite3.connect(file_of(folder))) as other, other:
            other.execute("DELETE FROM settings WHERE key = 'head'")
        with pytest.raises(StorageError, match="changed by another"):
            label(project, 0, 10, MSH)


@pytest.mark.skipif(os.name != "posix", reason="Windows refuses to rename an open project")
def test_a_folder_renamed_while_open_is_named_as_the_cause(folder):
    with Project(folder, edit=True) as project:
        renamed = folder.rename(folder.with_name("renamed"))
        with pytest.raises(StorageError, match="renamed"):
            label(project, 10, 20, MSH)
    assert stored(renamed) == [SW]


def test_data_are_found_after_moving_with_the_project_and_then_being_left(tmp_path):
    (data := tmp_path / "first" / "data").mkdir(parents=True)
    Project.create(data.with_name("project"), [data]).close()
    second = data.parent.rename(tmp_path / "second")
    with Project(second / "project", edit=True) as project:
        label(project, 0, 10)
    with Project((second / "project").rename(tmp_path / "alone")) as project:
        assert project.roots == [second / "data"]


def test_a_sound_project_is_not_replaced_unasked(folder, run):
    status, _, err = run("restore", folder)
    assert (status, "is not damaged" in err) == (1, True)


def test_restore_passes_over_a_damaged_backup(folder):
    [good] = backups.backups_of(file_of(folder))
    good.with_name("2099-01-01T000000.sqlite").write_bytes(b"junk" * 999)
    assert backups.newest_sound(file_of(folder)) == good


def test_backups_roll_but_each_recent_day_keeps_one(folder):
    [today] = backups.backups_of(file_of(folder))
    for day in range(1, 21):
        for hour in range(10, 13):
            shutil.copy(today, today.with_name(f"2020-03-{day:02}T{hour}0000.sqlite"))
    today.unlink()
    assert backups.back_up(file_of(folder))
    assert backups.back_up(file_of(folder)) is None
    names = [backup.stem for backup in backups.backups_of(file_of(folder))]
    assert len({name[:10] for name in names}) == backups.DAYS_KEPT
    assert names[backups.LATEST_KEPT :] == [f"2020-03-{d:02}T120000" for d in range(17, 7, -1)]


def test_a_large_project_keeps_three_copies_and_prefers_earlier_days(folder):
    with Project(folder, edit=True) as project:
        label(project, 20, 21, MSH, count=150_000)
    [newest, *_] = backups.backups_of(file_of(folder))
    for name in (
        "2020-03-01T100000",
        "2020-03-02T100000",
        "2020-03-02T110000",
        "2020-02-01T100000",
    ):
        shutil.copy(newest, newest.with_stem(name))
    with Project(folder, edit=True) as project:
        label(project, 0, 5, MSH)
    _, *earlier = backups.backups_of(file_of(folder))
    assert [backup.stem for backup in earlier] == ["2020-03-02T110000", "2020-03-01T100000"]


def test_labels_outlive_their_data(simulated_pass, tmp_path):
    data = shutil.copytree(
        simulated_pass[0], tmp_path / "data", ignore=shutil.ignore_patterns("*dist*")
    )
    with Project.create(tmp_path / "project", [data]) as project:
        samples = project.timeline(1).samples
        rows = intervals(samples.epoch[[10]], samples.stop[[19]], MSH)
        project.labels.write({1: rows}, [Provenance.painted()], "Label")
        moved = data.rename(tmp_path / "moved")
        assert "no such file" in str(project.timeline(1).archive.problems[0])
        [file] = moved.rglob("*dis-moms*.cdf")
        file.rename(file.with_name(file.name.rpartition("_v")[0] + "_v9.0.0.cdf"))
        project.set_roots([moved])
        codes, _ = project.labels.at(1, project.timeline(1).samples.centre)
        assert np.flatnonzero(codes == MSH).tolist() == list(range(10, 20))
