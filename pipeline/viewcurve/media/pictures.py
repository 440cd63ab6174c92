"""A frame as a picture: upright, RGB, and of the size that is asked for."""

from typing import Any, Literal

import av
import numpy as np
from av.video.reformatter import Colorspace, Interpolation, VideoReformatter
from numpy.typing import NDArray

from viewcurve.media import filters, hdr

Picture = NDArray[np.uint8]  # (height, width, 3)
Shape = Literal["square", "crop", "fit"]

_SCALING = Interpolation.BICUBIC | Interpolation.FULL_CHR_H_INT | Interpolation.ACCURATE_RND
_UNTAGGED = 2  # FFmpeg's AVCOL_SPC_UNSPECIFIED
_NEAREST = {3: _UNTAGGED, 10: 9}  # for `reserved` and `bt2020c`, which its scaler refuses


class Resizer:
    """Resizes the frames of one video.

    `square` stretches the whole frame, `crop` takes the square in its middle, and `fit` keeps its
    proportions, with `size` for the longer side.
    """

    def __init__(self, size: int, shape: Shape = "square", pixel_aspect: float = 1.0) -> None:
        self._size, self._shape, self._pixel_aspect = size, shape, pixel_aspect
        self._scaler = VideoReformatter()
        self._one_field = filters.Chain(("field", "top"))
        self._turn: list[int] | None = None

    def __call__(self, frame: av.VideoFrame) -> Picture:
        self._turn, size = _display_matrix(frame) or self._turn, self._size
        sides = (
            (1, 1) if self._shape == "square" else (frame.width * self._pixel_aspect, frame.height)
        )
        scale = size / (min(sides) if self._shape == "crop" else max(sides))
        width, height = (max(round(side * scale), 1) for side in sides)
        left, top = (max(side - size, 0) // 2 for side in (width, height))
        picture = self._rgb(frame, width, height)[top : top + size, left : left + size]
        return _upright(picture, self._turn)

    def _rgb(self, frame: av.VideoFrame, width: int, height: int) -> Any:
        frame.colorspace = _NEAREST.get(frame.colorspace, frame.colorspace)
        # For video with no colour tag FFmpeg always assumes BT.601. Players take BT.709 for HD.
        high_definition = frame.width >= 1280 or frame.height > 576
        guess = frame.colorspace == _UNTAGGED and high_definition and not frame.format.is_rgb
        is_hdr = frame.color_trc in (hdr.PQ, hdr.HLG)
        rgb = self._scaler.reformat(
            # Two fields are two moments, which together show a comb.
            self._one_field(frame) if frame.interlaced_frame else frame,
            width=width,
            height=height,
            format="rgb48le" if is_hdr else "rgb24",
            src_colorspace=Colorspace.ITU709 if guess else None,
            interpolation=_SCALING,
            threads=1,
        ).to_ndarray()
        return hdr.tone_mapped(rgb.astype(np.uint16), frame.color_trc) if is_hdr else rgb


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
