"""A BERT encoder, pooled as sentence-transformers pools it: the mean token, at unit length."""

from viewcurve.backend import keras
from viewcurve.features.networks import transformer
from viewcurve.features.networks.units import Checkpoint, Tensor

_LAYOUT = transformer.Layout(
    heads=12,
    epsilon=1e-12,
    norm_first=False,
    attention=(
        "attention.self.query",
        "attention.self.key",
        "attention.self.value",
        "attention.output.dense",
    ),
    mlp=("intermediate.dense", "output.dense"),
    norms=("attention.output.LayerNorm", "output.LayerNorm"),
)


def build(weights: Checkpoint, ids: Tensor) -> Tensor:
    """Token 0 is padding."""
    ops, tables = keras.ops, weights.under("embeddings")
    real = ops.not_equal(ids, 0)
    positions = ops.cumsum(ops.cast(real, "int32"), axis=1) - 1
    x = tables.embedding(ids, "word_embeddings") + tables.embedding(
        positions, "position_embeddings"
    )
    x = x + tables.arrays["token_type_embeddings.weight"][0]
    x = tables.layer_norm(x, "LayerNorm", _LAYOUT.epsilon)
    x = transformer.encoder(weights, x, "encoder.layer", _LAYOUT, real)
    return ops.normalize(ops.sum(x * ops.cast(real, "float32")[:, :, None], axis=1))
