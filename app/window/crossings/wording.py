"""Crossings, events and transients in words."""

import math
from collections.abc import Sequence
from typing import Final

from labeler import utc
from labeler.crossings.records import Crossing, Item, Kind, Transient, TransientType, Verdict
from labeler.project.verdicts import count_items

KINDS: Final = {
    Kind.BOW_SHOCK: "Bow shock",
    Kind.MAGNETOPAUSE: "Magnetopause",
    Kind.TRANSIENT: "Transient",
}
VERDICTS: Final = {
    Verdict.UNREVIEWED: "",
    Verdict.CONFIRMED: "Confirmed",
    Verdict.REJECTED: "Rejected",
    Verdict.TRANSIENT: "Transient",
}
TYPES: Final = {
    TransientType.HOT_FLOW_ANOMALY: "Hot flow anomaly",
    TransientType.SPONTANEOUS_HOT_FLOW_ANOMALY: "Spontaneous hot flow anomaly",
    TransientType.FORESHOCK_BUBBLE: "Foreshock bubble",
    TransientType.FORESHOCK_CAVITY: "Foreshock cavity",
    TransientType.SLAMS: "SLAMS",
    TransientType.UNKNOWN: "No type",
}


def clock(time: int) -> str:
    return utc.show(time)[11:]


def short_kind(item: Item) -> str:
    if isinstance(item, Transient):
        return KINDS[item.kind]
    direction = "in" if item.direction > 0 else "out"
    warning = " !" if item.impossible_order else ""
    return f"{'BS' if item.kind is Kind.BOW_SHOCK else 'MP'} {direction}{warning}"


def value(item: Item, name: str, form: str) -> str:
    """Empty where the files give none, and with ≈ where it rests on poor moments."""
    if name not in item.values:
        return ""
    rough = isinstance(item, Crossing) and name in item.approximate
    return f"{'≈' if rough else ''}{item.values[name]:{form}}"


def _phrase(item: Item, template: str, form: str, *names: str) -> str:
    texts = [value(item, name, form) for name in names]
    return template.format(*texts) if all(texts) else ""


def _vector(item: Item, template: str, form: str, name: str) -> str:
    return _phrase(item, template + " ({}, {}, {})", form, *map(name.format, "xyz"))


def _line(*phrases: str) -> str:
    return ";  ".join(filter(None, phrases))


def summary(item: Item) -> list[str]:
    """What it is, and its main values."""
    if isinstance(item, Transient):
        kind = TYPES[item.type] if item.type else "Foreshock transient"
        return [
            f"{kind}, {clock(item.start)} to {clock(item.stop)}",
            _line(
                _phrase(item, "B {} to {} nT", ".1f", "b_min_nt", "b_max_nt"),
                _phrase(item, "lowest speed {} km/s", ".0f", "speed_min_kms"),
            ),
        ]
    direction = "inbound" if item.direction > 0 else "outbound"
    time = utc.show(item.time, 3 if item.exact else 0)[11:]
    event = f", event {item.event}" if item.event else ""
    lines = [
        f"{KINDS[item.kind]}, {direction}, {time}{' (set by hand)' if item.exact else ''}{event}",
        "Impossible order: the crossing before led to another side"
        if item.impossible_order
        else "",
        _line(
            _phrase(item, "θBn {}° ± {}°", ".0f", "theta_bn_deg", "theta_bn_spread_deg"),
            _phrase(item, "coplanar {}°", ".0f", "theta_bn_coplanarity_deg"),
            _phrase(item, "shear {}°", ".0f", "shear_deg"),
            _phrase(item, "Mach {}", ".1f", "mach_alfven"),
            _phrase(item, "pressure {} nPa", ".1f", "pressure_npa"),
        ),
        _line(
            _phrase(item, "B {} → {} nT", ".1f", "b_up_nt", "b_down_nt"),
            _phrase(item, "n {} → {} cm⁻³", ".1f", "n_up_cc", "n_down_cc"),
        ),
    ]
    for name, window in zip(("upstream", "downstream"), item.windows, strict=True):
        if not window:
            lines.append(f"No window {name}: select one, and press Q here")
    return list(filter(None, lines))


def describe(item: Item) -> str:
    """Everything that the lists say of it."""
    lines = summary(item)
    if isinstance(item, Crossing):
        confidence = "" if math.isnan(item.confidence) else f", confidence {item.confidence:.2f}"
        sides = zip(("Upstream", "Downstream"), item.windows, item.own_windows, strict=True)
        lines += [
            _line(
                _phrase(item, "Field jump {}", ".2f", "b_jump"),
                _phrase(item, "density jump {}", ".2f", "n_jump"),
            ),
            _line(
                _vector(item, "Model normal", ".2f", "normal_{}"),
                _vector(item, "by coplanarity", ".2f", "coplanarity_{}"),
            ),
            _line(
                _vector(item, "B up", ".1f", "b{}_up_nt"),
                _vector(item, "down", ".1f", "b{}_down_nt"),
            ),
            _line(
                _vector(item, "V up, km/s", ".0f", "v{}_up_kms"),
                _phrase(item, "T up {} eV", ".0f", "t_up_ev"),
            ),
            "≈ depends on moments that are measured poorly" if item.approximate else "",
            *(
                f"{side} window {' to '.join(map(clock, span))}{', set by hand' if own else ''}"
                for side, span, own in sides
                if span
            ),
            f"Between {clock(item.earliest)} and {clock(item.latest)}",
            f"From the {item.source}{confidence}",
        ]
    x, y, z = item.position_re
    burst = " to ".join(map(clock, item.burst_span)) if item.burst_span else item.burst
    lines += [
        "" if math.isnan(x) else f"At ({x:.1f}, {y:.1f}, {z:.1f}) Earth radii, GSE",
        f"Burst data: {burst}",
        VERDICTS[item.verdict],
    ]
    return "\n".join(filter(None, lines))


def describe_group(group: Sequence[Item]) -> str:
    if len(group) == 1:
        return describe(group[0])
    return f"{count_items(group)}, {clock(group[0].start)} to {clock(group[-1].stop)}"


def group_verdict(group: Sequence[Item]) -> str:
    """Their common verdict, or how many are confirmed."""
    if len({each.verdict for each in group}) == 1:
        return VERDICTS[group[0].verdict]
    return f"{sum(each.verdict is not Verdict.UNREVIEWED for each in group)} of {len(group)}"
