"""Colours and text styles that read on light and dark pages, and with colour blindness."""

from typing import Any

# The palette of Okabe and Ito, less the black and yellow that vanish on one background or the other.
BLUE, ORANGE, GREEN, PURPLE, SKY, VERMILION = "#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00"
CATEGORIES = [BLUE, ORANGE, GREEN, PURPLE, SKY, VERMILION]
GREY = "#8A8A8A"
INK = "currentColor"  # the page's own text colour

_TEXT = {"labelColor": INK, "titleColor": INK, "labelFontSize": 12, "titleFontSize": 12}
CONFIG: dict[str, Any] = {
    "aria": False,  # each chart has one description, which says more than a label on every mark
    "background": "transparent",
    "font": "system-ui, Arial, sans-serif",
    "view": {"stroke": None},
    "axis": {
        **_TEXT,
        "titleFontWeight": "normal",
        "domainColor": GREY,
        "tickColor": GREY,
        "gridColor": GREY,
        "gridOpacity": 0.2,
    },
    "legend": {**_TEXT, "titleFontWeight": "normal", "orient": "bottom", "labelLimit": 300, "symbolOpacity": 1},
    "header": _TEXT,
    "title": {"color": INK, "subtitleColor": INK, "fontSize": 13, "anchor": "start"},
    "mark": {"color": BLUE},
    "text": {"color": INK, "fontSize": 12},
    "rule": {"color": INK},
    "range": {"category": CATEGORIES},
}
