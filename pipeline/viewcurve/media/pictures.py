"""Each second's picture as a network takes it: upright, RGB, and resized whole to a square."""

from collections.abc import Collection, Iterator
from typing import Any

import av
import numpy as np
from av.video.reformatter import Colorspace, Interpolation, VideoReformatter
from numpy.typing import NDArray

from viewcurve.media import frames
from viewcurve.media.clock import Clock

Picture = NDArray[np.uint8]  # (size, size, 3)

_SCALING = Interpolation.BICUBIC | Interpolation.FULL_CHR_H_INT | Interpolation.ACCURATE_RND
_UNTAGGED = 2  # FFmpeg's AVCOL_SPC_UNSPECIFIED


def each_second(
    clock: Clock, sizes: Collection[int], threads: int = 1
) -> Iterator[dict[int, Picture]]:
    """One picture a row, at each size. Every size is scaled from the full frame."""
    scalers = {size: VideoReformatter() for size in sizes}
    previous, turn = None, None
    pictures: dict[int, Picture] = {}
    for frame in frames.each_second(clock, threads):
        if frame is not previous:
            turn = _display_matrix(frame) or turn
            pictures = {size: _upright(_rgb(frame, scalers[size], size), turn) for size in sizes}
        previous = frame
        yield pictures


def _rgb(frame: av.VideoFrame, scaler: VideoReformatter, size: int) -> Any:
    # For video with no colour tag FFmpeg always assumes BT.601. Players take BT.709 for HD.
    high_definition = frame.width >= 1280 or frame.height > 576
    guess = frame.colorspace == _UNTAGGED and high_definition and not frame.format.is_rgb
    return scaler.reformat(
        frame,
        width=size,
        height=size,
        format="rgb24",
        src_colorspace=Colorspace.ITU709 if guess else None,
        interpolation=_SCALING,
        threads=1,
    ).to_ndarray()


def _display_matrix(frame: av.VideoFrame) -> list[int] | None:
    matrix = frame.side_data.get("DISPLAYMATRIX")
    return None if matrix is None else np.frombuffer(bytes(matrix), np.int32).tolist()


def _upright(picture: Picture, matrix: list[int] | None) -> Picture:
    """Apply quarter turns and flips. The matrix shows pixel (x, y) at (ax + cy, bx + dy)."""
    if matrix is not None:
        a, b, _, c, d, *_ = matrix
        if abs(b) > abs(a):
            picture, a, d = picture.swapaxes(0, 1), c, b
        picture = picture[:: -1 if d < 0 else 1, :: -1 if a < 0 else 1]
    return np.ascontiguousarray(picture)
