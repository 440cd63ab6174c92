"""Whisper's encoder (Radford et al. 2023), with transformers' names."""

from viewcurve.backend import keras
from viewcurve.features.networks import transformer
from viewcurve.features.networks.units import Checkpoint, Tensor

_LAYOUT = transformer.Layout(
    heads=6,
    epsilon=1e-5,
    norm_first=True,
    attention=("self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj", "self_attn.out_proj"),
    mlp=("fc1", "fc2"),
    norms=("self_attn_layer_norm", "final_layer_norm"),
)


def build(weights: Checkpoint, x: Tensor) -> Tensor:
    """From 100 log-mel frames a second to 50 vectors a second."""
    weights = weights.under("model.encoder")
    for name, stride in (("conv1", 1), ("conv2", 2)):
        x = keras.ops.gelu(weights.conv(x, name, stride=stride, relu=False), approximate=False)
    x = keras.ops.cast(x, "float32") + weights.arrays["embed_positions.weight"]
    x = transformer.encoder(weights, x, "layers", _LAYOUT)
    return weights.layer_norm(x, "layer_norm", _LAYOUT.epsilon)
