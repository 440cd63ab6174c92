"""Load Keras, choose the device and the arithmetic, and compile. Importing this takes seconds.

Everything else takes `keras` from here, and nothing else knows TensorFlow from JAX.
"""

import ctypes
import os
import sysconfig
import tempfile
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from viewcurve import console, hardware
from viewcurve.errors import InputError

__all__ = [
    "device",
    "graph_of_one",
    "hub",
    "inference",
    "keras",
    "minds_shapes",
    "padded_length",
    "saved_model",
    "seed",
    "tf_checkpoint",
    "training",
]


@contextmanager
def _start_up_chatter_dropped() -> Iterator[None]:
    """TensorFlow writes to the error stream before it reads its own log level."""
    if os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3") == "0":  # the user wants all of it
        yield
        return
    saved = os.dup(2)
    with tempfile.TemporaryFile() as dropped:
        os.dup2(dropped.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(saved, 2)
            os.close(saved)


# TensorFlow finds pip's other CUDA libraries by itself, but not this one, and then uses no GPU.
for _library in Path(sysconfig.get_path("purelib")).glob("nvidia/cusolver/lib/libcusolver.so.*"):
    with suppress(OSError):
        ctypes.CDLL(str(_library))

os.environ.setdefault("TF_FORCE_GPU_ALLOW_GROWTH", "true")
with _start_up_chatter_dropped():
    import keras

    _NAME = keras.backend.backend()
    if _NAME == "tensorflow":
        import tensorflow as tf

        tf.get_logger().setLevel("ERROR")
        # Else a GPU computes "float32" with ten bits of mantissa.
        tf.config.experimental.enable_tensor_float_32_execution(False)
        _GPUS = tf.config.list_physical_devices("GPU")
    elif _NAME == "jax":
        import jax

        with suppress(ImportError):  # Keras would import it later, and noisily
            import tensorflow  # noqa: F401

        jax.config.update("jax_default_matmul_precision", "float32")
        _GPUS = [found for found in jax.devices() if found.platform == "gpu"]
    else:
        raise InputError(f"Keras is set to run on {_NAME}. Set KERAS_BACKEND to tensorflow or jax.")


@cache
def device() -> hardware.Device:
    if not _GPUS:
        if hardware.may_have_gpu():
            console.say(
                f"There is an NVIDIA driver, but {_NAME} finds no GPU. Install viewcurve's gpu "
                "extra; TF_CPP_MIN_LOG_LEVEL=0 shows what is missing."
            )
        # Only oneDNN uses the instructions for bfloat16.
        onednn = _NAME == "tensorflow" and os.environ.get("TF_ENABLE_ONEDNN_OPTS") != "0"
        return hardware.cpu(_NAME, hardware.cpu_flags() if onednn else set())
    if _NAME == "jax":
        capability = getattr(_GPUS[0], "compute_capability", "0")
        return hardware.gpu(_NAME, _GPUS[0].device_kind, int(capability.split(".")[0]))
    details = tf.config.experimental.get_device_details(_GPUS[0])
    generation = details.get("compute_capability", (0,))[0]
    return hardware.gpu(_NAME, details.get("device_name", "GPU"), generation)


def seed(value: int) -> None:
    """Make what is built and trained from here on repeatable."""
    keras.utils.set_random_seed(value)
    if _NAME == "tensorflow":
        tf.config.experimental.enable_op_determinism()


def minds_shapes() -> bool:
    """JAX compiles, and a GPU tunes, anew for each shape."""
    return _NAME == "jax" or bool(_GPUS)


def padded_length(length: int) -> int:
    """What to pad an axis to, so that there are few shapes."""
    return 1 << (length - 1).bit_length() if minds_shapes() else length


def inference(model: Any) -> Callable[[list[NDArray[Any]]], NDArray[Any]]:
    """The model as a compiled function, which threads may share. It follows later training."""
    if _NAME == "jax":
        jitted = jax.jit(lambda *arguments: model.stateless_call(*arguments)[0])
        groups = model.trainable_variables, model.non_trainable_variables
        return lambda inputs: np.asarray(jitted(*([v.value for v in g] for g in groups), inputs))
    graph = tf.function(model, autograph=False).get_concrete_function(_signature(model))

    def call(inputs: list[NDArray[Any]]) -> NDArray[Any]:
        try:
            return np.asarray(graph([tf.constant(array) for array in inputs]))
        except tf.errors.ResourceExhaustedError:
            raise InputError(f"Out of memory on {device()}. Lower VIEWCURVE_BATCH_SIZE.") from None

    return call


def graph_of_one(model: Any) -> Any:
    """The model as a TensorFlow graph on a batch of one, for another runtime to take over."""
    if _NAME != "tensorflow":
        raise InputError(f"Keras is set to run on {_NAME}. Say so with KERAS_BACKEND={_NAME}.")
    signature = [tf.TensorSpec((1, *spec.shape[1:]), spec.dtype) for spec in _signature(model)]
    return tf.function(model, autograph=False).get_concrete_function(signature)


def training(model: Any) -> Callable[[list[NDArray[Any]], NDArray[Any], NDArray[Any]], float]:
    """One step of a compiled sequence model: from inputs, targets and weights to the loss."""
    if _NAME == "jax":
        return lambda *batch: float(model.train_on_batch(*batch))
    # train_on_batch would trace again for new shapes, at seconds a time.
    signature = [_signature(model), tf.TensorSpec(model.output.shape), tf.TensorSpec((None, None))]
    model.optimizer.build(model.trainable_variables)
    graph = tf.function(lambda *batch: model.train_step(batch), signature, autograph=False)

    def step(*batch: Any) -> float:
        model.reset_metrics()
        return float(graph(*batch)["loss"])

    return step


def hub() -> Any:
    with _start_up_chatter_dropped(), warnings.catch_warnings(action="ignore"):
        import tensorflow_hub
    return tensorflow_hub


def saved_model(folder: Path) -> Callable[[NDArray[Any]], NDArray[Any]]:
    """A SavedModel of one input, or a TF1 Hub module. TensorFlow runs it on either backend."""
    import tensorflow as tf

    model = hub().load(str(folder))

    def call(batch: NDArray[Any]) -> NDArray[Any]:
        signatures = {} if callable(model) else model.signatures
        function = signatures.get("serving_default") or signatures.get("default") or model
        try:
            result = function(tf.constant(batch))
        except (TypeError, tf.errors.InvalidArgumentError):
            raise ValueError(f"it does not take floats of shape {batch.shape}") from None
        if isinstance(result, dict):
            result = result["default"] if len(result) > 1 else next(iter(result.values()))
        return np.asarray(result, np.float32)

    return call


def tf_checkpoint(prefix: Path, names: Iterable[str]) -> list[NDArray[Any]]:
    """Some variables of a TensorFlow checkpoint."""
    import tensorflow as tf

    try:
        reader = tf.train.load_checkpoint(str(prefix))
        return [reader.get_tensor(name) for name in names]
    except tf.errors.OpError as error:
        raise ValueError(error.message) from None


def _signature(model: Any) -> list[Any]:
    return [tf.TensorSpec(tensor.shape, tensor.dtype) for tensor in model.inputs]
