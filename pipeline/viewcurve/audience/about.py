"""The captions and groups of videos that are to be scored."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from viewcurve import console
from viewcurve.audience import layout
from viewcurve.audience.ids import Videos
from viewcurve.errors import InputError
from viewcurve.sources import Source
from viewcurve.tables import reader

_COLUMNS = ["caption", "group"]


def read(sources: Sequence[Source], table: Path | None) -> pd.DataFrame:
    """`caption` and `group` by id, and '' where unknown. Rows about other videos are passed over.

    They come from `table`. With none, a file that lies in a data folder has what that says of it.
    """
    about = pd.DataFrame("", [source.id for source in sources], _COLUMNS)
    if table:
        if (listed := _listed(table, sources)).empty:
            raise InputError(
                f"{table} names none of these videos. List them by id, as {about.index[0]}."
            )
        about.update(listed)
        return about
    inside: dict[Path, dict[str, Source]] = {}
    for source in sources:
        path = source_path(source)
        if root := next((p for p in path.parents if p.name in ("videos", "features")), None):
            id = path.relative_to(root).with_suffix("").as_posix()
            inside.setdefault(root.parent, {})[id] = source
    for folder, known in inside.items():
        as_there = [replace(source, id=id) for id, source in known.items()]
        captions = filter(layout.is_captions, [*folder.iterdir(), *layout.audience_files(folder)])
        for path in filter(None, [*sorted(captions), layout.table(folder, "videos")]):
            try:
                about.update(_listed(path, as_there).rename({id: s.id for id, s in known.items()}))
            except InputError as error:  # nobody named it, and it may be about something else
                console.say(f"Taking no captions or groups from here: {error}")
    return about


def source_path(source: Source) -> Path:
    file = source.media or source.precomputed
    assert file
    return Path(file.path).absolute()


def _listed(path: Path, sources: Sequence[Source]) -> pd.DataFrame:
    if layout.is_captions(path):
        table = reader.read_tabbed(path, ["video", "caption"])
    else:
        table = reader.read(path, "|".join(["video", *_COLUMNS]))
    rows = table.cells.reindex(columns=_COLUMNS, fill_value="")
    if "group" in table:
        rows["group"] = table.plain("group")
    rows["video"] = table.text("video").map(Videos.of(sources).id)
    rows = rows.dropna(subset="video").drop_duplicates()
    table.refuse(rows.duplicated("video"), "video", "It has another row above. Keep one.")
    return rows.mask(rows == "").set_index("video")
