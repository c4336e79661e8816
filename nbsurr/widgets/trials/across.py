"""What the two explorers across trials share."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import ipywidgets

from ... import charts
from ...findings.across_trials import describe_accuracy
from ..explorer import ExplorerBase
from ..text import TableView, TextView, heading, hint
from ..view import ChartView
from .effects import EffectsPlot

Widgets = Sequence[ipywidgets.Widget]


class AcrossExplorer(ExplorerBase):
    """A subclass gives its own controls and tabs, and says in `chosen` which arguments the controls stand for."""

    def __init__(self, result: Any, controls: Widgets, tabs: Mapping[str, Widgets]) -> None:
        super().__init__(result)
        self._settled = result
        self.plot = EffectsPlot()
        self.restore = ipywidgets.Button(description="Bring them all back")
        self.adopt(result)
        self.arrange(
            [
                *controls,
                heading(f"Leave {result.noun}s out"),
                hint("Click a bubble to refit without it, and its cross to bring it back."),
                TextView(lambda shown: f"Left out: {', '.join(shown.arguments['exclude']) or 'none'}."),
                self.restore,
            ],
            {
                "Effects": [self.plot, ChartView(charts.correlation_intervals)],
                "Forest plots": [ChartView(charts.forest_plots)],
                "Certainty": [ChartView(charts.profile_likelihood), TableView(lambda shown: shown.methods())],
                "Predictions": [
                    ChartView(charts.observed_against_predicted),
                    TextView(describe_accuracy),
                    TableView(lambda shown: shown.leave_one_out(shown.checked_units)),
                ],
                "Influence": [
                    hint(f"The graded correlation and the verdict without each {result.noun}."),
                    TableView(lambda shown: shown.influence(shown.checked_units)),
                ],
                **tabs,
            },
        )
        self.plot.chart.observe(lambda change: self.toggle(change.new.get("name")), "clicked")
        self.restore.on_click(lambda _: self.refit(exclude=[]))
        self.observe(lambda change: setattr(self, "_settled", change.new), "result")

    def chosen(self) -> dict[str, Any]:
        raise NotImplementedError

    def rough(self, exclude: list[str]) -> Callable[[], Any] | None:
        """A quick stand-in for the refit without these units, where that is slow."""
        return None

    def refit(self, **changes: Any) -> None:
        if not self.adopting:
            arguments = {"exclude": self.shown.arguments["exclude"], **self.chosen(), **changes}
            self.recompute(partial(self._settled.update, **arguments), self.rough(arguments["exclude"]))

    def toggle(self, unit: str | None) -> None:
        """Leave a unit out, or bring it back."""
        if unit is not None:
            excluded = self.shown.arguments["exclude"]
            self.refit(exclude=[name for name in excluded if name != unit] if unit in excluded else [*excluded, unit])

    def report_parameters(self) -> dict[str, Any]:
        return {"new_trial": self.plot.new_trial}
