"""NSynth's WaveNet encoder (Engel et al. 2017), from Magenta's own checkpoint."""

from pathlib import Path

from viewcurve import backend
from viewcurve.backend import keras
from viewcurve.features.networks.checkpoints import Arrays
from viewcurve.features.networks.units import Checkpoint, Tensor

_LAYERS = range(1, 31)
_SCOPES = [
    "ae_startconv",
    *(f"ae_{part}_{n}" for n in _LAYERS for part in ("dilatedconv", "res")),
    "ae_bottleneck",
]


def read(path: Path, dtype: str) -> Checkpoint:
    """`path` is a folder that holds one checkpoint."""
    if len(indexes := list(path.glob("*.index"))) != 1:
        raise ValueError("it is not a folder with one .index file")
    names = [f"{scope}/{part}" for scope in _SCOPES for part in ("W", "biases")]
    values = backend.tf_checkpoint(indexes[0].with_suffix(""), names)
    arrays: Arrays = {}
    for scope, kernel, bias in zip(_SCOPES, values[::2], values[1::2], strict=True):
        arrays |= {f"{scope}.weight": kernel[0].T, f"{scope}.bias": bias}
    return Checkpoint(arrays, dtype)


def build(weights: Checkpoint, x: Tensor, hop: int) -> Tensor:
    x = keras.ops.cast(weights.conv(x, "ae_startconv", relu=False), "float32")
    for n in _LAYERS:
        y = weights.conv(keras.ops.relu(x), f"ae_dilatedconv_{n}", dilation=2 ** ((n - 1) % 10))
        x = x + keras.ops.cast(weights.conv(y, f"ae_res_{n}", relu=False), "float32")
    # Both are linear, so the pool can come first.
    return weights.conv(keras.layers.AveragePooling1D(hop)(x), "ae_bottleneck", relu=False)
