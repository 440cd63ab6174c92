"""DINOv2 (Oquab et al. 2024), with transformers' names: the class token, then the mean patch."""

import math

import numpy as np
from numpy.typing import NDArray

from viewcurve.backend import keras
from viewcurve.features.networks import transformer
from viewcurve.features.networks.units import Checkpoint, Tensor

_PATCH = 14
_ATTENTION = "attention.attention"
_LAYOUT = transformer.Layout(
    heads=6,
    epsilon=1e-6,
    norm_first=True,
    attention=(
        f"{_ATTENTION}.query",
        f"{_ATTENTION}.key",
        f"{_ATTENTION}.value",
        "attention.output.dense",
    ),
    mlp=("mlp.fc1", "mlp.fc2"),
    norms=("norm1", "norm2"),
    scales=("layer_scale1.lambda1", "layer_scale2.lambda1"),
)


def build(weights: Checkpoint, x: Tensor) -> Tensor:
    projection = "embeddings.patch_embeddings.projection"
    x = weights.conv(x, projection, stride=_PATCH, padded=False, relu=False)
    _, side, _, width = x.shape
    (learnt,) = weights.arrays["embeddings.position_embeddings"]
    first = learnt[:1] + weights.arrays["embeddings.cls_token"][0]
    positions = np.concatenate([first, _resized(learnt[1:], side)])

    x = keras.layers.ZeroPadding1D((1, 0))(keras.layers.Reshape((side * side, width))(x))
    x = transformer.encoder(weights, x + positions, "encoder.layer", _LAYOUT)
    x = weights.layer_norm(x, "layernorm", _LAYOUT.epsilon)
    return keras.ops.concatenate([x[:, 0], keras.ops.mean(x[:, 1:], axis=1)], axis=-1)


def _resized(grid: NDArray[np.float32], side: int) -> NDArray[np.float32]:
    """A flattened square of vectors on another grid, by PyTorch's bicubic. Keras's is softer."""
    old, a = math.isqrt(len(grid)), -0.75
    taps = np.arange(-2, old + 2)
    far = np.abs(((np.arange(side) + 0.5) * old / side - 0.5)[:, None] - taps)
    inner, outer = ((a + 2) * far - a - 3) * far**2 + 1, a * (far - 1) * (far - 2) ** 2
    blend = np.select([far <= 1, far < 2], [inner, outer]) @ np.eye(old)[taps.clip(0, old - 1)]
    return (np.kron(blend, blend) @ grid).astype(np.float32)
