"""What the heading of a column says: its role, and whether it names a time zone."""

import re
import zoneinfo
from typing import Final

from labeler.exchange.formats.sheet import column_key

SIDES: Final = ("start", "stop")
_UNITS: Final = {"ms": "ms(ec)?|milliseconds", "s": "s|secs?|seconds?", "min": "mm|mins?|minutes?"}
_UNITS.update(h="hh|hr?s?|hours?", d="d|days?")
DURATIONS: Final = ("duration", *(f"duration-{unit}" for unit in _UNITS))
TIME_ROLES: Final = (*SIDES, "date", "clock", "range")
ROLES: Final = (*TIME_ROLES, *DURATIONS, "label", "probe", "note", "metadata", "other")
PROBE: Final = "probe|spacecraft|sc|sat|satellite|observatory|mms"
ZONE: Final = (
    r"(?<![A-Za-z])(?:[CEWM]ES?[TZ]|[ECMPH][SD]T|[BIJK]ST|MSK|AE[SD]T)(?![A-Za-z])"
    r"|(?:UTC?|GMT) ?[+−-][0:]*[1-9][\d:]*"
)
_HEADINGS: Final = {
    "metadata": r"(note)?author|labell?(er|edby)|source(id)?|origin|madeat|model|checked|simulated"
    r"|parent|class(name|colour)|(start|stop|epoch)tt2000|p(sw|if|msh|msp)|kind|direction",
    "label": r"(plasma|modifiednamed)?(labels?|region|class|classification)(id|code|name|label)?",
    "probe": rf"(mms)?({PROBE})(id|no|nr|num|number|name)?",
    "note": r"notes?|comments?|remarks?|description|discussion",
    "duration": r"(event|interval|time)?(duration|dur|dt|deltat)(in)?(m?s|secs?|mins?|hr?s?)?"
    r"|(duration(in)?)?(seconds|minutes|hours)",
}
_SPELLINGS: Final = {
    "start": "start begin beginning from onset",
    "stop": "stop end ending until to finish",
    "clock": "time times t epoch timestamp clock hhmm hhmmss",
    "date": "date yyyymmdd",
    "utc": "utc ut gmt",
    "year": "year yr yyyy",
    "month": "month mon",
    "day": "day dd",
    "doy": "doy dayofyear",
    "hour": "hour hr hh",
    "minute": "minute min",
    "second": "second sec ss",
    "": "interval range event of unix iso tai 0 1 2",
}
_MEANING: Final = {word: kind for kind, words in _SPELLINGS.items() for word in words.split()}
_WORD = re.compile("|".join(sorted(_MEANING, key=len, reverse=True)))
_FORMAT = re.compile(rf"{_WORD.pattern}|[ymdhsfnutz]+|seconds|since|format|(in|ex)clusive")


def time_words(key: str) -> set[str]:
    """What the words of a heading mean, if all of them are about time."""
    words = _WORD.findall(key)
    return {_MEANING[word] for word in words} - {""} if "".join(words) == key else set()


def role_of(heading: str) -> str:
    """`clock` is any time that is called neither start nor stop."""
    key = column_key(heading)
    role = next((role for role, words in _HEADINGS.items() if re.fullmatch(words, key)), "other")
    if role == "duration":
        words = re.findall("[a-z]+", heading.lower().replace("duration", " "))
        units = [u for word in words for u, known in _UNITS.items() if re.fullmatch(known, word)]
        return "-".join([role, *units[:1]])
    if role != "other" or not (kinds := time_words(key)):
        return role
    if sides := [side for side in SIDES if side in kinds]:
        return sides[0] if len(sides) == 1 else "range"
    return "clock" if "clock" in kinds or kinds == {"utc"} else "date"


def is_place(text: str) -> bool:
    """Whether any of its words is one that time zones are named after."""
    if not (words := {*re.findall("[a-z]{2,}", text.lower())} - {*_MEANING, "universal", "center"}):
        return False
    places = {name.lower().rpartition("/")[2] for name in zoneinfo.available_timezones()}
    return bool(words & {*places, "local", "lt", "beijing", "china", "india", "european", "gps"})


def may_name_zone(heading: str) -> bool:
    """So may any word in brackets that is not about the format."""
    spaced = re.sub("(?<=[a-z])(?=[A-Z])", " ", heading[:200])
    aside = re.findall("[a-z]+", "".join(re.findall(r"[(\[].*", spaced.lower())))
    strange = not all(map(_FORMAT.fullmatch, aside)) or re.search(
        f"{ZONE}|^TAI|\\bTAI\\b", spaced.upper()
    )
    return bool(strange) or (not time_words(column_key(heading)) and is_place(spaced))
