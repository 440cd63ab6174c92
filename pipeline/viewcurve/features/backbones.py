"""Image networks as extractors. A backbone is a row of data; one class runs them all."""

import importlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from threading import Semaphore
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from viewcurve import console, machine
from viewcurve.features.base import Extractor, Needs, Precision, Rows
from viewcurve.features.weights import Weights
from viewcurve.media.streams import Pictures


@dataclass(frozen=True)
class Backbone:
    network: str  # a module of viewcurve.features.networks
    size: int
    width: int
    mean: tuple[float, float, float]  # of RGB from 0 to 1
    std: tuple[float, float, float]
    weights: Weights


_CENTRED = (0.5, 0.5, 0.5), (0.5, 0.5, 0.5)
_IMAGENET = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)

# fmt: off
BACKBONES = {
    "inception_v4": Backbone("inception_v4", 299, 1536, *_CENTRED, Weights(
        "timm/inception_v4.tf_in1k",
        "a756a086851c8d5a8de135ec15c76b90ea56cb5aef450e3299107e659e725bb1", "Apache-2.0")),
    "vgg16": Backbone("vgg", 224, 4096, *_IMAGENET, Weights(
        "timm/vgg16.tv_in1k",
        "57b026918159a6bf9faf8405c3a551903768e7138989d9c6224a14227203fad8", "BSD-3-Clause")),
    "resnet18": Backbone("resnet", 224, 512, *_IMAGENET, Weights(
        "timm/resnet18.a1_in1k",
        "80c49dee3da4822c009c5a7fe591e9223c5a2cfcf95a4067ca4dfb5a7b89c612", "Apache-2.0")),
    "dinov2_small": Backbone("dinov2", 224, 768, *_IMAGENET, Weights(
        "facebook/dinov2-small",
        "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1", "Apache-2.0")),
}
# fmt: on

# Two calls at once fill each other's gaps. More would only cost memory.
_CALLS = Semaphore(2)


class Embedding(Extractor):
    """The layer before a backbone's classifier, for each second's picture."""

    revision: ClassVar[int] = 1

    @property
    def backbone(self) -> Backbone:
        return BACKBONES[self.name]

    @property
    def width(self) -> int:
        return self.backbone.width

    def recipe(self, precision: Precision) -> dict[str, Any]:
        weights = self.backbone.weights.sha256
        return super().recipe(precision) | {"weights_sha256": weights, "precision": precision}

    @property
    def needs(self) -> Needs:
        return Pictures(self.backbone.size)

    def network(self, precision: Precision) -> "Network":
        return _chosen(self.name, precision)


def extractor_kinds() -> list[type[Embedding]]:
    return list(_KINDS.values())


_KINDS = {
    name: type(name, (Embedding,), {"name": name, "__module__": __name__}) for name in BACKBONES
}
globals().update(_KINDS)  # where pickle looks for them


@dataclass(frozen=True)
class Network:
    """A loaded backbone: from RGB bytes to float32 vectors."""

    compiled: Callable[[list[NDArray[Any]]], Rows]
    dtype: str
    batch_size: int

    def __call__(self, pictures: NDArray[np.uint8]) -> Rows:
        from viewcurve import backend

        count = len(pictures)
        if missing := backend.padded_length(count) - count:
            pictures = np.pad(pictures, [(0, missing), (0, 0), (0, 0), (0, 0)])
        with _CALLS:
            return self.compiled([pictures])[:count]


@cache
def load(name: str, dtype: str | None) -> Network:
    """The backbone in this arithmetic; for None, in the quickest that this machine has."""
    backbone = BACKBONES[name]
    arrays = backbone.weights.load()  # before Keras, so that missing weights are a quick error

    from viewcurve import backend
    from viewcurve.features.networks.units import Checkpoint

    keras, device = backend.keras, backend.device()
    dtype = dtype or device.fastest_dtype
    console.say(f"{name}: on {device}, in {dtype}")

    pictures = keras.Input((backbone.size, backbone.size, 3), dtype="uint8")
    mean, std = np.array(backbone.mean), np.array(backbone.std)
    scaled = keras.layers.Rescaling((1 / 255 / std).tolist(), (-mean / std).tolist())(pictures)
    definition = importlib.import_module(f"viewcurve.features.networks.{backbone.network}")
    vectors = definition.build(Checkpoint(arrays, dtype), scaled)
    model = keras.Model([pictures], keras.ops.cast(vectors, "float32"))
    batch_size = machine.batch_size() or (64 if device.is_gpu else 16)
    return Network(backend.inference(model), dtype, batch_size)


def _chosen(name: str, precision: Precision) -> Network:
    return load(name, "float32" if precision == "exact" else None)
