"""What all extractors with weights share: finding them, pinning them, and loading them once."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, ClassVar

from safetensors import SafetensorError

from viewcurve import console, files, hardware, machine
from viewcurve.errors import InputError
from viewcurve.features.base import Extractor, Precision
from viewcurve.features.runtimes import in_keras, in_openvino
from viewcurve.features.runtimes.in_keras import Function
from viewcurve.features.weights import Local, Weights
from viewcurve.spans import Array

Graph = tuple[Any, Any]  # a Keras input, and the tensor that is made of it
Compile = Callable[[Callable[[str], Graph]], Function]  # takes what builds a graph in a dtype
_IN_RUN = "weights"


@dataclass(frozen=True)
class Loaded:
    function: Function
    dtype: str
    batch_size: int

    def __call__(self, batch: Array) -> Array:
        return self.function(batch)


class Pretrained(Extractor):
    heft: ClassVar[int] = 1  # how many pictures of a batch in Keras one input counts as
    has_sixteen_bits: ClassVar[bool] = True
    suits_openvino: ClassVar[bool] = True

    weights: str | None = None  # a file or folder to take in place of the published one

    @property
    @abstractmethod
    def published(self) -> Weights: ...

    @property
    @abstractmethod
    def cost(self) -> tuple[float, str]:
        """Billions of multiply-adds, and what they are spent on."""

    @abstractmethod
    def function(self, path: Path, compiled: Compile) -> Function:
        """The network with the weights at `path`: from stacked inputs to float32.

        Keras is imported only within what is given to `compiled`, which may not need to call it.
        """

    @property
    def source(self) -> Weights:
        return Local(self.weights) if self.weights else self.published

    def recipe(self, precision: Precision) -> dict[str, Any]:
        recipe = super().recipe(precision)
        recipe["weights_sha256"] = self.source.sha256()
        recipe["settings"]["weights"] = "own" if isinstance(self.source, Local) else None
        return recipe | ({"precision": precision} if self.has_sixteen_bits else {})

    def network(self, precision: Precision) -> Loaded:
        quickest = precision == "fast" and self.has_sixteen_bits
        return self.loaded(None if quickest else "float32")

    def loaded(self, dtype: str | None) -> Loaded:
        """The network in this arithmetic; for None, in the quickest that this machine has."""
        return _loaded(self, self.source.sha256(), dtype)

    def files(self) -> dict[str, Path]:
        """Unpublished weights, which a trained run must carry, by their names in its folder."""
        if not isinstance(self.source, Local):
            return {}
        path = self.source.path()
        ending = "".join(path.suffixes) if path.is_file() else ""  # it tells the format
        root = Path(_IN_RUN, self.source.sha256() + ending)
        return {(root / name).as_posix(): file for name, file in self.source.contents().items()}

    @classmethod
    def own_weights(cls, sha256: str, run: Path) -> Path:
        """The unpublished weights that a run, or a member of it, was trained with."""
        for path in run.glob(f"**/{_IN_RUN}/*"):
            if path.name.startswith(sha256):
                return path
        raise InputError(f"{run} lacks the weights of {cls.name}. Copy the whole folder again.")

    def check_width(self, width: int) -> None:
        if width != self.width:
            raise ValueError(f"it gives {width} numbers, not {self.width}")


@cache
def _loaded(extractor: Pretrained, sha256: str, dtype: str | None) -> Loaded:
    path = extractor.source.checked()  # before Keras, so that missing weights are a quick error
    device = _device(extractor)
    dtype = dtype or device.fastest_dtype
    console.say(f"{extractor.name}: on {device}, in {dtype}")
    is_openvino = device == in_openvino.device()
    pictures = machine.batch_size() or (64 if device.is_gpu else 32 if is_openvino else 16)
    batch_size = pictures if is_openvino else max(1, pictures // extractor.heft)

    def model(build: Callable[[str], Graph], dtype: str) -> Any:
        from viewcurve.backend import keras

        given, made = build(dtype)
        extractor.check_width(made.shape[-1])
        return keras.Model([given], keras.ops.cast(made, "float32"))

    def compiled(build: Callable[[str], Graph]) -> Function:
        if not is_openvino:
            return in_keras.compiled(model(build, dtype), batch_size)
        settings = files.digest_json([extractor.model_dump(exclude={"weights", "frames"}), sha256])
        identity = f"{extractor.name}-{settings[:32]}"
        return in_openvino.compiled(identity, lambda: model(build, "float32"), dtype)

    try:
        return Loaded(extractor.function(path, compiled), dtype, batch_size)
    except (KeyError, ValueError, OSError, SafetensorError) as error:
        reason = f"it has no {error}" if isinstance(error, KeyError) else str(error).split("\n")[0]
        raise InputError(
            f"{path} does not hold weights for {extractor.name}: {reason.rstrip('.')}. "
            "docs/weights.md says what each extractor takes."
        ) from None


def _device(extractor: Pretrained) -> hardware.Device:
    """A GPU if Keras finds one, and else the CPU in its quickest runtime."""
    converts = machine.allows_openvino() and extractor.suits_openvino and in_openvino.is_installed()
    if hardware.may_have_gpu() or not converts:
        from viewcurve import backend

        if backend.device().is_gpu or not converts:
            return backend.device()
    return in_openvino.device()
