"""Changing a project's table of classes: the paper's five, and its own."""

import re
from collections.abc import Sequence
from dataclasses import astuple, replace
from itertools import count
from typing import Final

from labeler.classes import DEFAULT_CLASSES, REGIONS, TOKENS, RegionClass
from labeler.errors import LabelerError
from labeler.project.project import Project

MOST_CLASSES: Final = 20
LONGEST_NAME: Final = 40
LONGEST_TOKEN: Final = 16
FIRST_OWN_CODE: Final = 4
OWN_KEYS: Final = "6789"

_TOKEN = re.compile(rf"[A-Z][A-Z0-9_]{{0,{LONGEST_TOKEN - 1}}}")
# Spreadsheets and pandas would read these as something other than a word.
_RESERVED = {"NA", "NAN", "NULL", "NONE", "INF", "INFINITY", "TRUE", "FALSE", "UNLABELLED"}
# Far from the five default colours, and from each other, on light and on dark.
_COLOURS = (
    *("#882255", "#5b4fc4", "#999933", "#66ccc4", "#8c5a2b", "#ee8fb0", "#1f5f8b", "#a6d854"),
    *("#e6339a", "#55702a", "#7f8c99", "#ffb38a", "#7a1fa2", "#b8c4ff", "#c2a878"),
)


def is_own(region: RegionClass) -> bool:
    return region.code >= FIRST_OWN_CODE


def find(classes: Sequence[RegionClass], word: str) -> RegionClass:
    """The class with this token or name, in any letter case."""
    for region in classes:
        if word.strip().casefold() in _words(region):
            return region
    tokens = ", ".join(region.token for region in classes)
    raise LabelerError(f"there is no class {word!r}; the classes are {tokens}")


def suggest_token(name: str, classes: Sequence[RegionClass]) -> str:
    """A free token for a name: the initials of several words, or the one word."""
    words = re.findall(r"[A-Z][A-Z0-9]*", name.upper()) or ["CLASS"]
    stem = ("".join(word[0] for word in words) if len(words) > 1 else words[0])[: LONGEST_TOKEN - 2]
    taken = _RESERVED | {word.upper() for region in classes for word in _words(region)}
    options = (stem + (str(number) if number > 1 else "") for number in count(1))
    return next(token for token in options if token not in taken)


def suggest_colour(classes: Sequence[RegionClass]) -> str:
    used = {region.colour for region in classes}
    return next((colour for colour in _COLOURS if colour not in used), _COLOURS[0])


def add(
    project: Project, name: str, parent: int, *, token: str = "", colour: str = ""
) -> RegionClass:
    """Add a class that counts as the region `parent`. It takes the first free key from 6 to 9."""
    classes = project.classes
    if len(classes) >= MOST_CLASSES:
        raise LabelerError(f"a project holds at most {MOST_CLASSES} classes")
    if parent not in REGIONS:
        regions = ", ".join(TOKENS[code] for code in REGIONS)
        raise LabelerError(f"a class must be part of one of the regions {regions}")
    codes, keys = {region.code for region in classes}, {region.key for region in classes}
    added = RegionClass(
        next(code for code in count(FIRST_OWN_CODE) if code not in codes),
        _checked_token(token or suggest_token(name, classes), classes),
        _checked_name(name, classes),
        _checked_colour(colour or suggest_colour(classes)),
        next((key for key in OWN_KEYS if key not in keys), ""),
        parent,
    )
    project.database.insert("classes", [astuple(added)])
    return added


def change(
    project: Project, region: RegionClass, *, name: str | None = None, colour: str | None = None
) -> RegionClass:
    """Rename or recolour a class. Its token, code and parent stay, for files and models."""
    others = [each for each in project.classes if each.code != region.code]
    changed = replace(
        region,
        name=region.name if name is None else _checked_name(name, others),
        colour=region.colour if colour is None else _checked_colour(colour),
    )
    columns: dict[str, object] = {"name": changed.name, "colour": changed.colour}
    project.database.update("classes", columns, "code = ?", region.code)
    return changed


def why_kept(project: Project, region: RegionClass) -> str:
    """Why a class cannot be removed; empty if it can."""
    if not is_own(region):
        return f"{region.token} is one of the {len(DEFAULT_CLASSES)} classes that every project has"
    if project.labels.ever_used(region.code):
        return f"{region.token} has been used: it is in the labels, or in their undo history"
    return ""


def remove(project: Project, region: RegionClass) -> None:
    """Remove an own class that was never used."""
    if reason := why_kept(project, region):
        raise LabelerError(f"{reason}, so it cannot be removed")
    project.database.delete("classes", "code = ?", region.code)


def _words(region: RegionClass) -> tuple[str, str]:
    return region.token.casefold(), region.name.casefold()


def _check_free(word: str, classes: Sequence[RegionClass]) -> None:
    """Imports know a class by its token or its name, so no word may stand for two."""
    for region in classes:
        if word.casefold() in _words(region):
            raise LabelerError(f"{word!r} already stands for {region.token} ({region.name})")


def _checked_token(token: str, classes: Sequence[RegionClass]) -> str:
    given = token.strip()
    if not given.isascii() or not _TOKEN.fullmatch(token := given.upper()):
        raise LabelerError(
            f"{given[:LONGEST_NAME]!r} cannot be a class's token: use up to {LONGEST_TOKEN} "
            "letters A to Z, digits and underscores, with a letter first"
        )
    if token in _RESERVED:
        raise LabelerError(f"{token} cannot be a class's token: other programs read it as a value")
    _check_free(token, classes)
    return token


def _checked_name(name: str, classes: Sequence[RegionClass]) -> str:
    name = " ".join(name.split())
    # A first sign such as = or + would make a formula of the name in a spreadsheet.
    if not (name[:1].isalnum() and name.isprintable() and len(name) <= LONGEST_NAME):
        raise LabelerError(
            f"a class's name starts with a letter or digit, and has at most {LONGEST_NAME} "
            f"characters; {name[:LONGEST_NAME]!r} does not fit"
        )
    _check_free(name, classes)
    return name


def _checked_colour(colour: str) -> str:
    found = re.fullmatch(r"#?([0-9a-f]{6})", colour.strip().lower())
    if not found:
        raise LabelerError(f"{colour[:LONGEST_NAME]!r} is not a colour; write it like #882255")
    return "#" + found[1]
