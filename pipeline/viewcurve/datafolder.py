"""A user's data folder, catalogued."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from viewcurve import catalog, errors
from viewcurve.audience import layout, plain, videos
from viewcurve.audience.ids import Videos
from viewcurve.features import imported
from viewcurve.sources import Source
from viewcurve.tables import reader


def read(folder: Path) -> tuple[list[Source], pd.DataFrame]:
    """Its sources, and the table of what is known of them."""
    sources = catalog.of_data_folder(folder)
    with errors.carrying_on():
        sources = _with_times(folder, sources)
    table = videos.read(folder, sources)
    return [replace(s, caption=c) for s, c in zip(sources, table["caption"], strict=True)], table


def _with_times(folder: Path, sources: Sequence[Source]) -> list[Source]:
    """The sources, where .npz files that state no times take them from labels.csv."""
    untimed = {s.id: s.precomputed for s in sources if s.precomputed and not s.precomputed.times}
    if not untimed:
        return list(sources)
    if not (path := layout.table(folder, "labels")):
        raise imported.untimed(next(iter(untimed.values())).path)
    table = reader.read(path, plain.KNOWN)
    spans = plain.read(table, None, Videos.of(sources), wanted=lambda _: False)
    clips = set(spans["video"][spans["start_s"].isna()])
    sources = [source.as_clip() if source.id in clips else source for source in sources]
    untimed = {id: npz for id, npz in untimed.items() if id not in clips}
    for video, rows in spans[~spans["video"].isin(clips)].groupby("video"):
        if video in untimed:
            if len(early := rows.index[rows["start_s"].diff() < 0]):
                table.refuse_lines(
                    early,
                    f"the rows of {video} go back in time, so it is unclear which row of "
                    f"{untimed[video].path} is which. Sort both by time.",
                )
            times = [rows["start_s"].tolist(), rows["end_s"].tolist()]
            untimed[video] = replace(untimed[video], times=times)
    return [replace(s, precomputed=untimed.get(s.id, s.precomputed)) for s in sources]
