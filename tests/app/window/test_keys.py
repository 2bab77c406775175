from collections import Counter

TAKEN_BY_MACOS = {"Ctrl+Tab", "Ctrl+Shift+Tab", "Ctrl+Space", "Ctrl+H", "Ctrl+M", "Ctrl+`"}
TAKEN_BY_MACOS |= {"Ctrl+Shift+Q", *(f"Ctrl+Shift+{digit}" for digit in "345")}
NOT_ON_A_MACBOOK = {"Del", "Ins", "Home", "End", "PgUp", "PgDown", "Enter"}


def test_each_key_does_one_thing_and_works_on_a_macbook(open_window, predicted_pass):
    entries = [entry for entry in open_window(predicted_pass[0]).window.menus.entries if entry.keys]
    uses = Counter(key for entry in entries for key in entry.keys)
    assert [key for key, count in uses.items() if count > 1 or key in TAKEN_BY_MACOS] == []
    for entry in entries:
        assert {key.rpartition("+")[2] for key in entry.keys} - NOT_ON_A_MACBOOK, entry.title
