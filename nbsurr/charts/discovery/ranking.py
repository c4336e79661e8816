"""The ranked table as a picture, and several rankings side by side."""

from collections.abc import Mapping
from typing import Any

import altair as alt
import numpy as np

from ...core.errors import check_whole
from ...core.formats import number, percent
from ...discovery.ranking_result import Ranking, compare_rankings
from ..drawing import Data, Drawing, chart, rows
from ..style import GREY, INK
from .marks import LABEL_WIDTH, by_selection, pixels, statuses

_ROW = 19
_BARS, _EFFECTS = 200, 200


@chart
def ranked_biomarkers(result: Ranking, top: int = 20, focus: str | None = None) -> Drawing:
    """The leaders' frequencies against the one that the PCER needs, and each effect's median and middle 80%."""
    table = result.ranked
    table = table[(table["rank"] <= check_whole("top", top, 1, 5_000)) | (table.index == focus)]
    lines = rows(
        name=table.index,
        label=[f"{rank}. {name}" for name, rank in table["rank"].items()],
        place=range(len(table)),
        frequency=table["frequency"],
        pcer=[number(value, 4) for value in table["pcer"]],
        status=statuses(table["selected"]),
        effect=table["median_effect"],
        low=table["effect_q10"],
        high=table["effect_q90"],
        path=table["path_frequency"],
    )
    needed = result.selection.threshold
    limit = [] if np.isnan(needed) else rows(frequency=needed, text=f"PCER {result.arguments['pcer']:g}")
    leaders = ", ".join(f"{name} {percent(share)}" for name, share in table["frequency"].head(5).items())
    return Drawing(
        _ranked_layout,
        {"lines": lines, "limit": limit},
        f"How often each biomarker is among a subsample's top {result.selection.top}: {leaders}.",
        {"top": result.selection.top},
        {"chosen": focus or ""},
    )


def _ranked_layout(lines: Data, limit: Data, top: int) -> Any:
    y = alt.Y("label:N", title=None, sort=alt.EncodingSortField("place", op="min"))
    tooltip = [
        alt.Tooltip("name:N", title="biomarker"),
        alt.Tooltip("frequency:Q", format=".0%"),
        alt.Tooltip("pcer:N", title="PCER"),
        alt.Tooltip("effect:Q", title="median effect", format=".2f"),
        alt.Tooltip("path:Q", title="path to the outcome", format=".0%"),
    ]
    named = alt.Chart(lines).encode(y=y.axis(labelLimit=LABEL_WIDTH, ticks=False, domain=False), tooltip=tooltip)
    bare = alt.Chart(lines).encode(y=y.axis(None), tooltip=tooltip)
    share = alt.X("frequency:Q", title=f"Subsamples with it in the top {top}").scale(domain=[0, 1])
    share = share.axis(format="%", tickCount=4, orient="top")
    lit = alt.ExprRef("datum.name == chosen ? 0.3 : 0.01")
    highlight: dict[str, Any] = {"color": GREY, "opacity": lit, "cursor": "pointer"}
    frequencies = alt.layer(
        named.mark_bar(**highlight, aria=False).encode(x=alt.value(0), x2=alt.value(_BARS)),
        named.mark_bar(size=11, cursor="pointer", aria=False).encode(x=share, color=by_selection()),
        alt.Chart(limit).mark_rule(strokeDash=[4, 3], aria=False).encode(x=share),
        alt.Chart(limit)
        .mark_text(baseline="top", dy=3, fontSize=11, aria=False)
        .encode(x=share, y=alt.value("height"), text="text:N"),
    )
    effect = alt.X("low:Q", title="Log odds ratio per SD").axis(tickCount=5, orient="top")
    effects = alt.layer(
        bare.mark_bar(**highlight, aria=False).encode(x=alt.value(0), x2=alt.value(_EFFECTS)),
        alt.Chart(lines).transform_sample(1).mark_rule(color=INK, opacity=0.5, aria=False).encode(x=alt.datum(0)),
        bare.mark_rule(strokeWidth=2, aria=False).encode(x=effect, x2="high:Q", color=by_selection()),
        bare.mark_circle(size=55, opacity=1, aria=False).encode(x="effect:Q", color=by_selection()),
    )
    height = alt.Step(_ROW)
    return (
        alt.hconcat(
            frequencies.properties(width=_BARS, height=height),
            effects.properties(width=_EFFECTS, height=height),
            spacing=22,
        )
        .resolve_scale(y="shared")
        .add_params(alt.param("chosen", value=""))
    )


@chart
def ranking_comparison(rankings: Mapping[str, Ranking], top: int = 10) -> Drawing:
    """The frequency and rank, for each outcome, of the biomarkers that are in the `top` for any."""
    table = compare_rankings(rankings, top)
    y, width = 34 + _ROW * np.arange(len(table)), 110
    bars, words = [], rows(x=-8, y=y, text=table.index, align="right")
    for place, outcome in enumerate(map(str, rankings)):
        part, x = table[outcome], place * (width + 65)
        known = part["rank"].notna().to_numpy()
        part = part[known]
        ends = x + width * part["frequency"]
        bars += rows(x=x, x2=ends, full=x + width, y=y[known], status=statuses(part["selected"]))
        labels = [f"{share:.0%} #{rank:.0f}" for share, rank in zip(part["frequency"], part["rank"], strict=True)]
        words += rows(x=x + width + 4, y=y[known], text=labels, align="left")
        words += rows(x=x, y=12, text=outcome, align="left")
    leaders = "; ".join(f"{outcome}: {ranking.table.index[0]}" for outcome, ranking in rankings.items())
    return Drawing(_comparison_layout, {"bars": bars, "words": words}, f"Rankings side by side. First for {leaders}.")


def _comparison_layout(bars: Data, words: Data) -> Any:
    line = alt.Chart(bars).encode(**pixels())
    return alt.layer(
        line.mark_rule(strokeWidth=11, color=GREY, opacity=0.15, aria=False).encode(x2="full:Q"),
        line.mark_rule(strokeWidth=11, aria=False).encode(x2="x2:Q", color=by_selection().legend(orient="top")),
        alt.Chart(words)
        .mark_text(align=alt.ExprRef("datum.align"), limit=LABEL_WIDTH, aria=False)
        .encode(**pixels(), text="text:N"),
    ).properties(width=1, height=1, title=alt.Title("Frequency and rank, by outcome", frame="bounds"))
