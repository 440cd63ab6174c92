"""Principal axes, by way of whichever Gram matrix is smaller."""

import numpy as np
from scipy import linalg

from viewcurve.spans import Array


def axes(rows: Array, count: int | None = None) -> Array:
    """Orthonormal columns along which centred rows vary most. By default they span the rows."""
    if len(rows) >= rows.shape[1]:
        return leading(rows.T @ rows, count)[1]
    squares, vectors = leading(rows @ rows.T, count)
    return np.asarray(rows.T @ (vectors / np.sqrt(squares)))


def leading(gram: Array, count: int | None) -> tuple[Array, Array]:
    """Its largest eigenvalues and their vectors, less any that are only rounding. It is spoilt."""
    top = (len(gram) - count, len(gram) - 1) if count and count < len(gram) else None
    values, vectors = linalg.eigh(
        gram.T, subset_by_index=top, overwrite_a=True, driver="evr" if top else "evd"
    )
    real = values > max(1e-6 * values[-1], 1e-10)
    return values[real], vectors[:, real]
