"""Charts of endpoints that are times to event."""

from typing import Any

import altair as alt

from ...core.errors import InputError
from ..drawing import Data, Drawing, chart, rows
from ..style import BLUE, ORANGE

ARM_COLOURS = alt.Scale(domain=["control", "treated"], range=[ORANGE, BLUE])


@chart
def kaplan_meier(result: Any) -> Drawing:
    """Each arm's Kaplan-Meier curve with its 95% band, for the endpoints that are times. Units are pooled."""
    curves = result.curves
    if curves.empty:
        raise InputError("There are no survival curves: they need a time to event, and three patients in an arm.")
    roles = curves.drop_duplicates("role")
    titles = {"surrogate": "Surrogate", "true": "True endpoint"}
    return Drawing(
        _curves,
        {"curves": rows(**{name: curves[name] for name in curves.columns.drop("endpoint")})},
        f"Kaplan-Meier curves of {' and '.join(roles['endpoint'])} in the control and treated arms.",
        {"panels": tuple((row.role, f"{titles[row.role]}: {row.endpoint}") for row in roles.itertuples())},
    )


def _curves(curves: Data, panels: tuple[tuple[str, str], ...]) -> Any:
    share = alt.Axis(format=".0%", tickCount=5, title="Free of the event")
    base = alt.Chart().encode(
        x=alt.X("time:Q", title="Time", scale=alt.Scale(nice=False), axis=alt.Axis(tickCount=6, grid=False)),
        color=alt.Color("arm:N", scale=ARM_COLOURS, title=None, legend=alt.Legend(symbolType="stroke")),
    )
    band = base.mark_area(opacity=0.18).encode(y=alt.Y("lower:Q", axis=share), y2="upper:Q")
    line = base.mark_line(strokeWidth=2).encode(
        y=alt.Y("survival:Q", axis=share, scale=alt.Scale(domain=[0, 1])),
        strokeDash=alt.StrokeDash("arm:N", scale=alt.Scale(domain=["control", "treated"], range=[[5, 3], [1, 0]])),
    )
    points = base.mark_point(opacity=0, size=80).encode(
        y="survival:Q",
        tooltip=[
            "arm:N",
            "time:Q",
            alt.Tooltip("survival:Q", format=".1%", title="free of the event"),
            alt.Tooltip("at_risk:Q", title="at risk"),
        ],
    )
    width = 520 if len(panels) == 1 else 280
    return alt.hconcat(
        *(
            alt.layer(band, line, points, title=title, width=width, height=240).transform_filter(alt.datum.role == role)
            for role, title in panels
        ),
        data=curves,
    )
