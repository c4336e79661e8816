"""Users' files as DataFrames."""

from os import PathLike

import pandas as pd


def read_table(source: str | PathLike[str] | pd.DataFrame) -> pd.DataFrame:
    """The table in a file. A DataFrame is returned as it is."""
    return source if isinstance(source, pd.DataFrame) else pd.read_csv(source)
