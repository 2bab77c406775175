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
from labeler.project.project import FORMAT_VERSION, Project, file_of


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
        "import sys, pathlib; from labeler.project import Project; "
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
        "import sys, pathlib; from labeler.project import Project; at = pathlib.Path(sys.argv[1]); "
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


def test_a_sound_project_is_not_replaced_unasked(folder, run):
    status, _, err = run("restore", folder)
    assert (status, "is sound" in err) == (1, True)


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
