"""Write parts of a video as an MP4 that plays anywhere: a reel, or a small copy of all of it.

Pictures and sound are both taken from the video's clock, so they stay in step across any joins.
"""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from pathlib import Path

import numpy as np

from viewcurve import console, files, machine
from viewcurve.errors import InputError
from viewcurve.media import container, encode, sound
from viewcurve.media.clock import Clock
from viewcurve.media.pictures import Picture
from viewcurve.media.shape import Shape, frame_at
from viewcurve.media.sound import Samples
from viewcurve.media.stills import pictures_at
from viewcurve.spans import Array, Spans

_RATE_HZ = 48_000
_FADE = _RATE_HZ // 200  # samples: a join would click without it
_PREVIEW_PIXELS, _PREVIEW_FPS = 640, 30


def reel(clock: Clock, shape: Shape, segments: Spans, out: Path) -> None:
    _write(clock, segments, shape.within(), shape.fps, out, metadata=f"comment={_mark(clock.path)}")


def is_reel(path: Path, video: Path) -> bool:
    """Whether `reel` wrote this file from that video, so that writing it again loses nothing."""
    with suppress(InputError), container.opened(path) as opened:
        return opened.metadata.get("comment") == _mark(video)
    return False


def _mark(video: Path) -> str:
    return f"Highlights chosen by viewcurve ({files.digest_json(str(video.resolve()))[:12]})"


def preview(clock: Clock, shape: Shape, out: Path) -> None:
    """With a key frame every two seconds, so that seeking is quick."""
    fps = shape.fps / 2 if shape.fps > _PREVIEW_FPS else shape.fps
    whole = Spans.regular(1, max(clock.duration_s, 1))
    _write(clock, whole, shape.within(_PREVIEW_PIXELS), fps, out, crf=28, g=round(2 * fps) or 1)


def _write(
    clock: Clock, parts: Spans, size: tuple[int, int], fps: Fraction, out: Path, **options: object
) -> None:
    edges = frame_at(np.column_stack([parts.start_s, parts.end_s]), float(fps))
    times_s = (np.concatenate([np.arange(*part) for part in edges]) + 0.5) / float(fps)
    # Rounding the running total keeps the sound from drifting over many joins.
    per_frame = float(_RATE_HZ / fps)
    lengths = np.diff(np.round(np.diff(edges).cumsum() * per_frame), prepend=0).astype(int)
    starts = np.round(edges[:, 0] * per_frame).astype(int)

    with files.replacing(out) as scratch:
        encode.write_mp4(
            scratch,
            _pictures(clock, times_s, size),
            fps,
            _sound(clock, starts, lengths) if clock.has_sound else None,
            _RATE_HZ,
            threads=machine.cores(),
            vf="scale=out_color_matrix=bt709",
            colorspace="bt709",
            movflags="+faststart",
            **options,
        )


def _pictures(clock: Clock, times_s: Array, size: tuple[int, int]) -> Iterator[Picture]:
    with console.progress("encode", len(times_s), "frame") as bar:
        for picture in pictures_at(clock, times_s, size):
            yield picture
            bar.update()


def _sound(clock: Clock, starts: Array, lengths: Array) -> Iterator[Samples]:
    """Those runs of samples, each faded in and out. Past the end of the sound they are silent."""
    blocks = sound.continuous(clock, _RATE_HZ)
    silence = np.zeros((_RATE_HZ, 2), np.int16)
    block, block_start = silence[:0], 0
    for start, length in zip(starts, lengths, strict=True):
        done = 0
        while done < length:
            while block_start + len(block) <= start + done:
                block_start, block = block_start + len(block), next(blocks, silence)
            taken = block[start + done - block_start :][: length - done]
            numbers = done + np.arange(len(taken))
            gain = np.minimum(np.minimum(numbers, length - 1 - numbers) / _FADE, 1)
            yield (taken * gain[:, None]).astype(np.int16)
            done += len(taken)
