import random

from labeler.classes import MSP, UNLABELLED
from labeler.project import class_table

KEYS = (
    "Space Space Return Return Backspace Shift+Space J O Ctrl+A Esc 1 3 5 6 0 A "
    "K Shift+K C X T Shift+X Ctrl+Z Ctrl+Y"
)


def test_any_run_of_keys_can_be_undone_whole(open_window, predicted_pass, qtbot):
    person, chance = open_window(predicted_pass[0]), random.Random(4)
    session = person.session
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
    assert steps > 10
    assert (session.editor.codes == UNLABELLED).all()
    assert not session.project.verdicts.of(1)
    assert not person.window.review.controller.pages["checked"].any()


def test_the_keys_do_no_harm_before_anything_is_predicted(open_window, simulated_pass):
    person = open_window(simulated_pass[0])
    person.press(
        "Space", "Return", "J", "O", "Shift+Space", "A", "Shift+A", "Ctrl+Shift+A", "Ctrl+L"
    )
    person.press("K", "C", "X", "Shift+C")
    person.wait()
    assert not person.session.project.history.undoable
    assert person.window.review.pages.counter.text() == "Page 1 of 1+"
