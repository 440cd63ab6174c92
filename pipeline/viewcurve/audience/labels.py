"""All of a data folder's labels for one target, as one table of spans."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from viewcurve import console, errors
from viewcurve.audience import columns, exports, formats, layout, merging
from viewcurve.audience.columns import SPAN
from viewcurve.audience.events.format import LogFormat
from viewcurve.audience.formats import Part
from viewcurve.audience.ids import Videos
from viewcurve.errors import InputError, suggest
from viewcurve.sources import Source
from viewcurve.tables import reader


def read(
    folder: Path, sources: Sequence[Source], target: str, form: LogFormat | None = None
) -> pd.DataFrame:
    """Spans in order, with `target` and any indicators and raters. Blank cells are NaN.

    Videos with no value for the target are left out.
    """
    target, videos = reader.column_name(target), Videos.of(sources)

    def wanted(column: str) -> bool:
        return column == target or bool(columns.indicators([column]) + columns.raters([column]))

    files: dict[Path, str | None] = {}
    with errors.carrying_on():
        if main := layout.table(folder, "labels"):
            files[main] = None
    files |= {
        p: name for p, name in layout.audience_files(folder).items() if not layout.is_captions(p)
    }
    parts = formats.read(files, videos, form or LogFormat(), wanted)
    parts += _heatmaps(sources, videos, parts) if target == "views" else []

    if not parts:
        raise InputError(
            f"{folder} has no labels that we can use. Add labels.csv, or platforms' exports or "
            f"event logs in {folder / layout.AUDIENCE}; docs/audience.md shows the forms."
        )
    where = f"{folder} has" if len(parts) > 1 else f"{parts[0].path} has"
    if not any(target in part.labels.columns.drop(SPAN) for part in parts):
        found = {column for part in parts for column in part.columns} - {*SPAN, "second"}
        raise InputError(
            f"{where} no column '{target}' to take as the target. {suggest(target, found)}"
        )
    for part in parts:
        if list(part.labels) == SPAN:
            console.say(f"{part.path} has no column '{target}', so it is not used.")
    main_parts = [part for part in parts if target in part.labels]
    if all(part.labels["start_s"].isna().all() for part in main_parts):
        parts = main_parts  # indicators over time say nothing of a whole clip
    table = merging.merged([part for part in parts if list(part.labels) != SPAN], target)
    table = table[~table["video"].isin(videos.bad)]
    lengths_s = table["video"].map(videos.durations_s).astype(float)
    table = table.fillna({"start_s": 0.0, "end_s": lengths_s})  # a whole clip is one span
    table = table[table.groupby("video")[target].transform("count") > 0]
    if table.empty:
        raise InputError(f"{where} no values under '{target}'. Fill in that column.")
    others = table.columns.drop(target)
    values = table[[target, *columns.indicators(others), *columns.raters(others)]].astype(float)
    return table[SPAN].join(values.rename(columns={target: columns.TARGET})).reset_index(drop=True)


def _heatmaps(sources: Sequence[Source], videos: Videos, given: Sequence[Part]) -> list[Part]:
    """From beside the videos that have no other views. These files come unasked, often empty."""
    viewed = {
        id
        for part in given
        if "views" in part.labels
        for id in part.labels.dropna(subset="views")["video"].unique()
    }
    parts = []
    for path, id in layout.info_files(sources).items():
        if id not in viewed:
            with errors.carrying_on():
                try:
                    curve = exports.heatmap(path, id, videos.duration_s(id)).assign(video=id)
                except exports.NoCurveError:
                    console.say(f"{path} has no heatmap, so {id} has no views.")
                else:
                    parts.append(Part(path, curve[[*SPAN, "views"]], ["views"]))
    return parts
