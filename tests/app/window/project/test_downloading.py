import re

import pytest
from PyQt6.QtWidgets import QCommandLinkButton

from app.window.main_window import OPEN_WINDOWS
from app.window.project.download_addresses import Addresses
from app.window.widgets import theme
from labeler.download import services
from labeler.errors import LabelerError


@pytest.fixture
def centre(data_centre, simulated_pass):
    """Serves the simulated pass with its mark removed, as a stand-in for real data."""
    for path in simulated_pass[0].rglob("*.cdf"):
        data_centre.files[path.name] = path.read_bytes().replace(b"Simulated", b"Stand_ins")
    return data_centre


def measured(person, folder):
    dialog = person.window.views["Download data…"]
    dialog.start.setText("2017-11-16")
    dialog.stop.setText("17 Nov 2017")
    dialog.folder.setText(str(folder))
    dialog.go.click()
    person.wait()
    return dialog


def test_from_an_empty_window_to_data_with_a_stop_between(
    open_window, centre, simulated_pass, tmp_path, qtbot
):
    person, folder = open_window(), tmp_path / "my data"
    offers = person.window.welcome.findChildren(QCommandLinkButton)
    offers.sort(key=lambda button: button.y())
    assert [each.text() for each in offers] == ["Open a folder", "Download a range", "Try the demo"]
    offers[1].click()
    dialog = measured(person, folder)
    assert dialog.go.text().startswith("Download 3 files")
    assert not folder.exists()

    centre.fail("file=mms1_fpi_fast_l2_dis-dist", stall_after=500_000)
    dialog.go.click()
    qtbot.waitUntil(lambda: len(person.session.samples) > 0, timeout=60_000)
    qtbot.waitUntil(lambda: any(folder.rglob(".*dis-dist*.part")))
    assert person.session.jobs.named("download")
    assert not person.window.welcome.isVisible()
    dialog.go.click()
    person.wait()
    assert "Stopped" in dialog.status.text()
    assert not person.session.timeline.dist_files

    measured(person, folder)
    assert dialog.sizes["dis-moms"].text() == "1 here already"
    dialog.go.click()
    qtbot.waitUntil(lambda: bool(person.session.timeline.dist_files), timeout=60_000)
    assert centre.requests_for("dis-dist")[-1].range
    assert person.session.roots == [folder]
    assert len(person.session.samples) == len(simulated_pass[1].epoch)


def test_real_data_stay_out_of_a_simulated_project(open_window, centre, predicted_pass, tmp_path):
    person, folder = open_window(predicted_pass[0]), tmp_path / "real"
    person.choose("Download data…")
    dialog = measured(person, folder)
    dialog.products["dis-dist"].setChecked(False)
    assert dialog.go.text().startswith("Download 2 files")
    centre.fail("_fgm_", 9, status=404)
    dialog.go.click()
    assert "Downloaded 1 file. 1 file failed" in person.warning()
    person.wait()
    assert person.session.project.roots == [predicted_pass[0]]
    dialog.open_data.click()
    [window] = OPEN_WINDOWS
    assert (window.session.roots, window.session.project.simulated) == ([folder], False)


def test_addresses_are_saved_for_the_command_too(open_window, data_centre, monkeypatch):
    variable = services.variable(services.SPDF)
    monkeypatch.delenv(variable)
    person = open_window()
    person.choose("Download data…")
    addresses = Addresses(person.window.views["Download data…"])
    assert not addresses.fields[services.SDC].isEnabled()
    addresses.fields[services.SPDF].setText("no address")
    with pytest.raises(LabelerError, match="address of SPDF"):
        addresses.save()
    addresses.fields[services.SPDF].setText(data_centre.environment[variable])
    addresses.save()
    assert services.address(services.SPDF) == data_centre.environment[variable]


def test_a_time_with_only_moments_offers_its_distributions_after_their_size(
    open_window, centre, tmp_path
):
    (folder := tmp_path / "moments").mkdir()
    name = next(name for name in centre.files if "dis-moms" in name)
    (folder / name).write_bytes(centre.files[name])
    theme.settings().setValue("download-folder", str(folder))
    person = open_window(folder)
    view = person.window.analysis.distribution
    assert view.download.isVisible()
    assert not centre.requests_for("")
    view.download.click()
    person.wait()
    dialog = person.window.views["Download data…"]
    assert re.fullmatch(r"Download 1 file, [\d.]+ MB", dialog.go.text())
    assert len(list(folder.rglob("*.cdf"))) == 1
    dialog.go.click()
    person.qtbot.waitUntil(lambda: view.chart.kind == "3D velocity space", timeout=60_000)
    assert not view.download.isVisible()
    assert len(list(folder.rglob("*.cdf"))) == 2
