"""The architectures that Keras ships, with weights from its HDF5 files."""

from pathlib import Path

from viewcurve.backend import keras
from viewcurve.features.networks.units import Tensor


def build(name: str, path: Path, dtype: str, x: Tensor, logits: bool) -> Tensor:
    usual = keras.config.dtype_policy()
    keras.config.set_dtype_policy(dtype if dtype == "float32" else f"mixed_{dtype}")
    try:
        model = getattr(keras.applications, name)(weights=None, classifier_activation=None)
    finally:
        keras.config.set_dtype_policy(usual)
    model.load_weights(path)
    return keras.Model(model.input, model.output if logits else model.layers[-1].input)(x)
