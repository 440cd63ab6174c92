"""Weigh the experts' held-out scores, and fit the trend to what they leave.

Each Gram matrix is of one fold, over the experts' scores, the timing columns and the target.
"""

from itertools import product

import numpy as np
from scipy import linalg

from viewcurve.models.auto import ridge
from viewcurve.spans import Array

_EVENNESS = (30, 5, 0.5, 0.02)  # in videos, so that it fades as they grow in number
_TREND = (30, 4, 1, 0.1)  # times the penalty that suits the trend alone


def weights(grams: Array, usable: Array, videos: int, trend_penalty: float) -> Array:
    """A weight for each column. Scores that are not `usable` get none.

    Few videos cannot tell the best penalties from the next best, so this is the mean over all that
    come within two standard errors.
    """
    kept = np.flatnonzero(np.concatenate([usable, np.ones(grams.shape[1] - len(usable))]))
    some, count = grams[:, kept[:, None], kept], int(usable.sum())
    total = some.sum(axis=0)
    penalties = list(product(np.divide(_EVENNESS, videos), np.multiply(_TREND, trend_penalty)))
    errors = np.array(
        [[ridge.error(g, _solve(total - g, count, *pair)) for g in some] for pair in penalties]
    )
    excess = errors - errors[errors.sum(axis=1).argmin()]
    margins = 2 * excess.std(axis=1, ddof=1) / np.sqrt(len(some))
    close = np.flatnonzero(excess.mean(axis=1) <= margins)
    found = np.zeros(grams.shape[1] - 1)
    found[kept[:-1]] = np.mean([_solve(total, count, *penalties[n]) for n in close], axis=0)
    return found


def _solve(gram: Array, count: int, evenness: float, trend_penalty: float) -> Array:
    timing, others = np.arange(count, len(gram) - 1), np.append(np.arange(count), -1)
    penalised = gram[np.ix_(timing, timing)] + trend_penalty * np.eye(len(timing))
    trends = np.linalg.solve(penalised, gram[np.ix_(timing, others)])
    left = gram[np.ix_(others, others)] - gram[np.ix_(others, timing)] @ trends
    shares = _shares(left, evenness)
    return np.concatenate([shares, trends[:, -1] - trends[:, :-1] @ shares])


def _shares(gram: Array, evenness: float) -> Array:
    """Drawn towards equal shares. None is negative: an expert is reliably wrong only by chance."""
    from scipy import optimize  # slow to import, and prediction does without it

    products, agreement, count = gram[:-1, :-1], gram[:-1, -1], len(gram) - 1
    if not count:
        return np.zeros(0)
    penalty = evenness * max(gram[-1, -1], 1e-6)
    root = np.linalg.cholesky(products + penalty * np.eye(count))
    drawn = linalg.solve_triangular(root, agreement + penalty / count, lower=True)
    shares = optimize.nnls(root.T, drawn)[0]
    # The penalty is there to spread the weight, so what it took from the whole is given back.
    gain = (shares @ agreement + penalty / 100) / (shares @ products @ shares + penalty / 100)
    return np.asarray(shares * max(gain, 0.1))
