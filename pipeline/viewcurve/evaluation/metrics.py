"""Metrics as `f(truth, predicted)` on arrays with no NaN in them.

A correlation is None where it is undefined: for a constant curve, or fewer than two values.
"""

import numpy as np
from pydantic import Field

from viewcurve.settings import Settings
from viewcurve.spans import Array


class Metrics(Settings):
    rmsle_shift: float = Field(10, ge=0)


def is_constant(values: Array) -> bool:
    """Constant but for rounding, which averaging over spans brings in."""
    return len(values) < 2 or bool(np.ptp(values) <= 1e-12 * np.abs(values).max())


def cosine(truth: Array, predicted: Array) -> float | None:
    lengths = np.linalg.norm(truth) * np.linalg.norm(predicted)
    return float(np.clip(truth @ predicted / lengths, -1, 1)) if lengths else None


def pcc(truth: Array, predicted: Array) -> float | None:
    if is_constant(truth) or is_constant(predicted):
        return None
    return cosine(truth - truth.mean(), predicted - predicted.mean())


def srcc(truth: Array, predicted: Array) -> float | None:
    """Spearman's correlation. Tied values share their mean rank."""
    if is_constant(truth) or is_constant(predicted):
        return None
    return pcc(_ranks(truth), _ranks(predicted))


def tau(truth: Array, predicted: Array) -> float | None:
    """Kendall's tau-b."""
    from scipy import stats

    if is_constant(truth) or is_constant(predicted):
        return None
    return float(stats.kendalltau(truth, predicted).statistic)


def partial_srcc(truth: Array, predicted: Array, position: Array, trend: Array) -> float | None:
    """Spearman's correlation once position is accounted for.

    From both curves' ranks we remove all that a cubic in position and the trend's ranks explain.
    """
    if is_constant(truth) or is_constant(predicted):
        return None
    known = np.column_stack([np.vander(position - 0.5, 4), _ranks(trend.round(9)) / len(trend)])
    ranks = np.column_stack([_ranks(truth), _ranks(predicted.round(9))])
    left = ranks - known @ np.linalg.lstsq(known, ranks)[0]
    if len(truth) < known.shape[1] + 3 or (left.std(axis=0) < 1e-6).any():
        return None
    return pcc(left[:, 0], left[:, 1])


def mae(truth: Array, predicted: Array) -> float:
    return float(np.abs(truth - predicted).mean())


def mse(truth: Array, predicted: Array) -> float:
    return float(np.square(truth - predicted).mean())


def rmse(truth: Array, predicted: Array) -> float:
    return float(np.sqrt(mse(truth, predicted)))


def rmsle(truth: Array, predicted: Array, shift: float) -> float:
    """The RMSE of log(1 + value + shift). Values below -shift count as -shift."""
    return rmse(*(np.log1p(np.maximum(values + shift, 0)) for values in (truth, predicted)))


def _ranks(values: Array) -> Array:
    # scipy.stats has this, but takes longer to import than a stage takes to run.
    _, which, counts = np.unique(values, return_inverse=True, return_counts=True)
    return np.asarray((counts.cumsum() - (counts - 1) / 2)[which])
