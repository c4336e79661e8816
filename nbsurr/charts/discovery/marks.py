"""What the biomarker charts share: marks placed in pixels, and the colours of selection."""

import math
from typing import Any

import altair as alt

from ..style import BLUE, ORANGE

LABEL_WIDTH = 170
_HEAD_LENGTH, _HEAD_ANGLE = 7, 0.4


def pixels(x: str = "x", y: str = "y") -> dict[str, Any]:
    return {"x": alt.X(f"{x}:Q").scale(None).axis(None), "y": alt.Y(f"{y}:Q").scale(None).axis(None)}


def by_selection() -> alt.Color:
    return alt.Color("status:N", title=None).scale(domain=["selected", "not selected"], range=[ORANGE, BLUE])


def statuses(selected: Any) -> list[str]:
    return ["selected" if flag else "not selected" for flag in selected]


def curve(end: complex, bend: complex, inset: float, arrow: bool) -> str:
    """An SVG path from the origin to `inset` short of `end`. As the shape of a mark of size 4, its unit is a pixel."""
    control = end / 2 + bend
    heading = (end - control) / abs(end - control)
    tip = end - inset * heading
    path = f"M0 0Q{_point(control)} {_point(tip)}"
    if arrow:
        turn = complex(math.cos(_HEAD_ANGLE), math.sin(_HEAD_ANGLE))
        left, right = (tip - _HEAD_LENGTH * heading * side for side in (turn, 1 / turn))
        path += f"M{_point(left)}L{_point(tip)} {_point(right)}"
    return path


def _point(place: complex) -> str:
    return f"{round(place.real, 1):g} {round(place.imag, 1):g}"
