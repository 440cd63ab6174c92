"""The paper's two building blocks: context gating, and an LSTM that trains quickly on a CPU."""

from typing import Any

from viewcurve import backend
from viewcurve.backend import keras

ops = keras.ops
Tensor = Any


def context_gate(x: Tensor, dtype: str = "float32") -> Tensor:
    """sigmoid(Wx + b) * x"""
    gate = keras.layers.Dense(x.shape[-1], activation="sigmoid", dtype=dtype)(x)
    return keras.layers.Multiply(dtype=dtype)([gate, x])


def lstm(units: int, dtype: str) -> Any:
    """Keras's own layer where cuDNN runs it, else ours. Either takes the other's weights."""
    if backend.device().is_gpu:
        return keras.layers.LSTM(units, return_sequences=True)
    return HoistedLSTM(units, dtype)


class HoistedLSTM(keras.layers.Layer):  # type: ignore[misc]
    """Keras's LSTM with one small matrix product left in each direction of the time loop.

    The input projection and both weight gradients are single large products over all steps, where
    the stock layer has a small one for each step, which a CPU does at a fraction of its speed.
    Only the projection takes the `dtype`. In the time loop, rounding would add up.
    """

    def __init__(self, units: int, dtype: str) -> None:
        super().__init__(autocast=False)
        self._quick = keras.DTypePolicy(dtype).compute_dtype
        self.cell = keras.layers.LSTMCell(units)  # for its weights and how they start

    def build(self, input_shape: tuple[int, ...]) -> None:
        self.cell.build(input_shape)

    def compute_output_shape(self, input_shape: tuple[int, ...]) -> tuple[int, ...]:
        return (*input_shape[:-1], self.cell.units)

    def call(self, sequences: Tensor) -> Tensor:
        steps = ops.swapaxes(ops.cast(sequences, self._quick), 0, 1)
        projected = ops.cast(ops.matmul(steps, ops.cast(self.cell.kernel, self._quick)), "float32")
        kernel = ops.convert_to_tensor(self.cell.recurrent_kernel)
        hidden = _recurrence(projected + self.cell.bias, kernel)
        return ops.swapaxes(hidden, 0, 1)


@ops.custom_gradient  # type: ignore[untyped-decorator]
def _recurrence(projected: Tensor, kernel: Tensor) -> Tensor:
    """From (steps, batch, 4 * units) to the hidden states. Gates are in Keras's order."""
    no_gates = ops.zeros_like(projected[0])
    no_state = no_gates[:, : kernel.shape[0]]

    def forward(carry: Tensor, x: Tensor) -> Tensor:
        h, c, _ = carry
        z = x + ops.matmul(h, kernel)
        i, f, g, o = _gates(z)
        c = f * c + i * g
        return ((o * ops.tanh(c), c, z),) * 2

    _, (hidden, cells, logits) = ops.scan(forward, (no_state, no_state, no_gates), projected)

    def gradient(upstream: Tensor) -> Tensor:
        transposed = ops.transpose(kernel)

        def before(states: Tensor) -> Tensor:
            return ops.concatenate([no_state[None], states[:-1]])

        saved = upstream, logits, cells, before(cells)

        # Over indices: on TensorFlow, Keras cannot scan several arrays of unknown length.
        def backward(carry: Tensor, t: Tensor) -> Tensor:
            (dz, dc), (dh, z, c, c_before) = carry, (array[t] for array in saved)
            i, f, g, o = _gates(z)
            squashed = ops.tanh(c)
            dh = dh + ops.matmul(dz, transposed)
            dc = dc + dh * o * (1 - squashed * squashed)
            parts = [
                dc * g * i * (1 - i),
                dc * c_before * f * (1 - f),
                dc * i * (1 - g * g),
                dh * squashed * o * (1 - o),
            ]
            return ((ops.concatenate(parts, axis=-1), dc * f),) * 2

        steps = ops.arange(ops.shape(projected)[0])
        _, (dz, _) = ops.scan(backward, (no_gates, no_state), steps, reverse=True)
        return dz, ops.tensordot(before(hidden), dz, [[0, 1], [0, 1]])

    return hidden, gradient


def _gates(z: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    i, f, g, o = ops.split(z, 4, axis=-1)
    return ops.sigmoid(i), ops.sigmoid(f), ops.tanh(g), ops.sigmoid(o)
