"""Clips built so that the right answer is plain: frames show their number, and sound is a click."""

import subprocess
from pathlib import Path

import imageio_ffmpeg
import numpy as np

from viewcurve.media import clock, streams

SIZE = 96
_BITS = 12


def ffmpeg(*arguments, input=None):
    command = [imageio_ffmpeg.get_ffmpeg_exe(), "-v", "error", "-y", *map(str, arguments)]
    done = subprocess.run(command, input=input, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout


def from_frames(path, frames, fps=25, options=""):
    height, width = frames[0].shape[:2]
    source = f"-f rawvideo -pix_fmt rgb24 -s {width}x{height} -framerate {fps} -i -"
    data = np.asarray(frames, np.uint8).tobytes()
    ffmpeg(*source.split(), "-pix_fmt", "yuv420p", *options.split(), f"file:{path}", input=data)
    return path


def numbered(path, count, fps=25, options=""):
    """Each frame's top half spells its number in binary. Below, a texture drifts, so that frames
    really depend on each other."""
    texture = np.random.default_rng(0).integers(0, 255, (SIZE // 8, SIZE // 4, 3))
    texture = texture.repeat(4, 0).repeat(4, 1)
    frames = np.zeros((count, SIZE, SIZE, 3), np.uint8)
    for n, frame in enumerate(frames):
        frame[: SIZE // 2] = 255 * (n >> np.arange(_BITS) & 1).repeat(SIZE // _BITS)[:, None]
        frame[SIZE // 2 :] = np.roll(texture, n, axis=1)
    return from_frames(path, frames, fps, options)


def items(path, stream):
    return [item for _, item in streams.read(clock.read(Path(path)), [stream])]


def rows(path, extractor):
    """Of an extractor that has no network."""
    return np.array([row.value for row in extractor.inputs(iter(items(path, extractor.needs)))])


def shown(path, size=SIZE):
    """The picture of each row."""
    return [item.value for item in items(path, streams.Pictures(size))]


def number(picture):
    stripe = SIZE // _BITS
    return int((picture[SIZE // 4, stripe // 2 :: stripe, 1] > 127) @ (1 << np.arange(_BITS)))


def numbers(path):
    """The frame number in each row."""
    return list(map(number, shown(path)))


def with_sound(path, video, samples, rate_hz=16_000, options="", video_at_s=0, sound_at_s=0):
    """`video` with (samples, channels) of 16-bit sound. Either stream may start late."""
    sound = f"-f s16le -ar {rate_hz} -ac {samples.shape[1]} -i -"
    if sound_at_s:
        options += f" -af asetpts=PTS+{sound_at_s}/TB"
    ffmpeg(
        *("-itsoffset", video_at_s, "-i", f"file:{video}"),
        *sound.split(),
        *("-c:v", "copy", *options.split(), f"file:{path}"),
        input=samples.astype("<i2").tobytes(),
    )
    return path


def click(at_s, length_s, rate_hz=48_000, channels=2, hiss=3):
    """30 ms of loud noise over a faint hiss."""
    random = np.random.default_rng(0)
    samples = random.normal(0, hiss, (round(length_s * rate_hz), channels))
    start, count = round(at_s * rate_hz), round(0.03 * rate_hz)
    samples[start : start + count] = random.normal(0, 7000, (count, 1))
    return samples
