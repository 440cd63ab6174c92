"""VGG (Simonyan and Zisserman 2015) to fc2, with timm's names. The checkpoint gives the depth."""

from viewcurve.features.networks.units import Checkpoint, Tensor


def build(weights: Checkpoint, x: Tensor) -> Tensor:
    index = 0  # timm numbers convolutions, their ReLUs and the pools in one row
    for _ in range(5):
        while weights.has(f"features.{index}"):
            x = weights.conv(x, f"features.{index}")
            index += 2
        x = weights.max_pool(x, 2)
        index += 1
    return weights.dense(weights.dense(x, "pre_logits.fc1", "relu"), "pre_logits.fc2", "relu")
