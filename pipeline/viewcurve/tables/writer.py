"""Write a table as CSV or Parquet, by its extension."""

from pathlib import Path

import pandas as pd

from viewcurve import files
from viewcurve.errors import InputError

# What a spreadsheet would run. An id such as -esJrBWj2d8 can call nothing, and must stay as it is
# for joins to work.
_FORMULA = r"(?s)[=+@\t\r].*|-.*[^\w./ -].*"


def check_name(path: Path) -> None:
    if path.suffix.lower() not in (".csv", ".parquet") or path.is_dir():
        raise InputError(f"{path}: cannot write a table there. Name a .csv or .parquet file.")


def write(path: Path, table: pd.DataFrame) -> None:
    check_name(path)
    with files.replacing(path) as scratch:
        if path.suffix.lower() == ".parquet":
            table.to_parquet(scratch, index=False)
            return
        texts = {
            name: column.mask(column.str.fullmatch(_FORMULA), "'" + column)
            for name, column in table.select_dtypes("str").items()
        }
        table.assign(**texts).to_csv(
            scratch, index=False, float_format="%.10g", lineterminator="\n"
        )
