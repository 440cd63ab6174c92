"""The paper's LSTM models, and how they are trained. Its settings are the defaults."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, ClassVar, Literal

import numpy as np
from pydantic import Field

from viewcurve import console, episodes
from viewcurve.episodes import Inputs
from viewcurve.errors import InputError
from viewcurve.evaluation import scores
from viewcurve.models import scaling
from viewcurve.models.base import Arrays, Fitted, Lesson, Model, Predictor
from viewcurve.spans import Array, Curve

_SHUFFLED_BYTES = 512 << 20  # about 30 episodes of 45 minutes, as Inception-V4


@dataclass(frozen=True)
class Clip:
    features: list[Array]
    target: Array

    @property
    def nbytes(self) -> int:
        return sum(rows.nbytes for rows in self.features)


class Lstm(Model):
    """One input. Several features are joined into one."""

    kind: ClassVar[str] = "lstm"
    stops_early: ClassVar[bool] = True

    embedding: int = Field(512, ge=1)
    units: int = Field(512, ge=1)
    learning_rate: float = Field(5e-4, gt=0)
    batch_size: int = Field(16, ge=1)
    clip_s: float = Field(300, gt=0)
    max_epochs: int = Field(100, ge=1)
    patience: int = Field(10, ge=1)
    precision: Literal["fast", "exact"] = "fast"  # of training; a run predicts in float32
    seed: int = Field(0, ge=0, lt=2**32)

    def fit(self, lesson: Lesson) -> Fitted:
        from viewcurve import backend

        dtype = self.training_dtype()
        console.say(f"{self.kind}: on {backend.device()}, in {dtype}")
        arrays = scaling.fit(episode.load() for episode in lesson.train)

        backend.seed(self.seed)
        network = self._network(arrays, dtype)
        step, predict = trainer(network, self.learning_rate), _predictor(network, arrays)
        random = np.random.default_rng(self.seed)

        history: list[dict[str, Any]] = []
        best_epoch, best_weights = 0, []
        most = self.max_epochs * sum(math.ceil(e.duration_s / self.clip_s) for e in lesson.train)
        with console.progress(f"{self.kind} (at most)", most, "clip") as bar:
            for epoch in range(self.max_epochs):
                videos = (lesson.train[n].load() for n in random.permutation(len(lesson.train)))
                clips = shuffled((c for v in videos for c in cut(arrays, v, self.clip_s)), random)
                losses = []
                while batch := list(islice(clips, self.batch_size)):
                    longest = max(len(clip.target) for clip in batch)
                    losses.append(step(*padded(batch, backend.padded_length(longest))))
                    bar.update(len(batch))
                if not np.isfinite(losses).all():
                    raise InputError(f"{self.kind} diverged. Lower its learning_rate.")
                history.append({"loss": float(np.mean(losses))} | _validate(predict, lesson))
                if epoch == 0 or criterion(history[epoch]) > criterion(history[best_epoch]):
                    best_epoch, best_weights = epoch, network.get_weights()
                if epoch - best_epoch >= self.patience:
                    break

        console.say(f"{self.kind}: kept epoch {best_epoch + 1} of {len(history)}")
        arrays |= {f"weight.{n}": weight for n, weight in enumerate(best_weights)}
        return Fitted(arrays, {"best_epoch": best_epoch + 1, "history": history})

    def predictor(self, arrays: Arrays) -> Predictor:
        network = self._network(arrays, "float32")
        network.set_weights([arrays[f"weight.{n}"] for n in range(len(network.weights))])
        return _predictor(network, arrays)

    def training_dtype(self) -> str:
        """A GPU stays in float32, since in float16 gradients would need scaling."""
        from viewcurve import backend

        is_quicker = backend.device().fastest_dtype == "bfloat16"
        return "bfloat16" if is_quicker and self.precision == "fast" else "float32"

    def _network(self, arrays: Arrays, dtype: str) -> Any:
        from viewcurve.models import networks

        return networks.build(self.kind, scaling.widths(arrays), self.embedding, self.units, dtype)


class LowFusion(Lstm):
    """The gated features are joined, then embedded."""

    kind: ClassVar[str] = "low_fusion"
    min_features: ClassVar[int] = 2


class MiddleFusion(Lstm):
    """An embedding of each feature, beside a joint one."""

    kind: ClassVar[str] = "middle_fusion"
    min_features: ClassVar[int] = 2


class HighFusion(Lstm):
    """An LSTM for each feature, below the one that predicts."""

    kind: ClassVar[str] = "high_fusion"
    min_features: ClassVar[int] = 2


def cut(arrays: Arrays, inputs: Inputs, clip_s: float) -> Iterator[Clip]:
    """A video's clips, the short last one too. One with no label at all has no loss to give."""
    features = scaling.apply(arrays, inputs)
    edges = np.flatnonzero(np.diff(inputs.steps.start_s // clip_s)) + 1
    for *parts, target in zip(
        *(np.split(a, edges) for a in [*features, inputs.target]), strict=True
    ):
        if not np.isnan(target).all():
            yield Clip([part.copy() for part in parts], target)  # a view would hold the whole video


def shuffled(clips: Iterable[Clip], random: np.random.Generator) -> Iterator[Clip]:
    """In random order within a pool of bounded size, which for a small data set is all of it."""
    pool: list[Clip] = []
    held = 0
    for clip in clips:
        pool.append(clip)
        held += clip.nbytes
        while held > _SHUFFLED_BYTES:
            yield (drawn := pool.pop(random.integers(len(pool))))
            held -= drawn.nbytes
    yield from (pool[n] for n in random.permutation(len(pool)))


def padded(clips: Sequence[Clip], length: int) -> tuple[list[Array], Array, Array]:
    """Inputs, targets, and weights that make the summed loss a mean over the labelled steps.

    Padding comes after each clip, where a one-way LSTM cannot see it. So no mask is needed, which
    would take the LSTM off cuDNN.
    """
    features = [
        np.stack([_pad(part, length) for part in parts])
        for parts in zip(*(clip.features for clip in clips), strict=True)
    ]
    target = np.stack([_pad(clip.target[:, None], length, np.nan) for clip in clips])
    known = ~np.isnan(target[..., 0])
    return features, np.nan_to_num(target), (known / known.sum()).astype(np.float32)


def trainer(network: Any, learning_rate: float) -> Callable[[list[Array], Array, Array], float]:
    """A function that takes one step of Adam on a `padded` batch, and returns its loss."""
    from viewcurve import backend

    loss = backend.keras.losses.MeanSquaredError(reduction="sum")
    network.compile(backend.keras.optimizers.Adam(learning_rate), loss)
    return backend.training(network)


def criterion(epoch: dict[str, Any]) -> tuple[bool, float]:
    """3 SRCC - MAE - RMSE - RMSLE. An epoch with no SRCC ranks below any that has one."""
    errors = epoch["mae"] + epoch["rmse"] + epoch["rmsle"]
    return (False, -errors) if epoch["srcc"] is None else (True, 3 * epoch["srcc"] - errors)


def _pad(rows: Array, length: int, value: float = 0) -> Array:
    return np.pad(rows.astype(np.float32), [(0, length - len(rows)), (0, 0)], constant_values=value)


def _predictor(network: Any, arrays: Arrays) -> Predictor:
    from viewcurve import backend

    compiled = backend.inference(network)

    def predict(inputs: Inputs) -> Array:  # on the whole video, as the paper does
        length = backend.padded_length(len(inputs.steps))
        features = [_pad(rows, length)[None] for rows in scaling.apply(arrays, inputs)]
        return compiled(features)[0, : len(inputs.steps), 0].astype(float)

    return predict


def _validate(predict: Predictor, lesson: Lesson) -> dict[str, Any]:
    pairs = [
        (episode.labels.values, episodes.on_labels(episode, Curve(inputs.steps, predict(inputs))))
        for episode in lesson.val
        if episode.labels
        for inputs in [episode.load()]
    ]
    figures = scores.of_curves(pairs, lesson.metrics)
    return {name: figures[name] for name in ("srcc", "mae", "rmse", "rmsle")}
