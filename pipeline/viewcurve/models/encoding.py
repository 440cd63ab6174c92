"""One short vector for each step: every feature pooled, reduced by its own PCA, and all joined.

A feature is pooled by its mean over the step, or as a Fisher vector of its rows there.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from viewcurve import spans
from viewcurve.episodes import Inputs
from viewcurve.errors import InputError
from viewcurve.models import fisher, pca, position, scaling
from viewcurve.models.base import Arrays
from viewcurve.models.fisher import Bags, Mixture
from viewcurve.spans import Array, Spans

_MOST_UNREDUCED = 250_000_000  # numbers in Fisher vectors that are held whole


@dataclass(frozen=True)
class Steps:
    """Steps of any videos, before they are encoded."""

    blocks: Sequence[Array | Bags]  # the features, then the position
    target: Array

    @classmethod
    def of(cls, arrays: Arrays, inputs: Inputs) -> Self:
        """`arrays` holds the scaling, `per_video`, `is_fisher` and `window_s`."""
        start_s, end_s = inputs.steps.start_s, inputs.steps.end_s
        margin_s = max(arrays["window_s"].item() - np.median(end_s - start_s), 0) / 2
        windows = Spans(start_s - margin_s, end_s + margin_s)
        blocks: list[Array | Bags] = []
        for n, is_fisher in enumerate(arrays["is_fisher"]):
            track = inputs.rows[n] if is_fisher else inputs.tracks[n]
            rows = scaling.of_track(arrays, n, track, centred=arrays["per_video"].item())
            if is_fisher:
                blocks.append(Bags(rows, spans.overlaps(track.spans, windows, track.present)))
            else:
                blocks.append(rows)
        return cls([*blocks, position.hats(inputs.positions)], inputs.target)

    @classmethod
    def joined(cls, parts: Iterable["Steps"]) -> Self:
        *blocks, targets = zip(*([*part.blocks, part.target] for part in parts), strict=True)
        return cls(
            [Bags.joined(b) if isinstance(b[0], Bags) else np.concatenate(b) for b in blocks],
            np.concatenate(targets),
        )

    def take(self, steps: Array, most_rows: int | None = None) -> "Steps":
        return Steps(
            [b.take(steps, most_rows) if isinstance(b, Bags) else b[steps] for b in self.blocks],
            self.target[steps],
        )


def fit(sample: Steps, components: int | None, gaussians: int, seed: int) -> Arrays:
    """Each feature comes out centred, and with a total variance of 1."""
    arrays: Arrays = {}
    for n, block in enumerate(sample.blocks):
        is_feature = n < len(sample.blocks) - 1
        if isinstance(block, Bags):
            block = block.take(np.flatnonzero(block.filled))
            mixture = Mixture.fit(block, gaussians, seed)
            arrays |= {f"mixture.{name}.{n}": value for name, value in vars(mixture).items()}
            if components:
                arrays[f"axes.{n}"] = fisher.principal_axes(mixture, block, components)
            elif len(block) * mixture.width > _MOST_UNREDUCED:
                raise InputError(
                    f"{len(block)} Fisher vectors of {mixture.width} numbers are too much to hold "
                    "without PCA. Set components, or lower gaussians or sample."
                )
        elif components and is_feature:
            arrays[f"axes.{n}"] = pca.axes(block - block.mean(axis=0), components)
        encoded = _encoded(arrays, n, block)
        spread = np.sqrt(encoded.var(axis=0).sum()) if is_feature else 1
        arrays[f"centre.{n}"] = encoded.mean(axis=0)
        arrays[f"gain.{n}"] = np.array([1 / spread if spread > 1e-4 else 0], np.float32)
    return arrays


def apply(arrays: Arrays, steps: Steps) -> Array:
    columns = []
    for n, block in enumerate(steps.blocks):
        encoded = (_encoded(arrays, n, block) - arrays[f"centre.{n}"]) * arrays[f"gain.{n}"]
        columns.append(encoded * block.filled[:, None] if isinstance(block, Bags) else encoded)
    return np.hstack(columns)


def _encoded(arrays: Arrays, n: int, block: Array | Bags) -> Array:
    axes = arrays.get(f"axes.{n}")
    if not isinstance(block, Bags):
        return block if axes is None else block @ axes
    mixture = Mixture(*(arrays[f"mixture.{field.name}.{n}"] for field in fields(Mixture)))
    return fisher.vectors(mixture, block) if axes is None else fisher.project(mixture, block, axes)
