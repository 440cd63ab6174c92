"""Plain tables of labels: for one video or many, and per second, per span or per clip."""

import re
from collections.abc import Callable

import numpy as np
import pandas as pd

from viewcurve import console
from viewcurve.audience import ids
from viewcurve.audience.columns import SPAN
from viewcurve.audience.ids import Videos
from viewcurve.errors import InputError
from viewcurve.tables import values
from viewcurve.tables.reader import Table

Wanted = Callable[[str], bool] | None  # which columns to read; None for all that hold numbers

_STARTS, _ENDS = ("start_s", "start", "start_time"), ("end_s", "end", "end_time")
_SECONDS = ("second", "seconds", "time", "time_s")
_OTHER_UNITS = r"(.*_)?\(?(ms|millis|milliseconds?|frames?)\)?|frame_(no|number|index)"
KNOWN = "|".join(["video", *_STARTS, *_ENDS, *_SECONDS, _OTHER_UNITS])
_DAY_S = 24 * 3600


def read(table: Table, name: str | None, videos: Videos, wanted: Wanted) -> pd.DataFrame:
    """Spans and values by line. A whole clip has NaN for its times.

    A table with no `video` column is about the video `name`.
    """
    times = _time_columns(table)
    by_name = "video" not in table and name is not None
    if by_name:
        ids.refuse_other_id_column(table.path, table.cells, "Head it `video`.")
    video = videos.of_file(table.path, str(name)) if by_name else videos.of_rows(table)
    others = [column for column in table.cells if column not in ("video", *times)]
    chosen = list(filter(wanted, others)) if wanted else _numeric(table, others)

    labels = values.numbers(table, chosen, times)
    for column in times:
        table.refuse(~(labels[column] >= 0), column, "Give a time in seconds, from 0 up.")
    start_s = end_s = pd.Series(np.nan, labels.index)
    if len(times) == 1:
        start_s, end_s = labels[times[0]], labels[times[0]] + 1
        table.refuse(start_s % 1 > 0, times[0], "For parts of seconds, use start_s and end_s.")
    elif times:
        start_s, end_s = labels[times[0]], labels[times[1]]
        table.refuse(end_s <= start_s, times[1], "A span must end after it starts.")
    labels = labels.assign(video=video, start_s=start_s, end_s=end_s)[[*SPAN, *chosen]]

    labels = table.passed(labels).drop_duplicates()
    _refuse_two_values(table, labels)
    _refuse_wrong_units(table, labels, videos)
    return table.passed(labels)


def _time_columns(table: Table) -> list[str]:
    start, end, second = (
        next((name for name in names if name in table), None)
        for names in (_STARTS, _ENDS, _SECONDS)
    )
    if start or end:
        return [start or _STARTS[0], end or _ENDS[0]]
    if second in ("time", "time_s") and "duration" in table:
        raise InputError(
            f"{table.path}: is `duration` a span's or the video's? Use start_s and end_s."
        )
    if second:
        return [second]
    other = next((name for name in table.cells if re.fullmatch(_OTHER_UNITS, name)), None)
    if other and (
        other.startswith(("start", "end"))
        or "video" not in table
        or table.text("video").duplicated().any()
    ):
        raise InputError(
            f"{table.path}: '{other}' looks like milliseconds or frame numbers. Give times in "
            "seconds, under start_s and end_s, or second."
        )
    return []


def _numeric(table: Table, columns: list[str]) -> list[str]:
    numeric = [column for column in columns if values.holds_numbers(table, column)]
    if text := [column for column in columns if column not in numeric]:
        console.say(f"{table.path}: passing over the text under {', '.join(text)}")
    return numeric


def _refuse_two_values(table: Table, labels: pd.DataFrame) -> None:
    if len(again := labels[labels.duplicated(SPAN)]):
        video, start_s, end_s = again.iloc[0][SPAN]
        message = f"{video} has other values above for {start_s:g} to {end_s:g} s. Keep one row."
        if np.isnan(start_s):
            message = (
                f"{video} has other values above, and no column says when each applies. "
                "Head the times start_s and end_s, or second."
            )
        table.refuse_lines(again.index, message)


def _refuse_wrong_units(table: Table, labels: pd.DataFrame, videos: Videos) -> None:
    """Against the video's length where that is known, else against what is likely."""
    lengths = {id: videos.duration_s(id) for id in labels["video"].unique()}
    duration_s = labels["video"].map(lengths).astype(float)
    past = labels["start_s"] >= np.ceil(duration_s)
    past |= labels["end_s"] > duration_s + ids.END_TOLERANCE_S
    for id, rows in labels[past].groupby("video", sort=False):
        _, start_s, end_s = rows.iloc[0][SPAN]
        why = ids.past_the_end(id, rows["end_s"].max(), duration_s[rows.index[0]])
        table.refuse_lines(rows.index, f"the span is {start_s:g} to {end_s:g} s, but {why}")

    unchecked = labels[duration_s.isna() & (labels["start_s"] > 0)]
    round_ms = len(unchecked) > 1 and (unchecked["start_s"] % 500 == 0).all()
    if round_ms or unchecked["end_s"].max() > _DAY_S:
        table.refuse_lines(
            [unchecked["start_s"].idxmax()],
            f"a time of {unchecked['start_s'].max():g} looks like milliseconds or frame numbers. "
            "Convert the times to seconds; if they are seconds, give the video's duration.",
        )
