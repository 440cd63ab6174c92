"""Numbers, times and dates as people write them. What could mean two things is refused."""

import re
from collections.abc import Sequence
from datetime import datetime

import numpy as np
import pandas as pd
from dateutil import parser

from viewcurve.tables.reader import WORKBOOKS, Table, suffix

_BLANK = ["", "-", "na", "n/a", "#n/a", "nan", "none", "null"]
_SPACES = "[ '\u2019]"  # between thousands


def _number(point: str, thousands: str) -> str:
    whole = rf"[0-9]+|[1-9][0-9]{{0,2}}(?:(?:\{thousands}|{_SPACES})[0-9]{{3}})+"
    return rf"[+-]?(?:(?:{whole})(?:\{point}[0-9]*)?|\{point}[0-9]+)(?:e[+-]?[0-9]+)?"


_NUMBER = {".": _number(".", ","), ",": _number(",", ".")}
_CLOCK = r"(?:([0-9]+):)?([0-9]+):([0-5][0-9](?:[.,][0-9]+)?)"


def numbers(table: Table, columns: Sequence[str], times: Sequence[str] = ()) -> pd.DataFrame:
    """The columns as floats, with NaN for blanks. Those in `times` may be [h:]mm:ss[.fff].

    They are read together, since one column's 0,5 shows what another's 1,234 means.
    """
    texts, known = {}, {}
    for column in (*times, *columns):
        text = table.plain(column).str.replace("\u2212", "-")
        text = text.mask(text.isin(_BLANK), "")
        known[column] = pd.Series(np.nan, text.index)
        if column in times and (is_clock := text.str.fullmatch(_CLOCK)).any():
            parts = text[is_clock].str.replace(",", ".").str.extract(_CLOCK).astype(float)
            known[column][is_clock] = parts.fillna(0) @ np.array([3600.0, 60.0, 1.0])
            text = text.mask(is_clock, "")
            if suffix(table.path) in WORKBOOKS and len(parts) > 1 and not parts[2].any():
                message = (
                    "A spreadsheet takes 1:02 for hours and minutes. Write seconds, or 0:01:02."
                )
                table.refuse(is_clock & (known[column] >= 60), column, message)
        if column in times:
            table.refuse(text.str.endswith("%"), column, "Give times in seconds, not percent.")
        texts[column] = text[text != ""]

    bare = {column: text.str.rstrip("% ") for column, text in texts.items()}
    fits = {c: {point: t.str.fullmatch(_NUMBER[point]) for point in ".,"} for c, t in bare.items()}
    shown = {c: {p for p, q in (".,", ",.") if (f[p] & ~f[q]).any()} for c, f in fits.items()}
    for column, text in bare.items():
        fit = fits[column]
        table.refuse(~fit["."] & ~fit[","], column, "Write a number, or leave the cell blank.")
        points = shown[column] or set().union(*shown.values())
        if not points and table.delimiter == ",":
            points = {"."}
        if len(shown[column]) > 1:
            table.refuse(~fit["."], column, "Other rows have a decimal point. Use one mark.")
            points = {"."}
        if len(points) != 1:
            message = "That could be thousands or decimals. Remove thousands separators, or save "
            table.refuse(text.str.contains("[.,]"), column, message + "with commas between cells.")
        point = max(points, default=".")
        plain = (
            text[fit[point]].str.replace(rf"[^\d{point}e+-]", "", regex=True).str.replace(",", ".")
        )
        values = plain.astype("float64[pyarrow]").astype(float)
        table.refuse(~np.isfinite(values), column, "That is too large. Check the cell.")
        percent = texts[column][fit[point]].str.endswith("%")
        if percent.any():
            table.refuse(~percent & (values != 0), column, "Other rows end in %. Use one unit.")
        known[column].update(values / 100 if percent.any() else values)
    return pd.DataFrame(known, index=table.cells.index)


def holds_numbers(table: Table, column: str) -> bool:
    """Whether the column is meant for numbers: it is blank, or at least half of it is numbers."""
    text = table.plain(column).str.replace("\u2212", "-")
    text = text[~text.isin(_BLANK)].str.rstrip("% ")
    return bool(2 * text.str.fullmatch("|".join(_NUMBER.values())).sum() >= len(text))


def dates(table: Table, column: str) -> pd.Series:
    """The column as days, with NaT for blanks."""
    text = table.plain(column)
    text = text.mask(text.isin(_BLANK), "")
    written = [cell for cell in text.unique() if cell]
    readings = [{cell: _date(cell, day_first) for cell in written} for day_first in (False, True)]
    unreadable = [cell for cell in written if not any(reading[cell] for reading in readings)]
    table.refuse(text.isin(unreadable), column, "Write a date as YYYY-MM-DD.")

    whole = [reading for reading in readings if all(reading.values())] or readings
    unclear = [cell for cell in written if whole[0][cell] != whole[-1][cell]]
    table.refuse(text.isin(unclear), column, "Which is the month? Write dates as YYYY-MM-DD.")
    return pd.to_datetime(text.map(whole[0]))


def _date(text: str, day_first: bool) -> datetime | None:
    """The date, or None if it is none when read in this order."""
    try:
        day_first = day_first and not re.match(r"\d{4}", text)
        one, other = (
            parser.parse(text, default=datetime(2000 + n, n, n), dayfirst=day_first, ignoretz=True)
            for n in (1, 3)
        )
    except (ValueError, OverflowError):
        return None
    if one != other or not 1900 < one.year < 2200:  # they differ if a part came from the default
        return None
    leading = re.match(r"(\d\d?)[./-]\d\d?[./-]", text)
    if leading and int(leading[1]) != (one.day if day_first else one.month):
        return None  # dateutil changed the order to make it fit
    return datetime(one.year, one.month, one.day)
