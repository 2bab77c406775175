"""Keeping people's text as text in a spreadsheet, which runs a cell that begins like a formula."""

import re

# Text that already looks guarded gets one more apostrophe, so that taking one off is exact.
_RISKY = re.compile(r"'*[\s=+\-@＝＋－＠]")  # noqa: RUF001


def as_text(text: str) -> str:
    """What to write in a CSV cell."""
    return "'" + text if _RISKY.match(text) else text


def from_text(cell: str) -> str:
    """The inverse of `as_text`."""
    return cell[1:] if cell.startswith("'") and _RISKY.match(cell) else cell
