"""Bring HDR pictures into the range that networks learnt from. Left alone, they look washed out."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

PQ, HLG = 16, 18  # FFmpeg's AVCOL_TRC_SMPTE2084 and AVCOL_TRC_ARIB_STD_B67

_WHITE_NITS = 203  # where ITU-R BT.2408 puts paper white
_KNEE = 0.6  # of that white: below it light is kept, and above it squeezed
_LUMINANCE = np.array([0.2627, 0.6780, 0.0593])
_TO_BT709 = np.array(
    [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]]
)


def tone_mapped(rgb: NDArray[np.uint16], transfer: int) -> NDArray[np.uint8]:
    """From BT.2100 in 16 bits to BT.709 in 8."""
    nits = _pq_nits(rgb / 65535) if transfer == PQ else _hlg_nits(rgb / 65535)
    light = np.maximum(nits / _WHITE_NITS @ _TO_BT709.T, 0)
    peak = np.maximum(light.max(axis=-1, keepdims=True), _KNEE)  # all channels alike, to keep hue
    light *= (_KNEE + (1 - _KNEE) * np.tanh((peak - _KNEE) / (1 - _KNEE))) / peak
    return np.asarray(np.rint(255 * light ** (1 / 2.4)), np.uint8)


def _pq_nits(signal: Any) -> Any:
    power = signal ** (1 / 78.84375)
    ratio = np.maximum(power - 0.8359375, 0) / (18.8515625 - 18.6875 * power)
    return 10_000 * ratio ** (1 / 0.1593017578125)


def _hlg_nits(signal: Any) -> Any:
    """On a display of 1,000 nits."""
    bright = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
    scene = np.where(signal <= 0.5, signal**2 / 3, bright)
    return 1000 * scene * (scene @ _LUMINANCE)[..., None] ** 0.2
