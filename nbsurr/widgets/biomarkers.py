"""The explorer of `biomarkers` and `rank_biomarkers`."""

from typing import Any

import ipywidgets

from .. import charts
from ..discovery.ranking_result import Ranking
from . import CPDAGViewer
from .explorer import ExplorerBase
from .text import TableView, heading, hint
from .view import ChartView

_LEADERS = 10


class Explorer(ExplorerBase):
    def __init__(self, result: Ranking) -> None:
        super().__init__(result)
        self.viewer = CPDAGViewer()
        self.ranking = ChartView(charts.ranked_biomarkers, top=_LEADERS)
        self.heatmap = ChartView(charts.biomarker_heatmap)
        self.alpha = ipywidgets.FloatText(step=0.01, description="Test level", layout={"width": "200px"})
        self.pcer = ipywidgets.FloatText(step=0.005, description="PCER", layout={"width": "200px"})
        self.adopt(result)
        settings = [heading("Rank again"), self.alpha, self.pcer, hint("Click a row to find it in the graph.")]
        self.arrange(
            [],
            {
                "Ranking and graph": [self.ranking, ipywidgets.VBox(settings), self.viewer],
                "Visits and effects": [self.heatmap, ChartView(charts.selected_effects)],
                "Table": [
                    hint("Effects are log odds ratios per SD."),
                    TableView(lambda shown: shown.ranked),
                ],
                "Against plain PC": [
                    hint("Edges in a subsample's graph. A non-chronological one joins two visits, but not forwards."),
                    TableView(Ranking.edge_counts),
                    hint("The share of the biomarkers by their number of distinct estimates."),
                    TableView(Ranking.ambiguity),
                ],
                "Missing values": [ChartView(charts.missing_pattern), ChartView(charts.missingness_graph)],
            },
        )
        self.ranking.observe(self.viewer.focus_on_click, "clicked")
        self.heatmap.observe(self._show_in_graph, "clicked")
        self.viewer.focus.observe(lambda change: self.ranking.show(self.shown, focus=change.new or None), "value")
        for control in (self.alpha, self.pcer):
            control.observe(self._update, "value")

    def move_controls(self, result: Ranking) -> None:
        self.alpha.value, self.pcer.value = result.arguments["alpha"], result.arguments["pcer"]

    def report_parameters(self) -> dict[str, Any]:
        return {"threshold": round(self.viewer.threshold.value, 6)}

    def _show_in_graph(self, change: Any) -> None:
        self.tabs.selected_index = 0
        self.viewer.focus.value = change.new.get("name", "")

    def _update(self, _: Any) -> None:
        if not self.adopting:
            self.recompute(lambda: self.shown.update(alpha=self.alpha.value, pcer=self.pcer.value))
