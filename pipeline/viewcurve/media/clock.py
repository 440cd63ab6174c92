"""A video's clock: where it starts, how long it really lasts, and what is on screen each second.

Row t covers [t, t+1) from the start of the file as a player shows it. Everything here comes from
the packets, none of it from a header's claims, and no picture is decoded.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import av
import numpy as np
from numpy.typing import NDArray

from viewcurve.errors import BadVideoError
from viewcurve.media import container as media
from viewcurve.media import wholeness

MOST_HOURS, MOST_PIXELS_ACROSS = 168, 16_384
EPSILON_S = 2e-6  # FFmpeg rounds a file's start time to microseconds

# Containers that record when each picture is shown. For the rest FFmpeg guesses, and with
# B-frames it guesses the right times in the wrong order.
_TIMED_FORMATS = ("mov", "matroska", "mpegts", "flv")
_JUMP_S = 10  # what FFmpeg itself takes for a break in a broadcast stream's timestamps

PACKET = np.dtype(
    [("pts", "i8"), ("dts", "f8"), ("duration", "i8"), ("key", "?"), ("shown", "?"), ("timed", "?")]
)


@dataclass(frozen=True)
class Clock:
    path: Path
    packets: NDArray[Any]  # the picture stream's, in decoding order
    tick_s: float
    origin_s: float  # the file's own time at second 0
    timed: bool  # whether a decoded picture's pts can be trusted
    has_sound: bool
    pixel_aspect: float = 1.0

    @cached_property
    def shown_pts(self) -> NDArray[np.int64]:
        """When each picture is shown, in order."""
        return np.sort(self.packets["pts"][self.packets["shown"]])

    @cached_property
    def duration_s(self) -> float:
        last = self.shown_pts[-1]
        ticks = self.packets["duration"][self.packets["pts"] == last].max()
        if ticks <= 0 and len(self.shown_pts) > 1:
            ticks = np.median(np.diff(self.shown_pts))
        return float((last + ticks) * self.tick_s - self.origin_s)

    @property
    def rows(self) -> int:
        return max(1, self.rows_before(self.duration_s))

    @property
    def length_s(self) -> float:
        """The duration as tables give it. A still picture counts as one second."""
        return round(self.duration_s, 6) if len(self.packets) > 1 else float(self.rows)

    @property
    def frame_s(self) -> float:
        """How long a frame typically stays."""
        steps = np.diff(self.shown_pts)
        return float(np.median(steps) * self.tick_s) if len(steps) else 0.0

    def seconds(self, pts: Any) -> Any:
        return pts * self.tick_s - self.origin_s

    @staticmethod
    def rows_before(time_s: float) -> int:
        """How many rows start before this time."""
        return math.ceil(time_s - EPSILON_S)

    def pts_at(self, times_s: NDArray[Any]) -> NDArray[np.int64]:
        """The picture on screen at each time (the first, before there is one)."""
        started = np.searchsorted(self.seconds(self.shown_pts), times_s + EPSILON_S)
        return np.asarray(self.shown_pts[np.maximum(started - 1, 0)])


def read(path: Path) -> Clock:
    with media.opened(path) as container:
        stream, form = media.picture_stream(container, path), container.format.name
        if max(stream.width, stream.height) > MOST_PIXELS_ACROSS:
            raise BadVideoError(
                f"{path} is {stream.width} x {stream.height} pixels, and the limit is "
                f"{MOST_PIXELS_ACROSS:,} a side. Scale it down."
            )
        tick_s = float(stream.time_base or 1)
        packets = np.fromiter(_records(container, stream, path, tick_s), PACKET)
        if not packets["shown"].any():
            raise media.unreadable(path, "it holds no pictures")
        if form in ("mpeg", "mpegts"):
            _refuse_jumps(path, packets["dts"][~np.isnan(packets["dts"])] * tick_s)
        if form in ("gif", "apng") and len(packets) == 1:
            packets["duration"] = 0  # a still picture, however long it asks to be shown

        first_s = float(packets["pts"][packets["shown"]].min() * tick_s)
        start_s = first_s if container.start_time is None else container.start_time / av.time_base
        # Sound before zero is an encoder's run-up, which no player plays.
        origin_s = min(max(start_s, 0.0), first_s)
        timed = form.startswith(_TIMED_FORMATS) and bool(packets["timed"].all())
        aspect = float(stream.sample_aspect_ratio or 1)
        clock = Clock(path, packets, tick_s, origin_s, timed, bool(container.streams.audio), aspect)
        short_s = (container.duration or 0) / av.time_base - clock.duration_s
    wholeness.check(path, form, short_s, np.diff(clock.shown_pts).max(initial=0) * tick_s)
    return clock


def _records(container: Any, stream: Any, path: Path, tick_s: float) -> Iterator[tuple[Any, ...]]:
    # AVI records one time a frame, which FFmpeg takes as when it is decoded.
    untimed, first, following = container.format.name == "avi", None, 0
    for packet in media.packets(container, stream):
        pts, dts, duration = None if untimed else packet.pts, packet.dts, packet.duration or 0
        if not (timed := pts is not None):
            pts = following if dts is None else dts
        first, following = pts if first is None else first, pts + duration
        if (following - first) * tick_s > MOST_HOURS * 3600:
            raise BadVideoError(f"{path} lasts over the limit of {MOST_HOURS} hours. Divide it.")
        yield pts, dts, duration, packet.is_keyframe, not packet.is_discard, timed


def _refuse_jumps(path: Path, times_s: NDArray[np.float64]) -> None:
    steps_s = np.diff(times_s)
    if len(jumps := np.flatnonzero((steps_s > _JUMP_S) | (steps_s < -0.5))):
        raise BadVideoError(
            f"{path}: its timestamps jump {times_s[jumps[0]] - times_s[0]:.1f} s in, as they do in "
            "joined recordings, so its seconds are ambiguous. Copy it onto one clock first: "
            "ffmpeg -i FILE -c copy NEW.mkv"
        )
