"""The role of each column of a list: as the user says, or else as its heading or cells show."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Final

from labeler.errors import LabelerError, option
from labeler.exchange.formats import headings
from labeler.exchange.formats.headings import DURATIONS, ROLES, SIDES, TIME_ROLES, ZONE
from labeler.exchange.formats.sheet import Sheet, Unclear
from labeler.exchange.formats.times import ANY_TIME, CLOCK, DAY, NUMBER, RANGE, TIME, part_of

_SHAPES: Final = {"R": RANGE, "D": DAY, "C": CLOCK, "T": TIME, " ": ".*"}
_ENDING: Final = "stop|end|exit|last|final"
_AMBIGUOUS: Final = ("from", "to", "t", "min", "mms")
"""These may also head regions, a temperature, a minimum and a Mach number."""
# With no header, the shapes of the first columns give their roles.
_ORDERS: Final = {"[TDR]": "start", "D[CR]": "date start", "[TD][TD]": "start stop"}
_ORDERS.update({"DCDC|CDCD": "start start stop stop", "DDCC": "start stop start stop"})


def _given(sheet: Sheet, text: str) -> dict[int, str]:
    given, names = {}, [heading.lower() for heading in sheet.headings]
    for place, item in enumerate(text.lower().split(",")):
        name, _, role = (part.strip() for part in item.rpartition("="))
        named = int(name) - 1 if name.isdecimal() else [*names, name].index(name)
        if role and role not in ROLES:
            raise LabelerError(f"{option('columns')} takes {', '.join(ROLES)}; not '{role[:60]}'")
        if role and not 0 <= (named if name else place) < len(names):
            raise LabelerError(f"it has no column {name[:60] or place + 1}")
        given[named if name else place] = role
    return {number: role for number, role in given.items() if role}


def _without_header(sheet: Sheet, is_class: Callable[[str], bool], label: str) -> list[str]:
    """The documented order: the times, the label, and a note."""
    numbers = range(len(sheet.columns))
    shapes = [next((s for s in _SHAPES if sheet.any_match(n, _SHAPES[s])), "") for n in numbers]
    leading = "".join(shape or " " for shape in shapes).partition(" ")[0]
    roles = next((_ORDERS[each].split() for each in _ORDERS if re.fullmatch(each, leading)), [])
    plain = [shapes[n] != " " or sheet.all_match(n, r"[-+−\d.,e]+|mms.?\d|[AP]M") for n in numbers]
    enough = [any if n == len(roles) else all for n in numbers]
    named = [not plain[n] and enough[n](map(is_class, sheet.sample(n))) for n in numbers]
    # Numbers are no class where a title could be a header, or something else gives the class.
    coded = not (any(named) or label or sheet.preamble.strip())
    for n in numbers[len(roles) :]:
        codes = coded and roles[-1:] == ["stop"] and all(map(is_class, sheet.sample(n) or "?"))
        if "note" not in roles and "label" not in roles and (codes or named[n]):
            roles.append("label")
        else:
            roles.append("other" if plain[n] and "note" not in roles else "note")
    return roles


def _by_headings(sheet: Sheet) -> list[str]:
    keys, roles = sheet.keys, list(map(headings.role_of, sheet.headings))
    crossings = {"time", "kind", "direction"} <= {*keys} and "label" not in roles
    for n, key in enumerate(keys):
        if n and not key and roles[n - 1] in SIDES and sheet.all_match(n, CLOCK):
            roles[n] = roles[n - 1]  # One heading over a date and its clock time.
        elif key == "parent" or (roles[n] == "label" and key != "label" and "label" in keys):
            roles[n] = "metadata" if key == "parent" else "other"
        elif key in _AMBIGUOUS and not sheet.any_match(n, rf"{ANY_TIME}|(mms.?)?\d+(\.0)?"):
            roles[n] = "other"
    if {"taiendtime", "finishtime"} <= {*keys}:  # When the data centre was done with a segment.
        roles[keys.index("finishtime")] = "other"
    return ["other" if crossings and role in SIDES else role for role in roles]


def _choose_sides(sheet: Sheet, roles: list[str]) -> None:
    """Two of a kind are start and stop. Any other clock time completes a side that lacks one."""
    kinds: dict[tuple[str, str], list[int]] = {}
    for n in sheet.having("date", "clock") if not sheet.having(*SIDES) else ():
        name = "" if n in sheet.given else sheet.keys[n].rstrip("012")
        kinds.setdefault((roles[n], name), []).append(n)
    for first, second in (pair for pair in kinds.values() if len(pair) == 2):
        roles[first], roles[second] = SIDES
    for n in sheet.having("clock"):
        dated = [s for s in SIDES if {part_of(sheet, m) for m in sheet.having(s)} == {"date"}]
        completed = dated[0] if dated and part_of(sheet, n) == "clock" else "other"
        roles[n] = completed if "start" in roles else "start"
    if not sheet.having(*SIDES, "range"):  # Such as jet_start and jet_end, or the only time.
        shape = CLOCK if "date" in roles else ANY_TIME
        times = [n for n in sheet.undecided() if sheet.any_match(n, shape)]
        for side, words in zip(SIDES, ("start|begin|entry", _ENDING), strict=True):
            if len(named := [n for n in times if re.search(words, sheet.keys[n])]) == 1:
                roles[named[0]] = side
        if len(times) == 1 and not sheet.having("stop", "date", *DURATIONS):
            roles[times[0]] = "start"
    for n in sheet.having("start", "date") if not sheet.having("stop", *DURATIONS) else ():
        roles[n] = "range" if sheet.any_match(n, RANGE) else roles[n]


def with_roles(sheet: Sheet, columns: str, is_class: Callable[[str], bool], label: str) -> Sheet:
    """`columns` and `label` are the options. What stays in doubt is left to `check_roles`."""
    given = _given(sheet, columns)
    found = _by_headings(sheet) if any(sheet.headings) else _without_header(sheet, is_class, label)
    taken = {"label", "probe"} & {*given.values()}
    roles = [given.get(n, "other" if role in taken else role) for n, role in enumerate(found)]
    sheet = replace(sheet, roles=roles, given={*given})
    _choose_sides(sheet, roles)
    for n in sheet.having(*DURATIONS) if sheet.having("stop", "range") else ():
        roles[n] = "other"
        sheet.given.add(n)
    for n in sheet.undecided():
        if "probe" not in roles and sheet.all_match(n, r"mms[ _-]?[1-4]"):
            roles[n] = "probe"
    for n, key in enumerate(sheet.keys):  # Such a heading is the label's if its words are classes.
        vague = re.search("(type|kind|category|name|tag|region|label|class)s?$", key)
        free = n not in given and "label" not in roles and not label
        if vague and free and sheet.all_match(n, r"\D+") and all(map(is_class, sheet.sample(n))):
            roles[n] = "label"
    return sheet


def check_roles(sheet: Sheet) -> None:
    """Refuse a list in which a column with no role could change the times or the spacecraft."""
    times = [n for n in sheet.undecided() if sheet.any_match(n, ANY_TIME)]
    if not sheet.having("start", "date", "range"):
        missing = zip(times or [0, 1], [s for s in SIDES if s not in sheet.roles], strict=False)
        names = " or ".join(map(sheet.name, times[:4])) or "any column"
        choice = ",".join(f"{n + 1}={side}" for n, side in missing)
        raise Unclear(f"nothing says that {names} is the start", "columns", choice)
    for roles in (("label",), ("probe",), ("range",), DURATIONS):
        for n in sheet.having(*roles)[1:]:
            raise sheet.unclear(n, f"and an earlier one could both be the {roles[0]}")
    clocks = sum(part_of(sheet, n) in ("time", "clock", "hour") for n in sheet.having(*TIME_ROLES))
    open_ended = not sheet.having("stop", "range", *DURATIONS) and not sheet.has("direction")
    for n in sheet.undecided():
        key, wanted = sheet.keys[n], clocks < 1 + ("stop" in sheet.roles)
        # An identifier is never the stop, nor is a time that is named for something else.
        known = "id$|^id|name|file|mlt" + ("" if "label" in sheet.roles else "|time|date")
        ending = n in times and (re.search(_ENDING, key) or not re.search(known, key))
        if open_ended and (ending or re.search("^(length|span|elapsed)|duration", key)):
            raise sheet.unclear(n, "could be one of the times", *SIDES, "duration")
        if sheet.all_match(n, "[AP]M") or (wanted and part_of(sheet, n) == "clock"):
            raise sheet.unclear(n, "could be part of the start or the stop", *SIDES)
        hinted = re.search(f"^({headings.PROBE})|({headings.PROBE}|craft)$|^$", key)
        if hinted and "probe" not in sheet.roles and sheet.all_match(n, r"[1-4]([.,]0*)?"):
            raise sheet.unclear(n, "could be the spacecraft", "probe", "label")


def check_zone(sheet: Sheet) -> None:
    """Refuse a list that may not be in UTC, unless each of its times says where it is."""
    timed = sheet.having(*TIME_ROLES)
    doubts = [sheet.name(n) for n in timed if headings.may_name_zone(sheet.headings[n])]
    for n in sheet.having("other", "note"):
        named = re.fullmatch("(time)?zone|tz|(utc|time)offset", sheet.keys[n])
        zones = r"(?!UTC?$|GMT$|Z$|\+?[0:]+$)" + (".+" if named else rf"({ZONE}|[+-]\d\d:\d\d)")
        doubts += [sheet.name(n)] if sheet.any_match(n, zones) else []
    zone_words = " ".join(re.findall(r"(?i)(?<!magnetic )\b([a-z]+) time", sheet.preamble))
    if not sheet.has("simulated") and (
        re.search(ZONE, sheet.preamble) or headings.is_place(zone_words)
    ):
        doubts.append("the text above its rows")
    zoned = re.compile(rf".*:\d\d[\d.,]* ?(Z|UTC?|GMT|[+-]\d\d?:?\d*)|{NUMBER}")
    clocks = [sheet.columns[n] for n in timed if part_of(sheet, n) != "date"]
    if doubts and not (clocks and all(all(map(zoned.fullmatch, cells)) for cells in clocks)):
        raise Unclear(f"{doubts[0]} may name a time zone", "time-zone", "UTC", "Europe/Berlin")
