"""The one JSON form of arguments and results: NaN is null, and infinities are "inf" and "-inf"."""

import dataclasses
import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from .errors import InputError


def to_json(value: Any) -> Any:
    """`value` made of strict JSON types. An object chooses its own form with a `to_json` method."""
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, float):
        return value if math.isfinite(value) else None if math.isnan(value) else str(value)
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, list | tuple | pd.Index):
        return [to_json(item) for item in value]
    if isinstance(value, Mapping | pd.Series):
        return {_key(key): to_json(item) for key, item in value.items()}
    if isinstance(value, pd.DataFrame):
        return to_json({"index": value.index, "columns": value.columns, "data": value.to_numpy(dtype=object)})
    if value is pd.NA or value is pd.NaT:
        return None
    if hasattr(value, "to_json"):
        return value.to_json()
    if dataclasses.is_dataclass(value):
        return {field.name: to_json(getattr(value, field.name)) for field in dataclasses.fields(value)}
    raise InputError(f"{value!r} has no JSON form. Use text, numbers, True or False, lists and dicts.")


def _key(key: object) -> str:
    return ",".join(map(str, key)) if isinstance(key, tuple) else str(key)
