"""What all extractors with weights share: finding them, pinning them, and loading them once."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from threading import Semaphore
from typing import Any, ClassVar

import numpy as np
from safetensors import SafetensorError

from viewcurve import console, machine
from viewcurve.errors import InputError
from viewcurve.features.base import Extractor, Precision
from viewcurve.features.weights import Local, Weights
from viewcurve.spans import Array

Function = Callable[[Array], Array]
_IN_RUN = "weights"

# Two calls at once fill each other's gaps. More would only cost memory.
_CALLS = Semaphore(2)


@dataclass(frozen=True)
class Loaded:
    function: Function
    dtype: str
    batch_size: int

    def __call__(self, batch: Array) -> Array:
        with _CALLS:
            return self.function(batch)


class Pretrained(Extractor):
    heft: ClassVar[int] = 1  # how many pictures of a batch one input counts as
    has_sixteen_bits: ClassVar[bool] = True

    weights: str | None = None  # a file or folder to take in place of the published one

    @property
    @abstractmethod
    def published(self) -> Weights: ...

    @property
    @abstractmethod
    def cost(self) -> tuple[float, str]:
        """Billions of multiply-adds, and what they are spent on."""

    @abstractmethod
    def function(self, path: Path, dtype: str) -> Function:
        """The network with the weights at `path`: from stacked inputs to float32."""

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

    def compiled(self, inputs: Any, outputs: Any) -> Function:
        """The Keras graph between two tensors."""
        from viewcurve import backend

        self.check_width(outputs.shape[-1])
        keras = backend.keras
        graph = backend.inference(keras.Model([inputs], keras.ops.cast(outputs, "float32")))

        def function(batch: Array) -> Array:
            missing = backend.padded_length(len(batch)) - len(batch)
            padded = np.concatenate([batch, batch[:1].repeat(missing, 0)]) if missing else batch
            return graph([padded])[: len(batch)]

        return function

    def check_width(self, width: int) -> None:
        if width != self.width:
            raise ValueError(f"it gives {width} numbers, not {self.width}")


@cache
def _loaded(extractor: Pretrained, sha256: str, dtype: str | None) -> Loaded:
    path = extractor.source.checked()  # before Keras, so that missing weights are a quick error

    from viewcurve import backend

    device = backend.device()
    dtype = dtype or device.fastest_dtype
    console.say(f"{extractor.name}: on {device}, in {dtype}")
    try:
        function = extractor.function(path, dtype)
    except (KeyError, ValueError, OSError, SafetensorError) as error:
        reason = f"it has no {error}" if isinstance(error, KeyError) else str(error).split("\n")[0]
        raise InputError(
            f"{path} does not hold weights for {extractor.name}: {reason.rstrip('.')}. "
            "docs/weights.md says what each extractor takes."
        ) from None
    pictures = machine.batch_size() or (64 if device.is_gpu else 16)
    return Loaded(function, dtype, max(1, pictures // extractor.heft))
