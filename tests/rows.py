"""Run extractors as a user would, and read what they wrote."""

from pathlib import Path

import numpy as np

import viewcurve
from tests import clips
from viewcurve.store import trackfile


def track(video, extractor, precision="exact", **settings):
    features = {"it": {"extractor": extractor, **settings}}
    written = viewcurve.extract(video, features, out="out", precision=precision)
    return trackfile.read(written["it"][Path(video).stem])


def lossless(name, frames, fps=1):
    return clips.from_frames(Path(name), frames, fps, "-c:v ffv1 -pix_fmt bgr0")


def sounding(name, mono):
    """A video as long as these 16 kHz samples, which it holds exactly."""
    video = lossless("silent.mkv", np.zeros((len(mono) // 16_000, 16, 16, 3)))
    return clips.with_sound(Path(name), video, mono[:, None], options="-c:a pcm_s16le")


def spans(track):
    return np.stack([track.spans.start_s, track.spans.end_s], 1).round(3).tolist()


def cosines(a, b):
    return (a * b).sum(-1) / np.linalg.norm(a, axis=-1) / np.linalg.norm(b, axis=-1)
