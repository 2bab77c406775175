"""The columns of the lists. A row is a group: one crossing or transient, or a whole event."""

import math
from collections.abc import Callable, Sequence
from typing import Any, Final

from app.window.crossings import wording
from app.window.widgets.table import WIDEST_TIME, Column
from labeler import utc
from labeler.crossings.records import Crossing, Item, Verdict

_Group = Sequence[Item]


def _column(
    title: str, widest: str, text: Callable[[Any], str], key: Callable[[Any], Any] | None = None
) -> Column:
    return Column(title, widest, text, lambda rows: list(map(key or text, rows)))


def _length(group: _Group) -> int:
    """A transient's own, or that of the visit which a crossing opens; -1 if it is unknown."""
    item = group[0]
    if isinstance(item, Crossing):
        return -1 if item.visit is None else item.visit
    return item.stop - item.start


def _confidence(group: _Group) -> float:
    return group[0].confidence if isinstance(group[0], Crossing) else math.nan


def _angle(group: _Group) -> float:
    """A shock's θBn, or a magnetopause's shear."""
    values = group[0].values
    return values.get("theta_bn_deg", values.get("shear_deg", math.nan))


def _number(title: str, form: str, of: Callable[[_Group], float]) -> Column:
    return _column(title, "100%", lambda g: "" if math.isnan(of(g)) else form.format(of(g)), of)


def _event_kind(group: _Group) -> str:
    wrong = any(isinstance(each, Crossing) and each.impossible_order for each in group)
    return ("! " if wrong else "") + wording.KINDS[group[0].kind]


_SIGNS: Final = {Verdict.UNREVIEWED: "", Verdict.CONFIRMED: "✓"}
ITEM_COLUMNS: Final = (
    _column("Time (UTC)", WIDEST_TIME, lambda g: utc.show(g[0].start)),
    _column("Kind", "Transient", lambda g: wording.short_kind(g[0])),
    _column(
        "Visit", "00.0 min", lambda g: utc.duration(n) if (n := _length(g)) >= 0 else "", _length
    ),
    _number("Angle", "{:.0f}°", _angle),
    _number("Sure", "{:.0%}", _confidence),
    _column("Verdict", "", lambda g: _SIGNS.get(g[0].verdict, "✗")),
)
EVENT_COLUMNS: Final = (
    _column("First (UTC)", WIDEST_TIME, lambda g: utc.show(g[0].start)),
    _column("Last", "00:00:00", lambda g: wording.clock(g[-1].stop), lambda g: g[-1].stop),
    _column("Kind", "Magnetopause", _event_kind),
    _column("Count", "Count", lambda g: str(len(g)), len),
    _column("Verdict", "", wording.group_verdict),
)
MIXED_COLUMNS: Final = (
    _column("Start (UTC)", WIDEST_TIME, lambda m: utc.show(m.start)),
    _column(
        "Length", "100.0 min", lambda m: utc.duration(m.stop - m.start), lambda m: m.stop - m.start
    ),
    _column("Classes", "", lambda m: " / ".join(m.classes)),
)
