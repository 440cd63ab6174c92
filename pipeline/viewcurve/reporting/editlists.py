"""A reel's segments as WebVTT chapters and as a CMX 3600 edit decision list."""

import html
import re
from contextlib import suppress
from pathlib import Path

import opentimelineio as otio
import pandas as pd
from opentimelineio.opentime import RationalTime, TimeRange

from viewcurve.media.shape import Shape, frame_at
from viewcurve.reporting import times

_TIMECODE_RATES = (25, 24, 30, 24000 / 1001, 30000 / 1001, 50, 60, 60000 / 1001)


def chapters(segments: pd.DataFrame, title: str) -> str:
    """On the reel's own clock. Each chapter says where in the video it comes from."""
    name = html.escape(_one_line(title), quote=False)
    cues = [
        f"{number}\n{_stamp(row.reel_start_s)} --> {_stamp(row.reel_end_s)}\n"
        f"{name}, {times.written(row.start_s)} to {times.written(row.end_s)}\n"
        for number, row in enumerate(segments.itertuples(), 1)
    ]
    return "\n".join(["WEBVTT\n", *cues])


def timecode_rate(fps: float) -> float:
    """The video's rate if timecode has it, else a multiple of it, else the nearest that it has."""
    multiples = [r for r in _TIMECODE_RATES if r >= fps and abs(r / fps - round(r / fps)) < 1e-6]
    return min(multiples or _TIMECODE_RATES, key=lambda rate: abs(rate - fps))


def decisions(segments: pd.DataFrame, video: Path, shape: Shape, has_sound: bool) -> str:
    rate = timecode_rate(float(shape.fps))
    origin = RationalTime(0, rate)
    with suppress(ValueError):  # a tag that is no timecode at this rate
        origin = otio.opentime.from_timecode(shape.timecode or "00:00:00:00", rate)

    track = otio.schema.Track()
    for start, end in frame_at(segments[["start_s", "end_s"]], rate).tolist():
        used = TimeRange(origin + RationalTime(start, rate), RationalTime(end - start, rate))
        # AX is the reel of a file, which editing software then finds by the clip's name.
        reel = {"cmx_3600": {"reel": "AX"}}
        track.append(otio.schema.Clip(_one_line(video.name), source_range=used, metadata=reel))
    text: str = otio.adapters.write_to_string(
        otio.schema.Timeline(tracks=[track]), "cmx_3600", rate=rate
    )

    # The adapter writes neither the counting mode nor any channel but the picture.
    mode = "DROP FRAME" if ";" in origin.to_timecode(rate, None) else "NON-DROP FRAME"
    events = re.sub(r"(?m)^(\d+ +AX +)V   ", r"\1AA/V", text) if has_sound else text
    return f"TITLE: {_one_line(video.stem)[:59]} highlights\nFCM: {mode}\n\n{events}"


def _stamp(time_s: float) -> str:
    seconds, thousandths = divmod(round(time_s * 1000), 1000)
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}.{thousandths:03}"


def _one_line(text: str) -> str:
    return "".join(letter if letter.isprintable() else " " for letter in text)
