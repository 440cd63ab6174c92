"""Match a table's `video` column to the catalog."""

from collections.abc import Sequence
from pathlib import PurePosixPath
from unicodedata import normalize

import pandas as pd

from viewcurve.errors import suggest
from viewcurve.sources import Source
from viewcurve.tables.reader import Table


def matched(table: Table, sources: Sequence[Source]) -> pd.Series:
    """Each row's video id. A row may give the id with its file's extension."""
    ids = {s.id + PurePosixPath(s.media.path).suffix: s.id for s in sources if s.media}
    ids |= {source.id: source.id for source in sources}
    ids = {name.replace(" ", "\u00a0"): id for name, id in ids.items()} | ids  # as pasted
    written = table.text("video")
    table.refuse(written == "", "video", "Every row needs its video's id.")
    found = written.map({name: ids.get(normalize("NFC", name)) for name in written.unique()})
    if found.isna().any():
        line = found.isna().idxmax()
        folder, hint = table.path.parent, suggest(written[line], set(ids.values()))
        raise table.error(
            line,
            f"there is no video {written[line]!r} in {folder / 'videos'} or {folder / 'features'}. "
            f"Add the file, or mend or remove its rows. {hint}",
        )
    return found.astype(str)
