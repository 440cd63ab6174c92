"""A video's clock: where it starts, how long it really lasts, and what is on screen each second.

Row t covers [t, t+1) from the start of the file as a player shows it. Everything here comes from
the packets, none of it from a header's claims, and no picture is decoded.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import av
import numpy as np
from numpy.typing import NDArray

from viewcurve.errors import InputError
from viewcurve.media import container as media

EPSILON_S = 2e-6  # FFmpeg rounds a file's start time to microseconds

# Containers that record when each picture is shown. For the rest FFmpeg guesses, and with
# B-frames it guesses the right times in the wrong order.
_TIMED_FORMATS = ("mov", "matroska", "mpegts", "flv")
_JUMP_S = 10  # what FFmpeg itself takes for a break in a broadcast stream's timestamps

PACKET = np.dtype([("pts", "i8"), ("duration", "i8"), ("key", "?"), ("shown", "?")])


@dataclass(frozen=True)
class Clock:
    path: Path
    packets: NDArray[Any]  # the picture stream's, in decoding order
    tick_s: float
    origin_s: float  # the file's own time at second 0
    timed: bool  # whether a decoded picture's pts can be trusted
    has_sound: bool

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

    def seconds(self, pts: Any) -> Any:
        return pts * self.tick_s - self.origin_s

    @staticmethod
    def rows_before(time_s: float) -> int:
        """How many rows start before this time."""
        return math.ceil(time_s - EPSILON_S)

    def wanted_pts(self) -> NDArray[np.int64]:
        """For each row, the picture on screen at its start (the first, before there is one)."""
        started = np.searchsorted(self.seconds(self.shown_pts), np.arange(self.rows) + EPSILON_S)
        return self.shown_pts[np.maximum(started - 1, 0)]


def read(path: Path) -> Clock:
    with media.opened(path) as container:
        stream = media.picture_stream(container, path)
        tick_s = float(stream.time_base or 1)
        timed = container.format.name.startswith(_TIMED_FORMATS)

        records, decoded_at, following = [], [], 0
        for packet in media.packets(container, stream):
            # AVI records one time a frame, which FFmpeg takes as when it is decoded.
            pts = None if container.format.name == "avi" else packet.pts
            if pts is None:
                timed, pts = False, following if packet.dts is None else packet.dts
            duration = packet.duration or 0
            records.append((pts, duration, packet.is_keyframe, not packet.is_discard))
            following = pts + duration
            if packet.dts is not None:
                decoded_at.append(packet.dts)
        packets = np.array(records, PACKET)
        if not packets["shown"].any():
            raise media.unreadable(path, "it holds no pictures")
        if container.format.name in ("mpeg", "mpegts"):
            _refuse_jumps(path, np.array(decoded_at) * tick_s)

        if container.format.name in ("gif", "apng") and len(packets) == 1:
            packets["duration"] = 0  # a still picture, however long it asks to be shown

        first_s = float(packets["pts"][packets["shown"]].min() * tick_s)
        start_s = first_s if container.start_time is None else container.start_time / av.time_base
        # Sound before zero is an encoder's run-up, which no player plays.
        origin_s = min(max(start_s, 0.0), first_s)
        return Clock(path, packets, tick_s, origin_s, timed, bool(container.streams.audio))


def _refuse_jumps(path: Path, times_s: NDArray[np.float64]) -> None:
    steps_s = np.diff(times_s)
    if len(jumps := np.flatnonzero((steps_s > _JUMP_S) | (steps_s < -0.5))):
        raise InputError(
            f"{path}: its timestamps jump {times_s[jumps[0]] - times_s[0]:.1f} s in, as they do in "
            "joined recordings, so its seconds are ambiguous. Copy it onto one clock first: "
            "ffmpeg -i FILE -c copy NEW.mkv"
        )
