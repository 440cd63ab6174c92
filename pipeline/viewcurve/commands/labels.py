"""Any audience file, as the product understands it."""

import math
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from viewcurve.audience import formats, layout, merging, videos
from viewcurve.audience.columns import SPAN
from viewcurve.audience.ids import Videos
from viewcurve.commands import arguments
from viewcurve.commands.arguments import AnyPath
from viewcurve.errors import InputError
from viewcurve.media import clock
from viewcurve.media.container import STILLS, SUFFIXES


def labels(
    files: AnyPath | Iterable[AnyPath],
    duration: float | None = None,
    *,
    params: AnyPath | None = None,
) -> pd.DataFrame:
    """One table in the shape of labels.csv. Whole-clip labels have no time columns.

    `duration` is the video's length in seconds, which curves in percent need. Without it, a video
    of the same name beside a file is probed. `params` is a params.yaml with `event_logs`.
    """
    if duration is not None and not 0 < duration < math.inf:
        raise InputError(f"The duration is {duration:g}. Give the video's length in seconds.")
    names: dict[Path, str] = {}
    for path in arguments.paths(files):
        if not path.is_file():
            raise InputError(f"{path}: there is no such file. Check the path.")
        names[path] = layout.name(path, path.parent)
    # pilot.comments.xml goes with pilot.csv.
    family = Videos({name: name for name in names.values()})
    names = {p: family.named_by(name.rpartition(".")[0]) or name for p, name in names.items()}
    known = Videos(None, {} if duration else _durations_beside(names), duration)

    captions = [videos.captions(path, known) for path in names if layout.is_captions(path)]
    others = {path: name for path, name in names.items() if not layout.is_captions(path)}
    parts = formats.read(others, known, arguments.log_format(params), wanted=None)
    for part in parts:
        if part.labels.drop(columns=SPAN).isna().all(axis=None):
            raise InputError(f"{part.path} has no values in it. Fill it in, or leave it out.")
    if not parts:
        return pd.concat(captions, ignore_index=True)

    table = merging.merged(parts, "views")
    if table["start_s"].isna().all():
        table = table.drop(columns=["start_s", "end_s"])
    return table.merge(pd.concat(captions), how="left") if captions else table


def _durations_beside(names: dict[Path, str]) -> dict[str, float | None]:
    videos = {
        (video.parent, video.stem): video
        for folder in {path.parent for path in names}
        for video in sorted(folder.iterdir())
        if video.suffix.lower() in SUFFIXES - STILLS
    }
    found = {name: videos.get((path.parent, name)) for path, name in names.items()}
    return {name: round(clock.read(video).duration_s, 6) for name, video in found.items() if video}
