from app.window.exchange.exporting import ExportDialog
from labeler.classes import MSH, SW
from labeler.exchange.reading import read_labels
from labeler.labels.intervals import Origin, Provenance, covering
from tests.app.window.exchange.test_exchange import focused


def test_only_checked_labels(open_window, predicted_pass, tmp_path):
    person = open_window(predicted_pass[0])
    session = person.session
    for part, code, provenance in (
        (slice(0, 10), MSH, Provenance.painted()),
        (slice(10, 20), SW, Provenance(Origin.ACCEPTED)),
    ):
        rows = covering(session.samples, part, code)
        session.project.labels.write({1: rows}, [provenance], "Label")
    person.press("Ctrl+E")
    dialog = focused(person, ExportDialog)
    person.type(str(out := tmp_path / "out.csv"))
    person.press("Alt+K")
    person.qtbot.waitUntil(dialog.only_checked.isChecked)
    assert not dialog.origins["accepted"].isEnabled()
    person.press("Return")
    person.wait()
    assert read_labels(out).intervals[1]["code"].tolist() == [MSH]
