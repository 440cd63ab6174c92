"""Backbones as extractors: for single pictures, and for clips of consecutive frames."""

import importlib
import sys
from collections.abc import Iterator
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from typing import ClassVar, Literal, Self

import numpy as np
from pydantic import model_validator

from viewcurve.features.backbones import BACKBONES, Backbone
from viewcurve.features.networks import checkpoints
from viewcurve.features.pretrained import Compile, Graph, Pretrained
from viewcurve.features.runtimes.in_keras import Function
from viewcurve.features.weights import Weights
from viewcurve.media.streams import Pictures, Timed


class Embedding(Pretrained):
    """The layer before a backbone's classifier, or the classifier's logits."""

    revision: ClassVar[int] = 1

    output: Literal["features", "logits"] = "features"

    @classmethod
    def of_backbone(cls, name: str) -> type[Self]:
        kind = type(name, (cls,), {"name": name, "__module__": cls.__module__})
        setattr(sys.modules[cls.__module__], name, kind)  # where pickle looks for it
        return kind

    @model_validator(mode="after")
    def _has_the_output(self) -> Self:
        if self.output == "logits" and not self.backbone.classes:
            raise ValueError(f"{self.name} has no classifier, and so no logits. Remove `output`.")
        return self

    @property
    def backbone(self) -> Backbone:
        return BACKBONES[self.name]

    @property
    def width(self) -> int:
        return self.backbone.classes if self.output == "logits" else self.backbone.width

    @property
    def published(self) -> Weights:
        return self.backbone.weights

    @property
    def cost(self) -> tuple[float, str]:
        return self.backbone.gmac, "clip" if self.backbone.clip > 1 else "picture"

    def function(self, path: Path, compiled: Compile) -> Function:
        return compiled(partial(self._graph, path))

    def _graph(self, path: Path, dtype: str) -> Graph:
        from viewcurve.backend import keras
        from viewcurve.features.networks import applications
        from viewcurve.features.networks.units import Checkpoint

        row, logits = self.backbone, self.output == "logits"
        frames = (row.clip,) if row.clip > 1 else ()
        pictures = keras.Input((*frames, row.size, row.size, 3), dtype="uint8")
        mean, std = np.array(row.mean), np.array(row.std)
        scaled = keras.layers.Rescaling((1 / 255 / std).tolist(), (-mean / std).tolist())(pictures)
        if row.network[0].isupper():
            return pictures, applications.build(row.network, path, dtype, scaled, logits)
        weights = Checkpoint(checkpoints.read(path), dtype)
        definition = importlib.import_module(f"viewcurve.features.networks.{row.network}")
        vectors = definition.build(weights, scaled)
        return pictures, weights.classifier(vectors) if logits else vectors


class OfPictures(Embedding):
    frames: Literal["seconds", "middle"] = "seconds"

    @property
    def needs(self) -> Pictures:
        return Pictures(self.backbone.size, self.frames)


class OfClips(Embedding):
    """A row for each clip. The last is filled by playing it again, as in Hara et al. 2018."""

    heft: ClassVar[int] = 4

    @property
    def needs(self) -> Pictures:
        return Pictures(self.backbone.size, "every", "crop")

    def inputs(self, items: Iterator[Timed]) -> Iterator[Timed]:
        while clip := list(islice(items, self.backbone.clip)):
            frames = [frame.value for frame in islice(cycle(clip), self.backbone.clip)]
            yield Timed(clip[0].start_s, clip[-1].end_s, np.stack(frames))


KINDS = [
    (OfClips if row.clip > 1 else OfPictures).of_backbone(name)
    for name, row in BACKBONES.items()
    if row.network != "saved_model"
]
