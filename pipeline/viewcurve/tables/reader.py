"""The one reader of users' tables. Every cell is text until a caller asks for something else."""

import csv
import io
import re
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd
from bs4 import UnicodeDammit

from viewcurve.errors import InputError, suggest

_DELIMITERS = ",;\t|"
_TITLE_LINES = 50  # how far down the header may be


@dataclass(frozen=True)
class Table:
    path: Path
    cells: pd.DataFrame  # stripped text, indexed by line number
    delimiter: str

    def __contains__(self, column: str) -> bool:
        return column in self.cells

    def text(self, column: str) -> pd.Series:
        if column not in self:
            raise InputError(
                f"{self.path} has no column '{column}'. {suggest(column, self.cells.columns)}"
            )
        return self.cells[column]

    def plain(self, column: str) -> pd.Series:
        """The text in lower case, with wide digits and no-break spaces as ordinary ones."""
        text = self.text(column)
        odd = ~text.str.isascii()
        return (text.mask(odd, text[odd].str.normalize("NFKC")) if odd.any() else text).str.lower()

    def error(self, line: int, message: str) -> InputError:
        return InputError(f"{self.path}, line {line}: {message}")

    def refuse(self, bad: pd.Series, column: str, message: str) -> None:
        """Stop at the first bad cell of a column, if there is one."""
        if bad.any():
            line = bad.idxmax()
            raise self.error(line, f"{column} is {self.cells[column][line]!r}. {message}")


def column_name(header: str) -> str:
    """`Start s ` and `start_s` name one column."""
    return re.sub(r"\s+", "_", header.strip().lower())


def read(path: Path, key: str) -> Table:
    """The table whose header is the first line that names the column `key`."""
    if not path.is_file():
        raise InputError(f"{path} is missing. Add it; docs/data.md shows its form.")
    decoded = UnicodeDammit(path.read_bytes(), user_encodings=["utf-8", "windows-1252"])
    text = io.StringIO(decoded.unicode_markup, newline=None)
    header_line, delimiter, names = _header(path, text, key)

    try:  # The spare column catches a row that is one cell too long.
        cells = pd.read_csv(
            text,
            sep=delimiter,
            header=None,
            names=range(len(names) + 1),
            dtype=str,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
        ).fillna("")
    except pd.errors.ParserError as error:
        reason = re.sub(r"(?<=line )\d+", lambda n: str(int(n[0]) + header_line), str(error))
        raise InputError(f"{path}: {reason.strip()}. Check its quotes and separators.") from None
    if not isinstance(cells.index, pd.RangeIndex):  # what pandas makes of a long first row
        raise _too_many_cells(path, header_line + 1, delimiter)

    heights = 1 + sum(cells[c].str.count("\n").to_numpy() for c in cells)
    cells.index = header_line + 1 + np.cumsum(heights) - heights
    cells = cells.apply(lambda column: column.str.strip())
    if (spill := cells.pop(len(names)) != "").any():
        raise _too_many_cells(path, spill.idxmax(), delimiter)
    cells.columns = names
    cells = cells.loc[(cells != "").any(axis=1), [bool(name) for name in names]]
    # Files joined end to end repeat their header.
    repeats = cells[cells[key].str.lower() == key].map(column_name).eq(cells.columns).all(axis=1)
    return Table(path, cells.drop(repeats.index[repeats]), delimiter)


def _header(path: Path, text: io.StringIO, key: str) -> tuple[int, str, list[str]]:
    for number, line in enumerate(islice(text, _TITLE_LINES), start=1):
        for delimiter in _DELIMITERS:
            rows = csv.reader(
                [line[: csv.field_size_limit()]], delimiter=delimiter, skipinitialspace=True
            )
            names = [column_name(cell) for cell in next(rows)]
            if key in names:
                if twice := next((n for n in names if n and names.count(n) > 1), None):
                    raise InputError(
                        f"{path}, line {number}: '{twice}' heads two columns. Keep one."
                    )
                return number, delimiter, names
    raise InputError(
        f"{path} has no header with a '{key}' column. Save it as CSV, with the column names above "
        "the rows; docs/data.md shows its form."
    )


def _too_many_cells(path: Path, line: int, delimiter: str) -> InputError:
    return InputError(
        f"{path}, line {line}: there are more cells than the header has names. "
        f"Put quotes around any value that holds {delimiter!r}."
    )
