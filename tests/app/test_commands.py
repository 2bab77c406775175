import configparser
import os
import re
import shlex
import shutil
import subprocess
import sys
from importlib import metadata
from pathlib import Path

import pytest

from app import logs, system_libraries
from app.cli import COMMANDS
from labeler import folders
from labeler.project.project import Project


def imported_by(program):
    listing = "; import sys; print(*{name.split('.')[0] for name in sys.modules})"
    return set(
        subprocess.check_output([sys.executable, "-c", program + listing], text=True).split()
    )


def test_help_imports_nothing_heavy():
    assert not imported_by("import app.cli") & {"numpy", "PyQt6", "tensorflow", "keras"}


def test_no_part_of_the_window_imports_tensorflow():
    modules = imported_by(
        "import importlib, pkgutil, app.window as window; "
        "[importlib.import_module(each.name) "
        "for each in pkgutil.walk_packages(window.__path__, 'app.window.')]"
    )
    assert "PyQt6" in modules
    assert not modules & {"tensorflow", "keras"}


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_has_help_and_is_in_the_manual(run, name):
    status, out, _ = run(name, "--help")
    assert (status, "Usage" in out) == (0, True)
    assert not re.search(r"<[a-z]\w|\{[A-Z]", out)
    assert f"`{name}`" in (Path(__file__).parents[2] / "docs" / "commands.md").read_text("utf-8")


def test_the_list_of_commands_has_whole_summaries_and_a_version(run):
    assert "..." not in run("--help")[1].partition("Commands:")[2]
    assert run("--version")[:2] == (0, f"mms-labeler {metadata.version('mms-labeler')}\n")


def test_a_mistyped_command_is_not_taken_for_a_path(run, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    status, _, err = run("clasify", "data", "-o", "out.csv")
    assert (status, "Did you mean classify?" in err) == (2, True)
    (tmp_path / "clasify").mkdir()
    assert "mms-labeler open" in run("clasify", "--help")[1]


def test_a_path_that_the_system_refuses_is_named(run):
    status, _, err = run("info", "x" * 300)
    assert (status, "x" * 300 in err) == (1, True)


def test_a_path_may_not_fit_the_outputs_encoding(tmp_path):
    command = [sys.executable, "-m", "app", "new", tmp_path / "日本"]
    out = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert rb"\u65e5" in out


@pytest.mark.parametrize(
    ("command", "name"), [("classify", "a.csv"), ("crossings", "a.csv"), ("plot", "a.png")]
)
def test_useless_requests_say_why(run, predicted_pass, tmp_path, command, name):
    folder = predicted_pass[0]
    # The day's field file reaches into this range, and no ion file does.
    err = run(command, folder, "-o", tmp_path / name, "--start", "2017-11-16 20:00")[2]
    assert "nearest file is mms1_fpi" in err
    (tmp_path / "file").touch()
    assert "is not a folder" in run(command, folder, "-o", tmp_path / "file" / name)[2]
    (tmp_path / name).symlink_to(next(folder.rglob("*dis-moms*.cdf")))
    assert "MMS data file" in run(command, folder, "-o", tmp_path / name, "--overwrite")[2]


def test_no_output_takes_the_place_of_a_pipe(run, predicted_pass, tmp_path):
    if os.name != "posix":
        pytest.skip("it needs a named pipe")
    os.mkfifo(pipe := tmp_path / "out.csv")
    assert run("classify", predicted_pass[0], "-o", pipe, "--overwrite")[0] == 1
    assert pipe.is_fifo()


def test_no_output_poses_as_a_newer_data_file(run, predicted_pass, tmp_path):
    output = tmp_path / "mms1_fpi_fast_l2_dis-moms_20171116000000_v9.0.0.cdf"
    assert run("classify", predicted_pass[0], "-o", output)[0] == 1
    assert not output.exists()


def test_a_second_project_is_not_passed_over(run, simulated_pass, tmp_path):
    for name in "ab":
        run("new", tmp_path / name, "--data", simulated_pass[0])
    status, _, err = run("info", tmp_path / "a", tmp_path / "b")
    assert (status, "both projects" in err) == (1, True)


def test_a_project_finds_data_that_moved_with_it_or_is_told(run, simulated_pass, tmp_path):
    light = shutil.ignore_patterns("*dist*")
    shutil.copytree(simulated_pass[0], tmp_path / "old" / "data", ignore=light)
    run("new", tmp_path / "old" / "project", "--data", tmp_path / "old" / "data")
    project = (tmp_path / "old").rename(tmp_path / "new") / "project"
    assert run("info", project)[0] == 0
    elsewhere = (tmp_path / "new" / "data").rename(tmp_path / "elsewhere")
    assert run("folders", project)[0] == 3
    assert run("folders", project, "--data", elsewhere)[:2] == (0, f"{elsewhere}: 2 data files\n")
    assert run("info", project)[0] == 0


def test_a_new_project_is_never_made_over_an_old_one(run, simulated_pass, tmp_path):
    assert run("new", tmp_path, "--data", simulated_pass[0])[0] == 0
    status, _, err = run("new", tmp_path)
    assert (status, "is a project already" in err) == (1, True)
    with Project(tmp_path) as project:
        assert (project.roots, project.simulated) == ([simulated_pass[0]], True)


@pytest.mark.parametrize("start", ["2019-01-01", "2017-11-16 20:00"])
def test_an_empty_range_names_the_nearest_data(run, simulated_pass, start):
    status, _, err = run("info", simulated_pass[0], "--start", start)
    assert (status, "samples from 2017-11-16" in err) == (1, True)


def test_doctor_names_a_missing_library_and_what_works(run, monkeypatch):
    if sys.platform != "linux":
        pytest.skip("system libraries are checked on Linux")
    monkeypatch.setitem(system_libraries.X11_LIBRARIES, "libabsent.so.9", "libabsent9")
    status, out, _ = run("doctor")
    assert status == 1
    assert "sudo apt-get install libabsent9\n" in out
    assert "NOT WORKING" not in out
    assert str(folders.cache()) in out


def test_the_desktop_entry_runs_this_installation(run, monkeypatch, tmp_path):
    if sys.platform != "linux":
        pytest.skip("desktop entries are for Linux")
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    assert run("desktop")[0] == 0
    file = configparser.ConfigParser(interpolation=None)
    file.read(tmp_path / "applications" / "mms-labeler.desktop")
    assert Path(file["Desktop Entry"]["Icon"]).is_file()
    command = shlex.split(file["Desktop Entry"]["Exec"].replace("%F", "--help"))
    assert "classify" in subprocess.check_output(command, text=True, cwd=tmp_path)


def test_a_crash_leaves_a_log_that_later_launches_keep():
    start = [sys.executable, "-c"], "from app import logs; logs.start(); "
    subprocess.run([*start[0], start[1] + "import os; os.abort()"])
    subprocess.run([*start[0], start[1]], check=True)
    [log] = folders.logs().iterdir()
    assert "Fatal Python error" in log.read_text()


def test_old_logs_go_but_no_other_programs():
    folders.logs().mkdir()
    for number in range(logs.KEPT + 5):
        (folders.logs() / f"20200101T000000Z-{number}.log").touch()
    (other := folders.logs() / "0-batch-job.log").touch()
    subprocess.run([sys.executable, "-c", "from app import logs; logs.start()"], check=True)
    assert (other.exists(), len(list(folders.logs().iterdir()))) == (True, logs.KEPT + 1)
