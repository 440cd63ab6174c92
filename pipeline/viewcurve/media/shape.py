"""How a video is shown: its size, its frame rate, and whether browsers can play it."""

import math
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np

from viewcurve.media import container as media
from viewcurve.media import frames
from viewcurve.media.clock import Clock

_FASTEST_FPS = 60

_IN_BROWSERS = {  # the codecs that all current ones play
    ".mp4": {"h264", "aac", "mp3"},
    ".m4v": {"h264", "aac", "mp3"},
    ".webm": {"vp8", "vp9", "opus", "vorbis"},
}


@dataclass(frozen=True)
class Shape:
    width: float  # upright, in square pixels
    height: float
    fps: Fraction
    timecode: str | None  # of the first frame, as cameras and editing software record it
    plays_in_browsers: bool  # and on our clock

    def within(self, longest: float = math.inf) -> tuple[int, int]:
        """The width and height, shrunk to that longest side, and even as H.264 needs them."""
        own = max(self.width, self.height)
        scale = min(round(own), longest) // 2 * 2 / own
        width, height = (max(round(side * scale) // 2 * 2, 2) for side in (self.width, self.height))
        return width, height


def read(clock: Clock) -> Shape:
    first = next(frames.every(clock)).frame
    with media.opened(clock.path) as container:
        stream = media.picture_stream(container, clock.path)
        size = [first.width * clock.pixel_aspect, float(first.height)]
        width, height = reversed(size) if first.rotation % 180 else size
        fps = Fraction(stream.guessed_rate or 25)
        tags = [container.metadata, *(one.metadata for one in container.streams)]
        return Shape(
            width,
            height,
            fps / math.ceil(fps / _FASTEST_FPS),
            next((tag["timecode"] for tag in tags if "timecode" in tag), None),
            abs(clock.origin_s) < 0.1 and _plays(clock.path, container, first),
        )


def frame_at(time_s: Any, fps: float) -> Any:
    """The number of the first frame, at a steady rate, whose middle is at or after that time."""
    return np.ceil(np.asarray(time_s) * fps - 0.5).astype(int)


def _plays(path: Path, container: Any, first: Any) -> bool:
    streams = [*container.streams.video, *container.streams.audio[:1]]
    codecs = {s.codec_context and s.codec_context.codec.canonical_name for s in streams}
    return (
        container.format.name.startswith(("mov", "matroska"))
        and len(container.streams.video) == 1
        and codecs <= _IN_BROWSERS.get(path.suffix.lower(), set())
        and first.format.name in ("yuv420p", "yuvj420p")
        and not first.interlaced_frame
    )
