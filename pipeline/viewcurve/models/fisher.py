"""Fisher vectors: one vector for any number of rows, from how they pull on a Gaussian mixture.

The paper's are 262,144 wide, so they are made and used one Gaussian's part at a time. A bag has no
part for a Gaussian that none of its rows is near, and most are not.
"""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse, special

from viewcurve.models import pca
from viewcurve.spans import Array

_MIXTURE_ROWS = 20_000
_BAGS_A_GAUSSIAN = 25
_LEAST_POSTERIOR = 1e-8
_LEAST_VARIANCE = 0.01  # of standardised rows


@dataclass(frozen=True)
class Bags:
    """Sets of rows, which may share some."""

    rows: Array
    shares: Any  # sparse (bags, rows); each bag's sum to 1, or it is empty

    @classmethod
    def joined(cls, parts: Sequence["Bags"]) -> Self:
        shares = sparse.block_diag([part.shares for part in parts], format="csr")
        return cls(np.concatenate([part.rows for part in parts]), shares)

    def __len__(self) -> int:
        return int(self.shares.shape[0])

    @property
    def filled(self) -> Array:
        return np.asarray(np.diff(self.shares.indptr) > 0)

    def take(self, bags: Array, most_rows: int | None = None) -> "Bags":
        """Those bags and only their rows; of a larger bag, `most_rows` at even steps."""
        shares = self.shares[bags]
        counts = np.diff(shares.indptr)
        if most_rows and counts.max(initial=0) > most_rows:
            place = np.arange(shares.nnz) - shares.indptr[:-1].repeat(counts)
            shares.data[place % -(-counts.repeat(counts) // most_rows) > 0] = 0
            shares.data /= shares.sum(axis=1).repeat(counts)
            shares.eliminate_zeros()
        used = np.unique(shares.indices)
        return Bags(self.rows[used], shares[:, used])


@dataclass(frozen=True)
class Mixture:
    """Diagonal Gaussians."""

    weights: Array
    means: Array
    variances: Array

    @classmethod
    def fit(cls, bags: Bags, gaussians: int, seed: int) -> Self:
        """Of fewer Gaussians if there are few bags, which would otherwise share none."""
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.mixture import GaussianMixture

        some = bags.rows[np.random.default_rng(seed).permutation(len(bags.rows))[:_MIXTURE_ROWS]]
        mixture = GaussianMixture(
            max(1, min(gaussians, min(len(bags), len(some)) // _BAGS_A_GAUSSIAN)),
            covariance_type="diag",
            reg_covar=_LEAST_VARIANCE,
            max_iter=25,
            random_state=seed,
        )
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            mixture.fit(some.astype(float))
        return cls(mixture.weights_, mixture.means_, mixture.covariances_)

    @property
    def width(self) -> int:
        """Of its Fisher vectors."""
        return 2 * self.means.size

    def posteriors(self, rows: Array) -> Array:
        pulls, precisions = (self.means / self.variances).T, (1 / self.variances).T
        own = np.log(self.variances) + self.means * pulls.T
        base = np.log(self.weights) - own.sum(axis=1) / 2
        chunks = (chunk.astype(float) for chunk in np.array_split(rows, len(rows) // 2048 + 1))
        logs = np.concatenate([base + x @ pulls - (x * x) @ precisions / 2 for x in chunks])
        return np.asarray(special.softmax(logs, axis=1))


def vectors(mixture: Mixture, bags: Bags) -> Array:
    """The terms of all means, then of all variances, power and L2 normalised. Empty is zero."""
    gaussians, width = mixture.means.shape
    whole = np.zeros((len(bags), 2, gaussians, width), np.float32)
    for gaussian, near, part in _parts(mixture, bags):
        whole[near, :, gaussian] = part.reshape(-1, 2, width)
    flat = whole.reshape(len(bags), -1)
    flat *= _to_unit(np.einsum("ij,ij->i", flat, flat))
    return flat


def principal_axes(mixture: Mixture, bags: Bags, count: int) -> Array:
    """The exact PCA of the bags' vectors, as (Gaussians, a part's width, components)."""
    gram = np.zeros((len(bags), len(bags)), np.float32)
    for _, near, part in _parts(mixture, bags):
        gram[np.ix_(near, near)] += part @ part.T
    scales = _to_unit(gram.diagonal())
    gram *= scales
    gram *= scales.T
    gram -= gram.mean(axis=0)
    gram -= gram.mean(axis=1, keepdims=True)
    squares, loadings = pca.leading(gram, count)
    loadings *= scales / np.sqrt(squares)

    gaussians, width = mixture.means.shape
    axes = np.zeros((gaussians, 2 * width, len(squares)), np.float32)
    for gaussian, near, part in _parts(mixture, bags):
        axes[gaussian] = part.T @ loadings[near]
    return axes


def project(mixture: Mixture, bags: Bags, axes: Array) -> Array:
    """The bags' vectors along `principal_axes`."""
    projected = np.zeros((len(bags), axes.shape[2]), np.float32)
    squares = np.zeros(len(bags), np.float32)
    for gaussian, near, part in _parts(mixture, bags):
        projected[near] += part @ axes[gaussian]
        squares[near] += np.einsum("ij,ij->i", part, part)
    return np.asarray(projected * _to_unit(squares))


def _parts(mixture: Mixture, bags: Bags) -> Iterator[tuple[int, Array, Array]]:
    """Each Gaussian, the bags near it, and their power-normalised terms for it."""
    posteriors = mixture.posteriors(bags.rows)
    shares, squared = bags.shares.tocoo(), np.square(bags.rows)
    for gaussian in np.flatnonzero((posteriors > _LEAST_POSTERIOR).any(axis=0)):
        counted = np.flatnonzero(posteriors[shares.col, gaussian] > _LEAST_POSTERIOR)
        rows = shares.col[counted]
        near, bag = np.unique(shares.row[counted], return_inverse=True)
        weights = shares.data[counted] * posteriors[rows, gaussian]
        weights /= np.sqrt(mixture.weights[gaussian])
        pull = sparse.csr_array((weights, (bag, rows)), (len(near), len(squared)), np.float32)

        mean = mixture.means[gaussian].astype(np.float32)
        variance = mixture.variances[gaussian].astype(np.float32)
        mass, first = pull.sum(axis=1)[:, None], pull @ bags.rows
        of_mean = first - mass * mean
        of_variance = mass * variance + mean * (first + of_mean) - pull @ squared
        part = np.hstack([of_mean / np.sqrt(variance), of_variance / (2**0.5 * variance)])
        yield int(gaussian), near, np.copysign(np.sqrt(np.abs(part)), part, out=part)


def _to_unit(squared_lengths: Array) -> Array:
    """A column of factors, with 0 for a vector of no length."""
    return np.asarray(1 / np.sqrt(np.where(squared_lengths > 0, squared_lengths, np.inf)))[:, None]
