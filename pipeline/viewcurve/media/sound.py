"""Each second's sound on the video's clock: 16 kHz, 16 bits, two channels."""

from collections.abc import Iterator
from itertools import chain, groupby
from typing import Any

import av
import numpy as np
from numpy.typing import NDArray

from viewcurve.media import container as media
from viewcurve.media.clock import Clock

RATE_HZ = 16_000
Samples = NDArray[np.int16]  # (samples, 2)

_DRIFT_S = 0.05  # timestamps wobble; beyond this, there is a real gap or overlap


def each_second(clock: Clock) -> Iterator[Samples]:
    """One block a row. Blocks are short or empty only after the sound has ended.

    A late start and any gap are filled with silence.
    """
    done = 0
    held: list[Samples] = [_silence(0)]
    count = 0
    for samples in continuous(clock):
        held.append(samples)
        count += len(samples)
        while count >= RATE_HZ:
            joined = np.concatenate(held)
            yield joined[:RATE_HZ]
            held, count, done = [joined[RATE_HZ:]], count - RATE_HZ, done + 1
            if done == clock.rows:
                return
    yield np.concatenate(held)
    for _ in range(done + 1, clock.rows):
        yield _silence(0)


def continuous(clock: Clock, rate_hz: int = RATE_HZ) -> Iterator[Samples]:
    """The sound from second 0 on, in pieces of any length."""
    position = 0
    for piece in _resampled(clock, rate_hz):
        samples = np.broadcast_to(piece.to_ndarray().reshape(piece.samples, -1), (piece.samples, 2))
        start = position if piece.pts is None else round((piece.time - clock.origin_s) * rate_hz)
        if position == 0 or abs(start - position) > _DRIFT_S * rate_hz:
            for filled in range(position, start, rate_hz):
                yield _silence(min(rate_hz, start - filled))
            samples = samples[max(position - start, 0) :]
            position = max(position, start)
        position += len(samples)
        yield samples


def _resampled(clock: Clock, rate_hz: int) -> Iterator[Any]:
    with media.opened(clock.path) as container:
        stream = container.streams.audio[0]
        if stream.codec_context is None:
            raise media.unreadable(clock.path, "FFmpeg has no decoder for its sound")
        frames = media.frames(container, stream, clock.path, clock.duration_s)
        # Broadcasts switch between stereo and surround, and a resampler takes one form only.
        for (_, _, channels), alike in groupby(frames, _form):
            # FFmpeg would spread mono over two channels at a lower level. We double it.
            resampler = av.AudioResampler("s16", "mono" if channels == 1 else "stereo", rate_hz)
            for frame in chain(alike, [None]):
                yield from resampler.resample(frame)


def _form(frame: av.AudioFrame) -> tuple[Any, int, int]:
    return (frame.format.name, frame.layout.name), frame.sample_rate, frame.layout.nb_channels


def _silence(samples: int) -> Samples:
    return np.zeros((samples, 2), np.int16)
