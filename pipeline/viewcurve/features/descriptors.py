"""The third paper's hand-made descriptors of a picture, and its count of faces."""

from abc import abstractmethod
from collections.abc import Iterator
from functools import cache
from typing import Any, ClassVar, Literal

import numpy as np
import skimage  # its parts load when they are first used
from numpy.lib.stride_tricks import sliding_window_view
from pydantic import Field
from scipy import fft, ndimage

from viewcurve.features.base import Extractor
from viewcurve.media.streams import Pictures, Timed
from viewcurve.pyramids import CELLS, pyramid
from viewcurve.spans import Array


class Descriptor(Extractor):
    revision: ClassVar[int] = 1
    size: ClassVar[int] = 128

    frames: Literal["seconds", "middle"] = "seconds"

    @property
    def needs(self) -> Pictures:
        return Pictures(self.size, self.frames)

    @abstractmethod
    def describe(self, picture: Array) -> Array: ...

    def inputs(self, items: Iterator[Timed]) -> Iterator[Timed]:
        for item in items:
            row = self.describe(item.value).astype(np.float32).ravel()
            yield Timed(item.start_s, item.end_s, row)


class Hsv(Descriptor):
    """The share of pixels in each of 8 hues by 4 saturations by 4 values."""

    name: ClassVar[str] = "hsv"

    @property
    def width(self) -> int:
        return 128

    def describe(self, picture: Array) -> Array:
        bins = np.array([8, 4, 4])
        places = np.minimum((skimage.color.rgb2hsv(picture) * bins).astype(int), bins - 1).reshape(
            -1, 3
        )
        return np.bincount(places @ [16, 4, 1], minlength=self.width) / len(places)


class Lbp(Descriptor):
    """The shares of the 59 uniform local binary patterns, over a pyramid of 21 cells."""

    name: ClassVar[str] = "lbp"
    size: ClassVar[int] = 256

    @property
    def width(self) -> int:
        return 59 * CELLS

    def describe(self, picture: Array) -> Array:
        grey = np.round(skimage.color.rgb2gray(picture) * 255).astype(np.uint8)
        return pyramid(
            skimage.feature.local_binary_pattern(grey, 8, 1, "nri_uniform").astype(int), 59
        )


class Hog(Descriptor):
    """Histograms of 9 gradient directions in 8 by 8 cells, normalised in blocks of 2 by 2."""

    name: ClassVar[str] = "hog"

    @property
    def width(self) -> int:
        return 7 * 7 * 2 * 2 * 9

    def describe(self, picture: Array) -> Array:
        return np.asarray(skimage.feature.hog(skimage.color.rgb2gray(picture), 9, (16, 16), (2, 2)))


class Gist(Descriptor):
    """After Oliva and Torralba 2001: Gabor energy at 4 scales and 8 angles, in 4 by 4 cells."""

    name: ClassVar[str] = "gist"

    @property
    def width(self) -> int:
        return 4 * 8 * 4 * 4

    def describe(self, picture: Array) -> Array:
        # Lighting is evened out first: log brightness, less its local mean, over local contrast.
        light = np.log1p(skimage.color.rgb2gray(picture) * 255)
        detail = light - ndimage.gaussian_filter(light, 4)
        even = detail / (0.2 + np.sqrt(ndimage.gaussian_filter(detail**2, 4)))

        padded = np.pad(even, _GABOR_REACH, "symmetric").astype(np.float32)
        responses = fft.ifft2(fft.fft2(padded) * _gabors(len(padded)))
        energy = np.abs(responses[:, _GABOR_REACH:-_GABOR_REACH, _GABOR_REACH:-_GABOR_REACH])
        return np.asarray(energy.reshape(-1, 4, self.size // 4, 4, self.size // 4).mean((2, 4)))


class DenseSift(Descriptor):
    """SIFT descriptors (Lowe 2004) of 16 by 16 overlapping patches, row by row.

    A run turns them into `words`, which it learns from its training videos: `models.vocabulary`.
    """

    name: ClassVar[str] = "dense_sift"
    size: ClassVar[int] = 136  # patches of 16 pixels, 8 apart

    words: int = Field(300, ge=2, le=10_000)

    @property
    def width(self) -> int:
        return 16 * 16 * 128

    def describe(self, picture: Array) -> Array:
        down, across = np.gradient(skimage.color.rgb2gray(picture))
        # A gradient is shared between its two nearest directions, and its four nearest cells.
        turns = np.arctan2(down, across) / (2 * np.pi) * 8 - np.arange(8)[:, None, None]
        directed = np.hypot(down, across) * _triangle((turns + 4) % 8 - 4)
        near = _triangle(
            (np.arange(self.size) + 0.5) / 4 - 0.5 - np.arange(self.size // 4)[:, None]
        )
        cells = near @ directed @ near.T
        patches = sliding_window_view(cells, (4, 4), (1, 2))[:, ::2, ::2]
        return _unit(np.minimum(_unit(np.moveaxis(patches, 0, -1).reshape(-1, 128)), 0.2))


class Faces(Descriptor):
    """How many faces look at the camera, and the share of the picture that the largest covers."""

    name: ClassVar[str] = "faces"
    size: ClassVar[int] = 480

    @property
    def needs(self) -> Pictures:
        return Pictures(self.size, self.frames, "fit")

    @property
    def width(self) -> int:
        return 2

    def describe(self, picture: Array) -> Array:
        height, width, _ = picture.shape
        found = _face_detector().detect_multi_scale(
            picture, 1.2, 1, (24, 24), (min(height, width),) * 2
        )
        largest = max((face["width"] * face["height"] for face in found), default=0)
        return np.array([len(found), largest / (height * width)])


_GABOR_REACH = 32


@cache
def _gabors(size: int) -> Array:
    """The filters' spectra, by scale and then angle."""
    spectra = []
    for frequency in 0.3 / 1.75 ** np.arange(4):
        for angle in np.arange(8) * np.pi / 8:
            kernel = skimage.filters.gabor_kernel(frequency, angle)
            placed = np.pad(kernel, [(0, size - side) for side in kernel.shape])
            spectra.append(fft.fft2(np.roll(placed, -(np.array(kernel.shape) // 2), (0, 1))))
    return np.array(spectra, np.complex64)


@cache
def _face_detector() -> Any:
    return skimage.feature.Cascade(skimage.data.lbp_frontal_face_cascade_filename())


def _triangle(distance: Array) -> Array:
    return np.asarray(np.maximum(1 - np.abs(distance), 0))


def _unit(vectors: Array) -> Array:
    """A flat patch stays at zero."""
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-6))
