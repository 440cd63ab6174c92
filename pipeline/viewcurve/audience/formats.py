"""Tell what each audience file is, and read it into spans."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from viewcurve import errors
from viewcurve.audience import exports, plain
from viewcurve.audience.columns import SPAN
from viewcurve.audience.events import loading, logs
from viewcurve.audience.events.format import LogFormat
from viewcurve.audience.events.loading import Log
from viewcurve.audience.ids import Videos
from viewcurve.errors import InputError
from viewcurve.tables import reader


@dataclass(frozen=True)
class Part:
    """What one file says, or what all event logs say together."""

    path: Path
    labels: pd.DataFrame  # video, start_s, end_s, then values
    columns: list[str]  # all that it has, read or not


def read(
    files: Mapping[Path, str | None], videos: Videos, form: LogFormat, wanted: plain.Wanted
) -> list[Part]:
    """Each file comes with the name of its video, or None if it must name its videos itself."""
    found: list[Part | Log] = []
    for path, name in files.items():
        with errors.carrying_on():
            found.append(_read_one(path, name, videos, form, wanted))
    parts = [part for part in found if isinstance(part, Part)]
    if pending := [log for log in found if isinstance(log, Log)]:
        counts = logs.read(pending, videos, form)
        parts.append(Part(pending[0].path, counts, list(counts)))
    return [
        replace(
            part,
            labels=part.labels[[c for c in part.labels if c in SPAN or not wanted or wanted(c)]],
        )
        for part in parts
        if len(part.labels.columns)
    ]


def _read_one(
    path: Path, name: str | None, videos: Videos, form: LogFormat, wanted: plain.Wanted
) -> Part | Log:
    kind, table = reader.suffix(path), None
    if loading.is_streamed(path, form):
        return Log(path, videos.named_by(name or "") or "")
    if kind in reader.SUFFIXES:
        table = reader.read(path, "|".join([plain.KNOWN, exports.STUDIO, form.known]))
        if form.describes(list(table.cells)):
            return Log(path, videos.named_by(name or "") or "", table)
        if column := form.event_column(table.cells):
            raise InputError(
                f"{path} looks like an event log, by its column '{column}'. Name its viewer, event "
                "and position columns in params.yaml, under event_logs.columns."
            )
        if not exports.is_studio(table):
            return Part(path, plain.read(table, name, videos, wanted), list(table.cells))
    elif path.suffix.lower() not in (".zip", ".json", ".xml"):
        raise InputError(f"{path} is no kind of audience file that we read. See docs/audience.md.")

    id = videos.of_file(path, name or path.stem)
    if id in videos.bad:
        return Part(path, pd.DataFrame(), [])
    duration_s = videos.duration_s(id)
    if table:
        curve = exports.studio(table, duration_s)
    elif kind == ".zip":
        curve = exports.studio_zip(path, duration_s)
    elif kind == ".xml":
        curve = exports.bullet_screens(path, id, duration_s)
    elif path.name.lower().endswith(exports.INFO):
        curve = exports.heatmap(path, id, duration_s)
    else:
        curve = exports.analytics(path, duration_s)
    curve.insert(0, "video", id)
    return Part(path, curve, list(curve))
