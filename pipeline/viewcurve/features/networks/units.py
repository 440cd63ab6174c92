"""Keras layers made from a PyTorch-style checkpoint. No layer ever holds random weights."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import count
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from viewcurve.backend import keras

Tensor = Any


@dataclass(frozen=True)
class Checkpoint:
    arrays: Mapping[str, NDArray[np.float32]]
    dtype: str

    def has(self, name: str) -> bool:
        return f"{name}.weight" in self.arrays

    def under(self, prefix: str) -> Self:
        """The arrays of one part, by their names within it."""
        inside = (name for name in self.arrays if name.startswith(f"{prefix}."))
        return replace(self, arrays={name[len(prefix) + 1 :]: self.arrays[name] for name in inside})

    def numbered(self, prefix: str) -> Iterator[Self]:
        """The parts `prefix.0`, `prefix.1` and so on. There is at least one."""
        yield self.under(f"{prefix}.0")
        for index in count(1):
            if not (part := self.under(f"{prefix}.{index}")).arrays:
                return
            yield part

    def conv(
        self,
        x: Tensor,
        name: str,
        *,
        norm: tuple[str, float] | None = None,
        stride: int | tuple[int, ...] = 1,
        dilation: int = 1,
        padded: bool = True,
        relu: bool = True,
    ) -> Tensor:
        """A convolution over one, two or three axes, shaped as the checkpoint has it.

        `norm` is the name and epsilon of the batch norm after it, which is folded in.
        """
        kernel = np.moveaxis(self.arrays[f"{name}.weight"], (0, 1), (-1, -2))
        bias = self._bias(name)
        if norm:
            gamma, beta, mean, variance = (
                self.arrays[f"{norm[0]}.{part}"]
                for part in ("weight", "bias", "running_mean", "running_var")
            )
            scale = gamma / np.sqrt(variance + norm[1])
            kernel, bias = kernel * scale, (bias - mean) * scale + beta
        if padded and stride != 1:  # Keras would pad one side more than the other
            x, padded = self.pad(x, kernel.shape[0] // 2), False
        return _layer("Conv", x)(
            kernel.shape[-1],
            kernel.shape[:-2],
            strides=stride,
            dilation_rate=dilation,
            padding="same" if padded else "valid",
            activation="relu" if relu else None,
            **self._holding(kernel, bias),
        )(x)

    def dense(self, x: Tensor, name: str, activation: str | None = None) -> Tensor:
        """A linear layer. A convolution that covers its whole input counts as one."""
        weight = self.arrays[f"{name}.weight"]
        if weight.ndim == 4:
            weight = weight.transpose(0, 2, 3, 1).reshape(len(weight), -1)
            x = keras.layers.Flatten(dtype=self.dtype)(x)
        holding = self._holding(weight.T, self._bias(name))
        return keras.layers.Dense(len(weight), activation=activation, **holding)(x)

    def classifier(self, x: Tensor) -> Tensor:
        name = next(filter(self.has, ("last_linear", "head.fc")), "fc")
        return replace(self, dtype="float32").dense(x, name)

    def embedding(self, ids: Tensor, name: str) -> Tensor:
        table = self.arrays[f"{name}.weight"]
        return keras.layers.Embedding(*table.shape, _Given(table), trainable=False)(ids)

    def layer_norm(self, x: Tensor, name: str, epsilon: float) -> Tensor:
        """In float32, and in the plain form that OpenVINO fuses. Keras's layer has another."""
        ops, x = keras.ops, keras.ops.cast(x, "float32")
        centred = x - ops.mean(x, axis=-1, keepdims=True)
        spread = ops.sqrt(ops.mean(ops.square(centred), axis=-1, keepdims=True) + epsilon)
        return centred / spread * self.arrays[f"{name}.weight"] + self._bias(name)

    def pad(self, x: Tensor, width: int) -> Tensor:
        return _layer("ZeroPadding", x)(width, dtype=self.dtype)(x) if width else x

    def max_pool(self, x: Tensor, size: int) -> Tensor:
        return _layer("MaxPooling", x)(size, strides=2, dtype=self.dtype)(x)

    def mean(self, x: Tensor) -> Tensor:
        return _layer("GlobalAveragePooling", x)(dtype="float32")(x)

    def _bias(self, name: str) -> NDArray[np.float32]:
        zeros = np.zeros(len(self.arrays[f"{name}.weight"]), np.float32)
        return self.arrays.get(f"{name}.bias", zeros)

    def _holding(self, kernel: NDArray[Any], bias: NDArray[Any]) -> dict[str, Any]:
        return {
            "kernel_initializer": _Given(kernel),
            "bias_initializer": _Given(bias),
            "dtype": self.dtype,
            "trainable": False,
        }


def _layer(kind: str, x: Tensor) -> Any:
    """The form of a Keras layer that fits `x`, which has a batch axis and a channel axis."""
    return getattr(keras.layers, f"{kind}{x.ndim - 2}D")


class _Given(keras.initializers.Initializer):  # type: ignore[misc]
    """Hands an array to one variable, and keeps no copy."""

    def __init__(self, array: NDArray[Any]) -> None:
        self._array = [array]

    def __call__(self, shape: tuple[int, ...], dtype: str | None = None) -> Tensor:
        array = np.ascontiguousarray(self._array.pop()).reshape(shape)
        return keras.ops.cast(array, dtype)
