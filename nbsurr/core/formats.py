"""Numbers and tables as people read them."""

import math
from collections.abc import Sequence
from numbers import Integral, Real

import pandas as pd

UNDEFINED = "–"


def number(value: float, digits: int = 3) -> str:
    """`digits` decimals near 1, fewer for large values, and significant digits for tiny ones."""
    if math.isnan(value):
        return UNDEFINED
    if math.isinf(value):
        return "∞" if value > 0 else "-∞"
    size = abs(value)
    if size >= 1e9 or 0 < size < 10**-digits:
        return f"{value:.2g}"
    whole_digits = len(str(int(size)))
    return f"{value + 0.0:,.{max(digits - whole_digits + 1, 0)}f}"


def round_step(least: float) -> float:
    """The first round number, such as 0.25 or 50, that is at least this large."""
    power = 10.0 ** math.floor(math.log10(least))
    return next(power * factor for factor in (1, 2, 2.5, 5, 10) if power * factor >= least)


def interval(estimate: float, lower: float, upper: float) -> str:
    """'0.81 (0.65 to 0.90)' for a correlation or an R2, or the limits alone if there is no estimate."""
    limits = f"{lower:z.2f} to {upper:z.2f}"
    return f"anywhere from {limits}" if math.isnan(estimate) else f"{estimate:z.2f} ({limits})"


def percent(share: float) -> str:
    """A whole percentage that never rounds to certainty."""
    if math.isnan(share):
        return UNDEFINED
    if 0 < share < 0.005:
        return "under 1%"
    return "over 99%" if 0.995 <= share < 1 else f"{share:.0%}"


def count(size: int, noun: str) -> str:
    """'1 row', '1,200 rows'."""
    return f"{size:,} {noun}{'' if size == 1 else 's'}"


def cell(value: object, digits: int = 3) -> str:
    if pd.api.types.is_bool(value):
        return "yes" if value else "no"
    if isinstance(value, Integral):
        return f"{int(value):,}"
    if isinstance(value, Real):
        return number(float(value), digits)
    return UNDEFINED if value is None or value is pd.NA else str(value)


def column_cells(values: Sequence[object], digits: int = 3) -> list[str]:
    """A column as text. Whole numbers get no decimals, and a tiny value among ordinary ones no exponent."""
    floats = [value for value in values if isinstance(value, float) and math.isfinite(value)]
    least, whole = 10.0**-digits, all(value.is_integer() and abs(value) < 1e9 for value in floats)
    ordinary = any(abs(value) >= 10 * least for value in floats)

    def one(value: object) -> str:
        if isinstance(value, float) and math.isfinite(value):
            if whole:
                return cell(int(value))
            if ordinary and 0 < abs(value) < least:
                return f"<{least:.{digits}f}" if value > 0 else number(0, digits)
        return cell(value, digits)

    return list(map(one, values))


def rounded(table: pd.DataFrame, digits: int = 3) -> pd.DataFrame:
    """`table` with every cell as text."""
    columns = {place: column_cells(column.tolist(), digits) for place, (_, column) in enumerate(table.items())}
    return pd.DataFrame(columns, index=table.index, dtype=object).set_axis(table.columns, axis=1)


def table_html(table: pd.DataFrame, digits: int = 3) -> str:
    """An escaped HTML table, in which Jupyter does not typeset `$x$`."""
    with pd.option_context("display.max_colwidth", None):
        return rounded(table, digits).to_html(border=0, index_names=False, classes="mathjax_ignore")
