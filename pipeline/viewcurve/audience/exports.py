"""Platforms' exports, each about one video: retention curves, heatmaps and bullet screens.

A curve of how much each part was watched is called `views`, whatever its unit.
"""

import io
import json
import math
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from defusedxml import DefusedXmlException, ElementTree

from viewcurve import console
from viewcurve.audience import ids
from viewcurve.errors import InputError, some
from viewcurve.tables import reader, values
from viewcurve.tables.reader import Table

INFO = ".info.json"
STUDIO = r".*\(.*%.*\)"  # Studio's headers are in the user's language, but all end so
_MOST_BYTES = 10 << 20  # of a table in Studio's zip, which has a hundred rows


class NoCurveError(InputError):
    def __init__(self, path: Path, why: str) -> None:
        super().__init__(f"{path} has no curve in it: {why}. Export it again, or remove it.")


def is_studio(table: Table) -> bool:
    names = list(table.cells)
    return len(names) > 1 and all(re.fullmatch(STUDIO, name) for name in names[:2])


def studio(table: Table, duration_s: float | None) -> pd.DataFrame:
    """YouTube Studio's retention: a row for each percent of the video, from its start."""
    # By name in English; in other languages, by Studio's order.
    names = [name for name in table.cells if not re.search("compared|relative", name)]
    position, *others = sorted(names or [""], key=lambda name: "position" not in name)
    if not others:
        raise NoCurveError(table.path, "it has no column of absolute retention")
    retention = min(others, key=lambda name: "absolute" not in name)
    percents = values.numbers(table, [position, retention])
    for column in percents:  # cells that end in % have been divided already
        percents[column] *= 100 if table.text(column).str.endswith("%").any() else 1
    start = percents[position].round(6)
    table.refuse(
        ~start.isin(range(100 + (start.min() == 0))), position, "Studio's positions are 0 to 99."
    )
    table.refuse(start.duplicated(), position, "It has another row above. Keep one curve.")
    curve = table.passed(percents.assign(start=start)[start < 100])
    return _stretched(
        table.path,
        curve["start"] / 100,
        (curve["start"] + 1) / 100,
        curve[retention] / 100,
        duration_s,
    )


def studio_zip(path: Path, duration_s: float | None) -> pd.DataFrame:
    """All.csv; or in another language, the one table of retention."""
    tables = []
    with _understood(path, "a zip from YouTube Studio"), zipfile.ZipFile(path) as archive:
        for member in archive.infolist():
            name = Path(member.filename).name
            if reader.suffix(Path(name)) == ".csv" and member.file_size <= _MOST_BYTES:
                content = archive.read(member)
                if b"%" in content and not name.startswith("."):
                    tables.append((path / name, content))
    chosen = [table for table in tables if table[0].name.lower() == "all.csv"] or tables
    curves = [t for name, content in chosen if is_studio(t := reader.read(name, STUDIO, content))]
    if not curves:
        raise NoCurveError(path, "none of its tables is one of audience retention")
    if len(curves) > 1:
        found = some(table.path.name for table in curves)
        raise InputError(
            f"{path} has several curves ({found}). Unpack it, and keep the one for all."
        )
    if curves[0].path.name.lower() != "all.csv":
        console.say(f"{path}: taking {curves[0].path.name}, its only curve")
    return studio(curves[0], duration_s)


def analytics(path: Path, duration_s: float | None) -> pd.DataFrame:
    """A response of the YouTube Analytics API, where each ratio is the end of its bucket."""
    with _understood(path, "a retention report of the YouTube Analytics API"):
        report = json.loads(reader.whole(path))
        names = [column["name"] for column in report["columnHeaders"]]
        rows = pd.DataFrame(report.get("rows") or [], columns=names)
        end, watched = (
            rows[n].astype(float) for n in ("elapsedVideoTimeRatio", "audienceWatchRatio")
        )
    if not end.between(0.01, 1).all() or end.duplicated().any():
        raise InputError(
            f"{path}: elapsedVideoTimeRatio must run once from 0.01 to 1. Ask for one video, with "
            "no other dimension."
        )
    return _stretched(path, end - 0.01, end, watched, duration_s)


def heatmap(path: Path, id: str, duration_s: float | None) -> pd.DataFrame:
    """The "most replayed" curve in yt-dlp's .info.json."""
    with _understood(path, "an .info.json from yt-dlp"):
        marks = json.loads(reader.whole(path)).get("heatmap") or []
        rows = [[mark["start_time"], mark["end_time"], mark["value"]] for mark in marks]
        curve = pd.DataFrame(rows, columns=["start_s", "end_s", "views"], dtype=float)
    if curve["views"].isna().all():
        raise NoCurveError(path, "its heatmap is empty, as it is for videos with few views")
    if not ((curve["start_s"] >= 0) & (curve["end_s"] > curve["start_s"])).all():
        raise InputError(f"{path}: a span of its heatmap has no length. Download it again.")
    # YouTube rounds the length, and the picture may stop a little before the sound.
    last_s = curve["end_s"].max()
    if duration_s and abs(last_s - duration_s) > 2 * ids.END_TOLERANCE_S + 0.01 * duration_s:
        raise InputError(
            f"{path}: its heatmap covers {last_s:g} s, but {id} lasts {duration_s:g} s. "
            "Use the whole video, uncut."
        )
    return curve[curve["start_s"] < (duration_s or math.inf)]


def upload_date(path: Path) -> datetime | None:
    with _understood(path, "an .info.json from yt-dlp"):
        day = json.loads(reader.whole(path)).get("upload_date")
        return datetime.strptime(str(day), "%Y%m%d") if day else None


def bullet_screens(path: Path, id: str, duration_s: float | None) -> pd.DataFrame:
    """Comments a second, from danmaku XML. Their text and their authors are not kept."""
    times_s = []
    with _understood(path, "bullet-screen XML"):
        # Sites pass on comments with control characters, which XML forbids.
        content = re.sub(rb"[\x00-\x08\x0b\x0c\x0e-\x1f]", b"", reader.whole(path))
        for _, element in ElementTree.iterparse(io.BytesIO(content)):
            if element.tag == "d":
                times_s.append(_comment_time_s(element.attrib["p"].split(",")))
            element.clear()
    if not times_s:
        raise NoCurveError(path, "it has no <d> comments")
    seconds = np.floor(np.maximum(times_s, 0))
    length = math.ceil(duration_s or min(seconds.max() + 1, 24 * 3600))
    # Sites keep a few strays from an earlier cut. More mean that this is another video.
    if (late := int((seconds >= length).sum())) > 0.05 * len(seconds):
        why = ids.past_the_end(id, max(times_s), duration_s or length)
        raise InputError(f"{path}: {late} of its {len(seconds)} comments come too late; {why}")
    if late:
        console.say(f"{path}: passing over {late} comments after the video's end")
    counts = np.bincount(seconds[seconds < length].astype(int), minlength=length)
    edges = np.arange(length + 1.0)
    return pd.DataFrame({"start_s": edges[:-1], "end_s": edges[1:], "bullet_screens": counts})


def _comment_time_s(fields: list[str]) -> float:
    """Seconds come first; or an id does, and milliseconds third.

    Newer files add a ninth field to the first layout. It is told by its date, in the fifth field.
    """
    if len(fields) < 8:
        raise ValueError
    dated_fifth = float(fields[4]) > 1e9
    time_s = float(fields[0]) if dated_fifth or len(fields) == 8 else float(fields[2]) / 1000
    if not math.isfinite(time_s):
        raise ValueError
    return time_s


def _stretched(
    path: Path, start: Any, end: Any, views: Any, duration_s: float | None
) -> pd.DataFrame:
    """From shares of the video to its seconds."""
    if views.isna().all():
        raise NoCurveError(path, "it has no retention figures")
    if duration_s is None:
        raise InputError(
            f"{path} gives positions as shares of the video, whose length we do not know. "
            "Give --duration, or put the video beside it."
        )
    times = {"start_s": start * duration_s, "end_s": end * duration_s}
    return pd.DataFrame(times).round(6).assign(views=views)


@contextmanager
def _understood(path: Path, what: str) -> Iterator[None]:
    """The message quotes nothing from the file, which may hold viewers' words."""
    try:
        yield
    except DefusedXmlException:
        raise InputError(
            f"{path} declares XML entities, which we do not expand. Remove them."
        ) from None
    except (json.JSONDecodeError, ElementTree.ParseError) as error:
        line = error.lineno if isinstance(error, json.JSONDecodeError) else error.position[0]
        raise InputError(f"{path}, line {line}: it is broken here. Export it again.") from None
    except (ValueError, KeyError, TypeError, AttributeError, zipfile.BadZipFile):
        raise InputError(f"{path} is not {what}. docs/audience.md shows the forms.") from None
