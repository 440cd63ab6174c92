"""Write a video file from pictures and sound."""

import tempfile
from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from typing import Any

import ffmpeg
import imageio_ffmpeg
import numpy as np
from numpy.typing import NDArray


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
    fps: int,
    sound: NDArray[np.int16] | None = None,
    rate_hz: int = 16_000,
) -> None:
    """H.264 from RGB pictures, with AAC from (samples, channels) of sound."""
    pictures = iter(pictures)
    first = next(pictures)
    size = f"{first.shape[1]}x{first.shape[0]}"
    with tempfile.TemporaryDirectory() as scratch:
        streams = [ffmpeg.input("pipe:", f="rawvideo", pix_fmt="rgb24", s=size, framerate=fps)]
        if sound is not None:
            sound.astype("<i2").tofile(samples := Path(scratch, "sound"))
            streams += [ffmpeg.input(f"file:{samples}", f="s16le", ar=rate_hz, ac=sound.shape[1])]
        # One thread, so that the same pictures give the same bytes on any number of cores.
        codec = {"vcodec": "libx264", "preset": "veryfast", "crf": 20, "threads": 1}
        colour = {"pix_fmt": "yuv420p", "colorspace": "smpte170m"}
        output = ffmpeg.output(*streams, f"file:{path}", f="mp4", **codec, **colour)
        process = start(output, pipe_stdin=True)
        try:
            for picture in chain([first], pictures):
                process.stdin.write(picture.tobytes())
        finally:
            finish(process)
