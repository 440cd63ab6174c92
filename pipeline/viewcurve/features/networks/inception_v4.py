"""Inception-V4 (Szegedy et al. 2017), with timm's names. The checkpoint gives the shapes."""

from viewcurve.backend import keras
from viewcurve.features.networks.units import Checkpoint, Tensor

# A block is branches side by side, and a branch is steps in a row. A step is a convolution that is
# [p]added, [v]alid, or valid with [s]tride 2; or an [a]verage or [m]ax pool.
_A = ("p", "pp", "ppp", "ap")
_B = ("p", "ppp", "ppppp", "ap")
_REDUCE_A = ("s", "pps", "m")
_REDUCE_B = ("ps", "ppps", "m")


def build(weights: Checkpoint, x: Tensor) -> Tensor:
    def step(x: Tensor, name: str, kind: str = "p", relu: bool = True) -> Tensor:
        if kind == "m":
            return weights.max_pool(x, 3)
        return weights.conv(
            x,
            f"features.{name}.conv",
            norm=(f"features.{name}.bn", 1e-3),
            stride=2 if kind == "s" else 1,
            padded=kind == "p",
            relu=relu,
        )

    def branch(x: Tensor, name: str, steps: str) -> Tensor:
        if steps == "ap":  # Both are linear, so the pool can come second, on far fewer channels.
            x = step(x, f"{name}.1", relu=False)
            return keras.ops.relu(
                keras.layers.AveragePooling2D(3, 1, "same", dtype=weights.dtype)(x)
            )
        for index, kind in enumerate(steps):
            x = step(x, f"{name}.{index}" if len(steps) > 1 else name, kind)
        return x

    def join(*branches: Tensor) -> Tensor:
        return keras.layers.Concatenate(dtype=weights.dtype)(list(branches))

    def block(x: Tensor, n: int, branches: tuple[str, ...]) -> Tensor:
        return join(*(branch(x, f"{n}.branch{b}", steps) for b, steps in enumerate(branches)))

    def forked_block(x: Tensor, n: int) -> Tensor:
        short = step(x, f"{n}.branch1_0")
        long = step(step(step(x, f"{n}.branch2_0"), f"{n}.branch2_1"), f"{n}.branch2_2")
        return join(
            step(x, f"{n}.branch0"),
            *(step(short, f"{n}.branch1_1{fork}") for fork in "ab"),
            *(step(long, f"{n}.branch2_3{fork}") for fork in "ab"),
            branch(x, f"{n}.branch3", "ap"),
        )

    x = step(step(step(x, "0", "s"), "1", "v"), "2")
    x = join(weights.max_pool(x, 3), step(x, "3.conv", "s"))
    x = block(x, 4, ("pv", "pppv"))
    x = join(step(x, "5.conv", "s"), weights.max_pool(x, 3))
    for n, branches in enumerate([*[_A] * 4, _REDUCE_A, *[_B] * 7, _REDUCE_B], start=6):
        x = block(x, n, branches)
    for n in (19, 20, 21):
        x = forked_block(x, n)
    return weights.mean(x)
