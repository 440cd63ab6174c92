"""ResNet (He et al. 2016) for pictures or, as in Hara et al. 2018, for clips.

The names are torchvision's. The checkpoint gives the depth, the kind of block and any biases.
"""

from viewcurve.backend import keras
from viewcurve.features.networks.units import Checkpoint, Tensor

_EPSILON = 1e-5


def build(weights: Checkpoint, x: Tensor) -> Tensor:
    stride = (1, 2, 2) if x.ndim == 5 else 2
    x = weights.conv(x, "conv1", norm=("bn1", _EPSILON), stride=stride)
    x = weights.max_pool(weights.pad(x, 1), 3)  # after a ReLU, zeros change no maximum
    for stage in (1, 2, 3, 4):
        for index, block in enumerate(weights.numbered(f"layer{stage}")):
            x = _block(block, x, stride=2 if stage > 1 and index == 0 else 1)
    return weights.mean(x)


def _block(weights: Checkpoint, x: Tensor, stride: int) -> Tensor:
    strides = (1, stride, 1) if weights.has("conv3") else (stride, 1)
    y = x
    for n, step in enumerate(strides, start=1):
        norm = (f"bn{n}", _EPSILON)
        y = weights.conv(y, f"conv{n}", norm=norm, stride=step, relu=n < len(strides))
    if weights.has("downsample.0"):
        norm = ("downsample.1", _EPSILON)
        x = weights.conv(x, "downsample.0", norm=norm, stride=stride, relu=False)
    return keras.ops.relu(x + y)
