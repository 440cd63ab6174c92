"""The one encoder block that DINOv2, Whisper and MiniLM share (Vaswani et al. 2017)."""

from dataclasses import dataclass

from viewcurve.backend import keras
from viewcurve.features.networks.units import Checkpoint, Tensor

ops = keras.ops
_BY_HEAD = 0, 2, 1, 3


@dataclass(frozen=True)
class Layout:
    """How a family of checkpoints arranges and names the parts of a block."""

    heads: int
    epsilon: float
    norm_first: bool
    attention: tuple[str, str, str, str]  # query, key, value and output
    mlp: tuple[str, str]
    norms: tuple[str, str]  # of the attention, then of the MLP
    scales: tuple[str | None, str | None] = (None, None)


def encoder(
    weights: Checkpoint, x: Tensor, prefix: str, layout: Layout, real: Tensor | None = None
) -> Tensor:
    """Every block under `prefix`. `real` is false for the tokens that are only padding."""
    mask = None if real is None else real[:, None, None, :]
    for block in weights.numbered(prefix):
        x = _block(block, x, layout, mask)
    return x


def _block(weights: Checkpoint, x: Tensor, layout: Layout, mask: Tensor | None) -> Tensor:
    width = x.shape[-1]

    def attention(x: Tensor) -> Tensor:
        split = keras.layers.Reshape((-1, layout.heads, width // layout.heads), dtype=weights.dtype)
        query, key, value = (split(weights.dense(x, name)) for name in layout.attention[:3])
        logits = ops.transpose(query, _BY_HEAD) @ ops.transpose(key, (0, 2, 3, 1))
        logits = logits * (width // layout.heads) ** -0.5
        shares = ops.softmax(logits if mask is None else ops.where(mask, logits, -1e4))
        mixed = ops.transpose(shares @ ops.transpose(value, _BY_HEAD), _BY_HEAD)
        joined = keras.layers.Reshape((-1, width), dtype=weights.dtype)(mixed)
        return weights.dense(joined, layout.attention[3])

    def mlp(x: Tensor) -> Tensor:
        return weights.dense(weights.dense(x, layout.mlp[0], "gelu"), layout.mlp[1])

    for part, norm, scale in zip((attention, mlp), layout.norms, layout.scales, strict=True):
        change = part(weights.layer_norm(x, norm, layout.epsilon) if layout.norm_first else x)
        change = keras.ops.cast(change, "float32")  # the running sum would lose most in 16 bits
        x = x + (change * weights.arrays[scale] if scale else change)
        if not layout.norm_first:
            x = weights.layer_norm(x, norm, layout.epsilon)
    return x
