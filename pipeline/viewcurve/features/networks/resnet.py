"""ResNet (He et al. 2016) of basic blocks, with timm's names. The checkpoint gives the depth."""

from itertools import count, takewhile

from viewcurve.backend import keras
from viewcurve.features.networks.units import Checkpoint, Tensor

_EPSILON = 1e-5


def build(weights: Checkpoint, x: Tensor) -> Tensor:
    x = weights.conv(x, "conv1", norm=("bn1", _EPSILON), stride=2)
    x = weights.max_pool(
        weights.pad(x, 1), 3
    )  # after a ReLU, padding with zeros changes no maximum
    for stage in (1, 2, 3, 4):
        names = (f"layer{stage}.{index}" for index in count())
        for index, name in enumerate(takewhile(lambda n: weights.has(f"{n}.conv1"), names)):
            x = _block(weights, x, name, stride=2 if stage > 1 and index == 0 else 1)
    return weights.mean(x)


def _block(weights: Checkpoint, x: Tensor, name: str, stride: int) -> Tensor:
    y = weights.conv(x, f"{name}.conv1", norm=(f"{name}.bn1", _EPSILON), stride=stride)
    y = weights.conv(y, f"{name}.conv2", norm=(f"{name}.bn2", _EPSILON), relu=False)
    if weights.has(f"{name}.downsample.0"):
        norm = (f"{name}.downsample.1", _EPSILON)
        x = weights.conv(x, f"{name}.downsample.0", norm=norm, stride=stride, relu=False)
    return keras.ops.relu(x + y)
