"""An analysis's remaining options, as its report template declares them."""

from collections.abc import Mapping
from importlib import import_module
from inspect import signature
from typing import Any

import ipywidgets

from ...reports.catalog import template_parameters
from ...reports.parameters import Parameter
from .fields import ColumnsField, Field
from .forms import Form
from .guesses import Table

# The data, and the arguments that the forms of the second step set.
_NOT_OPTIONS = (
    *("data", "counts", "treatment", "control", "treated", "surrogate", "true", "trial", "correlation"),
    *("outcome", "landmark", "horizon", "patient", "visit", "markers"),
)


class OptionField(Field):
    """A box to tick, or one to type in as on the command line. Left empty, it gives the default."""

    def __init__(self, parameter: Parameter) -> None:
        self._parameter = parameter
        if parameter.type == "bool":
            control = ipywidgets.Checkbox(parameter.default, indent=False)
        else:
            unset = parameter.default in (None, (), [], {})
            control = ipywidgets.Text(placeholder="" if unset else parameter.word(parameter.default))
        about = parameter.help[:1].upper() + parameter.help[1:]
        super().__init__(parameter.name.replace("_", " ").capitalize(), [control], about)

    @property
    def value(self) -> Any:
        typed = self.controls[0].value
        if isinstance(typed, bool):
            return typed
        return self._parameter.parse(typed.strip()) if typed.strip() else self._parameter.default

    def set(self, value: Any) -> None:
        if self._parameter.type == "bool":
            self.controls[0].value = self._parameter.convert(value, text=True)
        else:
            usual = value in (self._parameter.default, [], {})
            self.controls[0].value = "" if usual else self._parameter.word(value)


class Options(Form):
    def __init__(self, analysis: str, table: Table) -> None:
        self.analysis, self.columns = analysis, table.names
        taken = signature(getattr(import_module("nbsurr"), analysis)).parameters
        parameters = [parameter for parameter in template_parameters(analysis) if parameter.name in taken]
        self.declared = {parameter.name for parameter in parameters}
        self._defaults = {parameter.name: parameter.default for parameter in parameters}
        super().__init__(
            {
                parameter.name: ColumnsField(table, "Covariates", "Baseline factors to adjust for.")
                if parameter.name == "covariates"
                else OptionField(parameter)
                for parameter in parameters
                if parameter.name not in _NOT_OPTIONS
            }
        )

    @property
    def arguments(self) -> dict[str, Any]:
        """Those that differ from their defaults, None included. Raises InputError for one of the wrong type."""
        values = {name: field.value for name, field in self.fields.items()}
        return {
            name: value
            for name, value in values.items()
            if value != self._defaults[name] and (value is not None or self._defaults[name])
        }

    def fill(self, arguments: Mapping[str, Any]) -> bool:
        return super().fill({**self._defaults, **arguments})
