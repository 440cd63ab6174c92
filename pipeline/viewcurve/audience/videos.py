"""What is known of each video, from videos.csv, caption files and yt-dlp's upload dates."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from viewcurve import errors
from viewcurve.audience import exports, layout
from viewcurve.audience.ids import Videos
from viewcurve.sources import Source
from viewcurve.tables import reader, values
from viewcurve.tables.reader import Table

_TEXT = ["category", "group", "split", "fold", "caption"]
_PARTS = {"": "", "train": "train", "val": "val", "test": "test"}
_PARTS |= {"training": "train", "valid": "val", "validation": "val", "testing": "test"}


def read(folder: Path, sources: Sequence[Source]) -> pd.DataFrame:
    """A row for each source: `video`, `duration_s`, `uploaded`, and text that is '' if unknown."""
    videos, audience = Videos.of(sources), layout.audience_files(folder)
    table = pd.DataFrame(index=pd.Index([source.id for source in sources], name="video"))
    table["duration_s"] = pd.Series(videos.durations_s, dtype=float)
    table = table.assign(**dict.fromkeys(_TEXT, ""), uploaded=pd.NaT)

    infos = {path: name for path, name in audience.items() if path.name.endswith(exports.INFO)}
    for path, name in (layout.info_files(sources) | infos).items():
        with errors.carrying_on():
            table.loc[videos.of_file(path, name), "uploaded"] = exports.upload_date(path)
    for path in filter(layout.is_captions, [*sorted(folder.iterdir()), *audience]):
        with errors.carrying_on():
            table.update(captions(path, videos).set_index("video"))
    with errors.carrying_on():
        if listed := layout.table(folder, "videos"):
            given = _listed(reader.read(listed, "|".join(["video", "uploaded", *_TEXT])), videos)
            table.update(given.mask(given == "").set_index("video"))
    return table.reset_index()


def captions(path: Path, videos: Videos) -> pd.DataFrame:
    """MediaEval's form: a video, a tab, and its caption."""
    table = reader.read_tabbed(path, ["video", "caption"])
    return _one_row_each(table, table.cells.assign(video=videos.of_rows(table)))


def _listed(table: Table, videos: Videos) -> pd.DataFrame:
    given = table.cells.reindex(columns=_TEXT, fill_value="")
    for column in {"category", "group", "split", "fold"}.intersection(table.cells):
        given[column] = table.plain(column)  # Drama and drama are one category
    given["video"] = videos.of_rows(table)
    if "uploaded" in table:
        given["uploaded"] = values.dates(table, "uploaded")
    given["split"] = given["split"].map(_PARTS)
    table.refuse(given["split"].isna(), "split", "Write train, val or test, or leave it blank.")
    given["fold"] = given["fold"].str.replace(r"^(\d+)[.,]0+$", r"\1", regex=True)  # 2.0 is 2

    given = _one_row_each(table, given)
    for column in ("split", "fold"):
        both = given[(given["group"] != "") & (given[column] != "")]
        table.refuse(
            both[column] != both.groupby("group")[column].transform("first"),
            column,
            f"A video above in the same group has another {column}. Give a group one {column}.",
        )
    return table.passed(given)


def _one_row_each(table: Table, rows: pd.DataFrame) -> pd.DataFrame:
    rows = table.passed(rows).drop_duplicates()
    table.refuse(rows.duplicated("video"), "video", "It has another row above. Keep one.")
    return table.passed(rows)
