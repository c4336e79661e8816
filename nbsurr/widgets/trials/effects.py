"""The plot of the units' effects, with a slider for a new trial."""

from typing import Any

import ipywidgets
import traitlets

from ... import charts
from ...core.formats import number
from ..text import TextView, hint
from ..view import ChartView

_STEPS = 60


class EffectsPlot(ipywidgets.VBox):
    """Shows a result of `multi_trial` or `trial_level`. `effect` and `error` are the controls of the new trial."""

    result = traitlets.Any(None)

    def __init__(self, result: Any = None) -> None:
        wide = {"style": {"description_width": "initial"}, "layout": {"width": "auto", "max_width": "560px"}}
        self.effect = ipywidgets.SelectionSlider(options=[0.0], description="New trial's surrogate effect", **wide)
        self.error = ipywidgets.BoundedFloatText(0, max=1e150, step=0.01, description="Its standard error", **wide)
        self.chart = ChartView(charts.trial_effects)
        self.text = TextView(lambda shown: str(shown.predict(**self.new_trial)))
        self._seen: dict[str, tuple[float, float]] = {}
        self._subject: Any = None
        self._offering = False
        about = hint("The standard error of a ratio is that of its logarithm. Zero takes the effect as exact.")
        super().__init__([self.chart, self.effect, self.error, about, self.text], result=result)
        self.layout.max_width = "600px"
        for control in (self.effect, self.error):
            control.observe(self._repaint, "value")

    @property
    def new_trial(self) -> dict[str, float]:
        """The arguments of `predict`."""
        return {"surrogate_effect": self.effect.value, "surrogate_se": self.error.value}

    @traitlets.observe("result")
    def _adopt(self, _: Any) -> None:
        result = self.result
        if result is None:
            return
        if (subject := (result.arguments["trial"], result.scales)) != self._subject:
            self._subject, self._seen, self._offering = subject, {}, True
            effects = result.new_effects(_STEPS)
            self.effect.options = [(number(result.surrogate.shown(effect), 2), effect) for effect in effects]
            self.effect.index = len(effects) // 2
            self._offering = False
        (early, _), (late, _) = result.observed
        self._seen |= dict(zip(result.units, zip(early, late, strict=True), strict=True))
        self._repaint(None)

    def _repaint(self, _: Any) -> None:
        if self.result is None or self._offering:
            return
        left_out = {name: self._seen[name] for name in self.result.arguments["exclude"] if name in self._seen}
        self.chart.show(self.result, **self.new_trial, left_out=left_out)
        self.text.show(self.result)
