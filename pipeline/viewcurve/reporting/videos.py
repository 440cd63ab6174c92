"""The page of new videos: each one's player, curve, moments, shots and scores."""

import math
import os
from collections.abc import Sequence
from dataclasses import astuple, dataclass, field
from pathlib import Path
from urllib.parse import quote

import numpy as np

from viewcurve import catalog, console, files
from viewcurve.audience.kinds import Kind
from viewcurve.media import clock, cutting, shape, stills
from viewcurve.reporting import moments, page
from viewcurve.reporting.page import Json
from viewcurve.sources import Media, Source
from viewcurve.spans import Curve

_MOST_STEPS = 20_000
_THUMBNAIL_PIXELS, _HOVER_THUMBNAILS = 192, 150
_PICTURED_SHOTS = 42  # the best ones; the rest are listed by their times


@dataclass(frozen=True)
class Scored:
    """What one run says of one video."""

    run: str
    kind: Kind
    target: str
    curve: Curve


@dataclass(frozen=True)
class Predicted:
    source: Source
    scores: list[Scored] = field(default_factory=list)

    def of_kind(self, kind: Kind) -> list[Scored]:
        return [scored for scored in self.scores if scored.kind == kind]


def write(out: Path, videos: Sequence[Predicted], simulated: bool, portable: bool) -> None:
    """The page comes last, so it never points to a file that is not there."""
    records = []
    with console.progress("report", len(videos), "video") as bar:
        for video in videos:
            record = _scores(video)
            if media := video.source.media:
                record |= _player(media, record, out, portable)
            records.append(record)
            bar.update()
    first = videos[0]
    shown = [*first.of_kind("curve")[:1], *first.of_kind("shot")[:1], *first.of_kind("clip")]
    data = {"videos": records, "pictured": _PICTURED_SHOTS}
    page.write(out, "videos.html", data=data, runs=shown, simulated=simulated)


def _scores(video: Predicted) -> Json:
    """A page has room for one curve and one ranking of shots, and for any number of clip scores."""
    duration_s = video.source.duration_s or 1.0
    curve, shots = (next((s.curve for s in video.of_kind(k)), None) for k in ("curve", "shot"))
    strongest, weakest = moments.extremes(curve) if curve else ([], [])
    ranked = np.column_stack([*astuple(shots.spans), shots.values]) if shots else np.empty((0, 3))
    return {
        "id": video.source.id,
        "caption": video.source.caption,
        "duration": duration_s,
        "curve": curve and page.packed(curve, duration_s, max(1, duration_s / _MOST_STEPS)),
        "strongest": np.round([astuple(moment) for moment in strongest], 3).tolist(),
        "weakest": np.round([astuple(moment) for moment in weakest], 3).tolist(),
        "shots": ranked[np.argsort(-ranked[:, 2], kind="stable")].round(3).tolist(),
        "clips": [(clip.target, float(clip.curve.values[0])) for clip in video.of_kind("clip")],
    }


def _player(media: Media, record: Json, out: Path, portable: bool) -> Json:
    """Files beside the page are named by their content, so a second report reuses them."""
    video, folder = clock.read(Path(media.path)), out.with_name(f"{out.stem}_files")
    shown = shape.read(video)

    played = video.path
    if preview := portable or not shown.plays_in_browsers:
        played = folder / f"{media.sha256[:16]}.mp4"
        if not played.exists():
            cutting.preview(video, shown, played)

    listed = [*record["strongest"], *record["weakest"], *record["shots"][:_PICTURED_SHOTS]]
    hovered_s = np.arange(0, media.duration_s, math.ceil(media.duration_s / _HOVER_THUMBNAILS))
    times_s = np.union1d(hovered_s + 0.5, [(start + end) / 2 for start, end, _ in listed]).round(3)
    size, columns = shown.within(_THUMBNAIL_PIXELS), math.isqrt(len(times_s))
    sheet = folder / f"{files.digest_json([media.sha256, times_s.tolist(), size])[:16]}.jpg"
    if not sheet.exists():
        stills.write_sheet(video, times_s, size, columns, sheet)
    (folder / catalog.NO_VIDEOS).touch()
    return {
        "url": _url(played, out),
        "preview": preview,
        "sheet": {
            "url": _url(sheet, out),
            "times": times_s.tolist(),
            "columns": columns,
            "aspect": size[0] / size[1],
        },
    }


def _url(path: Path, from_page: Path) -> str:
    """Relative, so that a folder with both in it can be moved."""
    folder = Path(os.path.relpath(path.parent.resolve(), from_page.parent.resolve()))
    return quote((folder / path.name).as_posix())
