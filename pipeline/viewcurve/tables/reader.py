"""The one reader of users' tables: delimited text, workbooks and Parquet.

Every cell is text until a caller asks for something else.
"""

import csv
import gzip
import io
import re
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import IO
from unicodedata import normalize

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from bs4 import UnicodeDammit
from python_calamine import CalamineError

from viewcurve import errors
from viewcurve.errors import InputError, suggest

TEXT = (".csv", ".tsv", ".txt")
WORKBOOKS = (".xlsx", ".xls", ".ods")
SUFFIXES = (*TEXT, *WORKBOOKS, ".parquet")
MOST_BYTES, MOST_ROWS = 2 * 10**9, 50 * 10**6  # for what is read whole; event logs are not
TITLE_LINES = 50  # how far down the header may be
_BLOCK = 1 << 24
_DELIMITERS = ",;\t|"
_SPLIT = "Divide it into several files under audience/."


@dataclass(frozen=True)
class Header:
    line: int
    names: list[str]
    delimiter: str = ","  # a typed file counts as having commas: its decimal mark is a point


@dataclass(frozen=True)
class Table:
    path: Path
    cells: pd.DataFrame  # stripped text, indexed by line number
    delimiter: str
    private: bool = False  # whether messages must not quote its cells
    refused: set[int] = field(default_factory=set)  # lines; any only while problems are collected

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

    def refuse_lines(self, lines: Sequence[int], message: str) -> None:
        """Report a problem with the first of these lines, which the others share."""
        more = f" (and {len(lines) - 1} more like it)" if len(lines) > 1 else ""
        self.refused.update(lines)
        errors.report(InputError(f"{self.path}, line {lines[0]}: {message}{more}"))

    def refuse(self, bad: pd.Series, column: str, message: str) -> None:
        """Report the bad cells of a column, if it has any on lines that have passed so far."""
        if bad.any() and len(lines := bad.index[bad & ~bad.index.isin(self.refused)]):
            cell = "unclear" if self.private else repr(self.cells[column][lines[0]])
            self.refuse_lines(lines, f"{column} is {cell}. {message}")

    def passed(self, rows: pd.DataFrame) -> pd.DataFrame:
        return rows[~rows.index.isin(self.refused)]


def column_name(header: str) -> str:
    """`Start s ` and `start_s` name one column."""
    return re.sub(r"\s+", "_", normalize("NFKC", header).strip().lower())


def suffix(path: Path) -> str:
    """The file's kind, whether or not it is gzipped."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def opened(path: Path) -> IO[bytes]:
    return gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb")  # type: ignore[return-value]


def whole(path: Path) -> bytes:
    """A file's content, unzipped."""
    check_size(path, path.stat().st_size)
    with opened(path) as file:
        blocks = []
        while block := file.read(_BLOCK):
            blocks.append(block)
            check_size(path, (len(blocks) - 1) * _BLOCK + len(block))
    return b"".join(blocks)


def check_size(path: Path, size: int) -> None:
    if size > MOST_BYTES:
        raise InputError(f"{path} holds over the limit of {MOST_BYTES / 1e9:g} GB. {_SPLIT}")


def read(path: Path, known: str, content: bytes | None = None) -> Table:
    """The table under the line that has most column names matching the pattern `known`."""
    try:
        if content is None:
            content = whole(path)
        if suffix(path) == ".parquet":
            return _table(path, *_parquet(path, content))
        if suffix(path) in WORKBOOKS:
            return _table(path, *_workbook(path, content, known))
    except (pa.ArrowException, CalamineError, gzip.BadGzipFile, zlib.error, EOFError):
        raise InputError(f"{path} is damaged, or not what its name says. Save it again.") from None
    text = _decoded(content)
    if not (header := find_header(text, known)):
        raise _no_header(path)
    text.seek(0)
    for _ in range(header.line):
        text.readline()
    return _table(path, header, _delimited(path, text, header))


def read_tabbed(path: Path, names: list[str]) -> Table:
    """Tab-separated text with no header and no quoting."""
    header = Header(0, names, "\t")
    return _table(path, header, _delimited(path, _decoded(whole(path)), header, csv.QUOTE_NONE))


def find_header(lines: Iterable[str], known: str) -> Header | None:
    candidates = [
        Header(number, [column_name(cell) for cell in cells], delimiter)
        for number, line in enumerate(islice(lines, TITLE_LINES), start=1)
        for delimiter in _DELIMITERS
        for cells in csv.reader(
            [line[: csv.field_size_limit()]], delimiter=delimiter, skipinitialspace=True
        )
    ]
    return _best(candidates, known)


def _best(candidates: list[Header], known: str) -> Header | None:
    def likeness(header: Header) -> tuple[int, int]:
        return sum(bool(re.fullmatch(known, name)) for name in header.names), len(header.names)

    best = max(candidates, key=likeness, default=None)
    return best if best and likeness(best)[0] else None


def _decoded(content: bytes) -> io.StringIO:
    decoded = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"])
    return io.StringIO(decoded.unicode_markup, newline=None)


def _delimited(
    path: Path, text: io.StringIO, header: Header, quoting: int = csv.QUOTE_MINIMAL
) -> pd.DataFrame:
    spare = len(header.names)  # one more column, to catch a row that is a cell too long
    try:
        cells = pd.read_csv(
            text,
            sep=header.delimiter,
            header=None,
            names=range(spare + 1),
            dtype=str,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
            quoting=quoting,
        ).fillna("")
    except pd.errors.ParserError as error:
        reason = re.sub(r"(?<=line )\d+", lambda n: str(int(n[0]) + header.line), str(error))
        raise InputError(f"{path}: {reason.strip()}. Check its quotes and separators.") from None

    line = header.line + 1
    if isinstance(cells.index, pd.RangeIndex):  # else the first row was far too long
        heights = 1 + sum(cells[c].str.count("\n").to_numpy() for c in cells)
        cells.index = line + np.cumsum(heights) - heights
        # A quote that is never closed runs on to the next one, and takes whole rows with it.
        row = f"\n(?:[^\n]*{re.escape(header.delimiter)}){{{max(spare - 1, 1)}}}"
        if runs := [n for n, *r in cells[heights > 1].itertuples() if re.search(row, "".join(r))]:
            raise InputError(
                f"{path}, line {runs[0]}: a quote opens here and runs on over other rows. "
                "Close or remove it."
            )
        if not (spill := cells.pop(spare).str.strip() != "").any():
            return cells
        line = spill.idxmax()
    raise InputError(
        f"{path}, line {line}: there are more cells than the header has names. "
        f"Put quotes around any value that holds {header.delimiter!r}."
    )


def _workbook(path: Path, content: bytes, known: str) -> tuple[Header, pd.DataFrame]:
    """The one sheet that has a header we know."""
    sheets = pd.read_excel(
        io.BytesIO(content), None, header=None, dtype=str, na_filter=False, engine="calamine"
    )
    found = {}
    for name, cells in sheets.items():
        cells.index += 1
        tops = cells.head(TITLE_LINES).iterrows()
        if header := _best([Header(n, list(map(column_name, row))) for n, row in tops], known):
            found[name] = header, cells.iloc[header.line :]
    if len(found) > 1:
        raise InputError(f"{path} has tables on the sheets {errors.some(found)}. Keep one.")
    if not found:
        raise _no_header(path)
    return found.popitem()[1]


def _parquet(path: Path, content: bytes) -> tuple[Header, pd.DataFrame]:
    if pq.read_metadata(pa.BufferReader(content)).num_rows > MOST_ROWS:
        raise InputError(f"{path} is over the limit of {MOST_ROWS:,} rows. {_SPLIT}")
    table = pq.read_table(pa.BufferReader(content))
    flat = [f.name for f in table.schema if not pa.types.is_nested(f.type)]
    flat = [name for name in flat if not name.startswith("__index_level_")]
    texts = {}
    for number, name in enumerate(flat):
        column = table[name]
        if pa.types.is_duration(column.type):
            column = pa.array(column.to_pandas().dt.total_seconds())
        texts[number] = column.cast(pa.string()).fill_null("").to_pandas()
    cells = pd.DataFrame(texts).set_axis(range(1, len(table) + 1))
    return Header(0, list(map(column_name, flat))), cells


def _table(path: Path, header: Header, cells: pd.DataFrame) -> Table:
    names = header.names
    if twice := next((name for name in names if name and names.count(name) > 1), None):
        raise InputError(f"{path}, line {header.line}: '{twice}' heads two columns. Keep one.")
    cells = cells.astype(str).apply(lambda column: column.str.strip()).set_axis(names, axis=1)
    cells = cells.loc[(cells != "").any(axis=1), [bool(name) for name in names]]
    # Files joined end to end repeat their header.
    suspects = cells[cells.iloc[:, 0].str.lower().str.replace(" ", "_") == cells.columns[0]]
    repeats = suspects.map(column_name).eq(cells.columns).all(axis=1)
    return Table(path, cells.drop(repeats.index[repeats]), header.delimiter)


def _no_header(path: Path) -> InputError:
    return InputError(
        f"{path} has no header that we know, such as `video,second,views`. Put the column names "
        "above the rows; docs/data.md shows the forms."
    )
