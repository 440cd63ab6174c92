"""The paper's networks (its Figure 5): gate each input, fuse them, and predict with an LSTM."""

from collections.abc import Callable, Sequence
from typing import Any

from viewcurve.backend import keras
from viewcurve.models import layers
from viewcurve.models.layers import Tensor


def build(
    kind: str,
    widths: Sequence[int],
    embedding: int,
    units: int,
    dtype: str = "float32",
    lstm: Callable[[int, str], Any] = layers.lstm,
) -> Any:
    """From one (batch, steps, width) input a feature to (batch, steps, 1).

    `dtype` is that of the large matrix products. The weights are always in float32.
    """
    policy = dtype if dtype == "float32" else f"mixed_{dtype}"

    def join(parts: Sequence[Tensor]) -> Tensor:
        return keras.ops.concatenate(parts, axis=-1) if len(parts) > 1 else parts[0]

    def embed(x: Tensor) -> Tensor:
        return keras.layers.Dense(embedding, activation="tanh", dtype=policy)(x)

    inputs = [keras.Input((None, width)) for width in widths]
    gated = [layers.context_gate(x, policy) for x in ([join(inputs)] if kind == "lstm" else inputs)]
    if kind == "high_fusion":
        fused = join([lstm(units, policy)(embed(x)) for x in gated])
    elif kind == "middle_fusion":
        fused = join([embed(x) for x in [*gated, join(gated)]])
    else:
        fused = embed(join(gated))
    return keras.Model(inputs, keras.layers.Dense(1)(lstm(units, policy)(fused)))
