"""Read videos.csv: what the user knows of each video."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from viewcurve.audience import ids
from viewcurve.sources import Source
from viewcurve.tables import reader, values
from viewcurve.tables.reader import Table

_TEXT = ["category", "group", "split", "fold", "caption"]
_PARTS = {"": "", "train": "train", "val": "val", "test": "test"}
_PARTS |= {"training": "train", "valid": "val", "validation": "val", "testing": "test"}


def read(folder: Path, sources: Sequence[Source]) -> pd.DataFrame:
    """A row for each source: `video`, `duration_s`, `uploaded`, and text that is '' if unknown."""
    videos = pd.DataFrame(
        {"video": [s.id for s in sources], "duration_s": [s.duration_s for s in sources]}
    ).astype({"duration_s": float})
    path = folder / "videos.csv"
    if not path.exists():
        return videos.assign(**dict.fromkeys(_TEXT, ""), uploaded=pd.NaT)

    table = reader.read(path, "video")
    given = table.cells.reindex(columns=_TEXT, fill_value="")
    for column in {"category", "group", "split", "fold"}.intersection(table.cells):
        given[column] = table.plain(column)  # Drama and drama are one category
    given["video"] = ids.matched(table, sources)
    given["uploaded"] = values.dates(table, "uploaded") if "uploaded" in table else pd.NaT
    given["split"] = given["split"].map(_PARTS)
    table.refuse(given["split"].isna(), "split", "Write train, val or test, or leave it blank.")
    given["fold"] = given["fold"].str.replace(r"^(\d+)[.,]0+$", r"\1", regex=True)  # 2.0 is 2

    given = given.drop_duplicates()
    table.refuse(given.duplicated("video"), "video", "It has another row above. Keep one.")
    for column in ("split", "fold"):
        _refuse_divided_groups(table, given, column)
    return videos.merge(given, how="left").fillna(dict.fromkeys(_TEXT, ""))


def _refuse_divided_groups(table: Table, given: pd.DataFrame, column: str) -> None:
    both = given[(given["group"] != "") & (given[column] != "")]
    table.refuse(
        both[column] != both.groupby("group")[column].transform("first"),
        column,
        f"A video above in the same group has another {column}. Give a group one {column}.",
    )
