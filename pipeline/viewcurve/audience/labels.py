"""Read labels.csv into spans, and check them against the videos."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from viewcurve.audience import columns, ids
from viewcurve.errors import InputError
from viewcurve.sources import Source
from viewcurve.tables import reader, values
from viewcurve.tables.reader import Table

FILE = "labels.csv"
SPAN = ["video", "start_s", "end_s"]
_END_TOLERANCE_S = 1.0  # platforms round a video's length


def read(folder: Path, sources: Sequence[Source], target: str) -> pd.DataFrame:
    """Spans in order, with `target` and any indicators and raters. Blank cells are NaN.

    Videos with no value for the target are left out.
    """
    table = reader.read(folder / FILE, "video")
    target = reader.column_name(target)
    others = [c for c in table.cells if c != target]
    labels = _spans(table, sources, [target, *columns.indicators(others), *columns.raters(others)])
    labels = labels.rename(columns={target: columns.TARGET})

    labels = labels.drop_duplicates()
    if (repeated := labels.duplicated(SPAN)).any():
        video, start_s, end_s = labels.loc[repeated.idxmax(), SPAN]
        raise table.error(
            repeated.idxmax(),
            f"{video} has other values above for {start_s:g} to {end_s:g} s. Keep one row.",
        )
    _refuse_past_the_end(table, labels, sources)
    labels = labels[labels.groupby("video")[columns.TARGET].transform("count") > 0]
    if labels.empty:
        raise InputError(f"{table.path} has no values under '{target}'. Fill in that column.")
    return labels.sort_values(SPAN, ignore_index=True)


def with_times(folder: Path, sources: Sequence[Source]) -> list[Source]:
    """The sources, where .npz files that state no times take them from their labelled spans."""
    untimed = {s.id: s.precomputed for s in sources if s.precomputed and not s.precomputed.times}
    if not untimed:
        return list(sources)
    table = reader.read(folder / FILE, "video")
    for video, rows in _spans(table, sources, []).drop_duplicates().groupby("video"):
        if video in untimed:
            if (early := rows["start_s"].diff() < 0).any():
                raise table.error(
                    early.idxmax(),
                    f"the rows of {video} go back in time, so it is unclear which row of "
                    f"{untimed[video].path} is which. Sort both by time.",
                )
            times = [rows["start_s"].tolist(), rows["end_s"].tolist()]
            untimed[video] = replace(untimed[video], times=times)
    return [replace(s, precomputed=untimed.get(s.id, s.precomputed)) for s in sources]


def _spans(table: Table, sources: Sequence[Source], wanted: list[str]) -> pd.DataFrame:
    times = ["start_s", "end_s"] if "start_s" in table or "end_s" in table else ["second"]
    if times == ["second"] and "second" not in table:
        raise InputError(
            f"{table.path} does not say when its labels apply. Add the columns start_s and end_s, "
            "or second."
        )
    if clash := {"video", *times} & set(wanted):
        raise InputError(f"'{clash.pop()}' cannot be the target. Name a column of scores.")
    video = ids.matched(table, sources)
    labels = values.numbers(table, wanted, times)
    for column in times:
        table.refuse(~(labels[column] >= 0), column, "Give a time in seconds, from 0 up.")
    if times == ["second"]:
        second = labels.pop("second")
        table.refuse(second % 1 != 0, "second", "For parts of seconds, use start_s and end_s.")
        labels = labels.assign(start_s=second, end_s=second + 1)
    table.refuse(labels["end_s"] <= labels["start_s"], "end_s", "A span must end after it starts.")
    return labels.assign(video=video)[[*SPAN, *wanted]]


def _refuse_past_the_end(table: Table, labels: pd.DataFrame, sources: Sequence[Source]) -> None:
    duration_s = labels["video"].map({source.id: source.duration_s for source in sources})
    duration_s = duration_s.astype(float)
    past = labels["start_s"] >= np.ceil(duration_s)
    past |= labels["end_s"] > duration_s + _END_TOLERANCE_S
    if past.any():
        line = past.idxmax()
        video, start_s, end_s = labels.loc[line, SPAN]
        raise table.error(
            line,
            f"the span is {start_s:g} to {end_s:g} s, but {video} lasts {duration_s[line]:g} s. "
            "Times are seconds from 0: convert frame numbers or milliseconds, or remove the row.",
        )
