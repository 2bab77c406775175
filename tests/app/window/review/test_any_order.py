import random

from labeler.classes import MSP, UNLABELLED
from labeler.project import class_table

KEYS = "Space Space Return Return Backspace Esc 1 3 5 6 0 A K Shift+K C X T Shift+X Ctrl+Z Ctrl+Y"


def test_any_run_of_keys_can_be_undone_whole(open_window, predicted_pass, qtbot):
    person, chance = open_window(predicted_pass[0]), random.Random(4)
    session, review = person.session, person.window.review.state
    class_table.add(session.project, "Plasma sheet", MSP)
    session.reload_classes()
    person.wait()
    for key in chance.choices(KEYS.split(), k=150):
        person.press(key)
        if chance.random() < 0.2:  # Most keys come before the last one has been taken in.
            qtbot.wait(15)
    undo = person.window.menus.find("Undo")
    steps = 0
    while undo.isEnabled():
        undo.trigger()
        steps += 1
    person.wait()
    assert steps > 15
    assert (session.editor.codes == UNLABELLED).all()
    assert not session.project.verdicts.of(1)
    assert not review.marks.skipped.any()


def test_the_keys_do_no_harm_before_anything_is_predicted(open_window, simulated_pass):
    person = open_window(simulated_pass[0])
    person.press(*KEYS.split(), "Shift+A", "Ctrl+Shift+A", "Shift+C")
    assert not person.session.project.history.undoable
    parts = person.window.review
    assert "Once there are predictions" in parts.queue.table.notice
