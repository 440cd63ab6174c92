"""Write a video file from pictures and sound."""

import tempfile
from collections.abc import Iterable
from contextlib import suppress
from fractions import Fraction
from itertools import chain
from pathlib import Path
from typing import Any

import ffmpeg
import imageio_ffmpeg
import numpy as np
from numpy.typing import NDArray

_OPTIONS = {
    "f": "mp4",
    "vcodec": "libx264",
    "preset": "veryfast",
    "crf": 20,
    "threads": 1,  # so that the same pictures give the same bytes on any number of cores
    "pix_fmt": "yuv420p",
    "colorspace": "smpte170m",
}


def start(output: Any, **pipes: bool) -> Any:
    """Run an ffmpeg-python graph with the FFmpeg that is installed with this package."""
    quiet = output.global_args("-loglevel", "error", "-nostdin").overwrite_output()
    return quiet.run_async(cmd=imageio_ffmpeg.get_ffmpeg_exe(), **pipes)


def finish(process: Any) -> None:
    process.communicate()
    if process.returncode:
        raise OSError(f"FFmpeg stopped with status {process.returncode}; its reason is above.")


def write_mp4(
    path: Path,
    pictures: Iterable[NDArray[np.uint8]],
    fps: int | Fraction,
    sound: NDArray[np.int16] | Iterable[NDArray[np.int16]] | None = None,
    rate_hz: int = 16_000,
    **options: object,
) -> None:
    """H.264 from RGB pictures, with AAC from (samples, channels) of sound, whole or in blocks.

    `options` are FFmpeg's, for the output.
    """
    pictures, blocks = iter(pictures), [sound] if isinstance(sound, np.ndarray) else sound or ()
    first = next(pictures)
    size = f"{first.shape[1]}x{first.shape[0]}"
    with tempfile.TemporaryDirectory() as scratch:
        streams = [ffmpeg.input("pipe:", f="rawvideo", pix_fmt="rgb24", s=size, framerate=fps)]
        if channels := _write_samples(samples := Path(scratch, "sound"), blocks):
            streams += [ffmpeg.input(f"file:{samples}", f="s16le", ar=rate_hz, ac=channels)]
        output = ffmpeg.output(*streams, f"file:{path}", **_OPTIONS | options)
        process = start(output, pipe_stdin=True)
        try:
            with suppress(BrokenPipeError):  # `finish` tells why
                for picture in chain([first], pictures):
                    process.stdin.write(picture.tobytes())
            finish(process)
        finally:
            process.kill()  # after Ctrl-C, it must not go on writing
            process.wait()


def _write_samples(path: Path, blocks: Iterable[NDArray[np.int16]]) -> int:
    """Returns how many channels they have."""
    channels = 0
    with path.open("wb") as file:
        for block in blocks:
            file.write(block.astype("<i2").tobytes())
            channels = block.shape[1]
    return channels
