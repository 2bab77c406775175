"""The columns of the lists. A row is a group: one crossing or transient, or a whole event."""

import math
from collections.abc import Callable, Sequence
from typing import Any, Final

from app.window.crossings import wording
from app.window.widgets.table import WIDEST_TIME, Column
from labeler import utc
from labeler.crossings.records import Crossing, Item, Kind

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


def _event(group: _Group) -> int:
    return group[0].event if isinstance(group[0], Crossing) else 0


def _confidence(group: _Group) -> float:
    return group[0].confidence if isinstance(group[0], Crossing) else math.nan


def _value(title: str, widest: str, form: str, *names: str) -> Column:
    """Whichever of some values a row has."""
    return _column(
        title,
        widest,
        lambda group: "".join(wording.value(group[0], name, form) for name in names),
        lambda group: max(group[0].values.get(name, -1) for name in names),
    )


def _event_kind(group: _Group) -> str:
    wrong = any(isinstance(each, Crossing) and each.impossible_order for each in group)
    kind: Kind = group[0].kind
    return wording.KINDS[kind] + (" !" if wrong else "")


_EVENT: Final = _column("Event", "Event", lambda g: str(_event(g) or ""), _event)
_VERDICT: Final = _column("Verdict", "", wording.group_verdict)
ITEM_COLUMNS: Final = (
    _column("Time (UTC)", WIDEST_TIME, lambda g: utc.show(g[0].start)),
    _column("Kind", "Transient", lambda g: wording.short_kind(g[0])),
    _EVENT,
    _column(
        "Visit", "00.0 min", lambda g: utc.duration(n) if (n := _length(g)) >= 0 else "", _length
    ),
    _value("Angle", "Angle", ".0f", "theta_bn_deg", "shear_deg"),
    _column(
        "Sure",
        "100%",
        lambda g: "" if math.isnan(sure := _confidence(g)) else f"{sure:.0%}",
        _confidence,
    ),
    _column("Burst", "Burst", lambda g: g[0].burst.replace("unknown", "?")),
    _VERDICT,
)
EVENT_COLUMNS: Final = (
    _column("First (UTC)", WIDEST_TIME, lambda g: utc.show(g[0].start)),
    _column("Last", "00:00:00", lambda g: wording.clock(g[-1].stop), lambda g: g[-1].stop),
    _column("Kind", "Magnetopause !", _event_kind),
    _EVENT,
    _column("Count", "Count", lambda g: str(len(g)), len),
    _VERDICT,
)
MIXED_COLUMNS: Final = (
    _column("Start (UTC)", WIDEST_TIME, lambda m: utc.show(m.start)),
    _column(
        "Length", "100.0 min", lambda m: utc.duration(m.stop - m.start), lambda m: m.stop - m.start
    ),
    _column("Classes", "", lambda m: " / ".join(m.classes)),
)
