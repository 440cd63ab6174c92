"""The memorability paper's three regressors, tuned on given folds and kept as plain arrays."""

import warnings
from collections.abc import Iterable, Sequence
from itertools import chain, product
from typing import Any, Literal

import numpy as np
from scipy import linalg

from viewcurve.models.base import Arrays, Fitted
from viewcurve.spans import Array

Regressor = Literal["lasso_lars", "svr", "elastic_net"]
Fold = Iterable[Array]  # batches of centred rows, each with its target in the last column

_COSTS = (0.03, 0.1, 0.3, 1.0, 3.0, 10.0)
_GAMMAS = (0.25, 0.5, 1.0, 2.0)  # over the rows' total variance
_TUNING_ROWS = 2000


def fit(regressor: Regressor, folds: Sequence[Fold], count: int) -> Fitted:
    """`count` is the number of rows in all folds."""
    from sklearn.exceptions import ConvergenceWarning

    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        if regressor == "svr":
            return _svr(*_stacked([np.concatenate(list(fold)) for fold in folds]))
        return _sparse_linear(regressor, *_stacked(_condensed(folds, count)))


def predict(arrays: Arrays, rows: Array) -> Array:
    if "support" in arrays:
        kernel = np.exp(-arrays["gamma"] * _squared_distances(rows, arrays["support"]))
        return np.asarray(kernel @ arrays["weights"] + arrays["bias"])
    return np.asarray(rows @ arrays["weights"])


def _sparse_linear(regressor: Regressor, x: Array, y: Array, fold_of: Array) -> Fitted:
    from sklearn.linear_model import ElasticNetCV, LassoLarsCV
    from sklearn.model_selection import PredefinedSplit

    shared = {"cv": PredefinedSplit(fold_of), "fit_intercept": False}
    if regressor == "lasso_lars":
        model = LassoLarsCV(**shared)
    else:
        model = ElasticNetCV(l1_ratio=[0.01, 0.1, 0.5, 0.9], tol=1e-3, **shared)
    model.fit(x.astype(float), y.astype(float))
    notes: dict[str, Any] = {"penalty": float(model.alpha_)}
    notes["weights_kept"] = int(np.count_nonzero(model.coef_))
    if regressor == "elastic_net":
        notes["l1_ratio"] = float(model.l1_ratio_)
    return Fitted({"weights": model.coef_}, notes)


def _svr(x: Array, y: Array, fold_of: Array) -> Fitted:
    """With an RBF kernel. Its time grows as the square of the rows, so some of them tune it."""
    from sklearn.svm import SVR

    unit = 1 / max(float(x.var(axis=0).sum()), 1e-12)
    some = np.linspace(0, len(x) - 1, min(len(x), _TUNING_ROWS)).astype(int)
    distances, truth = _squared_distances(x[some], x[some]), y[some]
    errors = dict.fromkeys(product(_GAMMAS, _COSTS), 0.0)
    for gamma, fold in product(_GAMMAS, np.unique(fold_of[some])):
        out = fold_of[some] == fold
        kernel = np.exp(-gamma * unit * distances[:, ~out])
        for cost in _COSTS:
            model = SVR(kernel="precomputed", C=cost).fit(kernel[~out], truth[~out])
            errors[gamma, cost] += np.square(model.predict(kernel[out]) - truth[out]).sum()
    gamma, cost = min(errors, key=errors.__getitem__)

    kernel = _squared_distances(x, x)
    kernel *= -gamma * unit
    model = SVR(kernel="precomputed", C=cost).fit(np.exp(kernel, out=kernel), y)
    arrays = {"support": x[model.support_], "weights": model.dual_coef_[0]}
    arrays |= {"bias": model.intercept_, "gamma": np.array([gamma * unit])}
    return Fitted(arrays, {"C": cost, "gamma": gamma * unit})


def _condensed(folds: Sequence[Fold], count: int) -> list[Array]:
    """Least squares cannot tell a fold's rows from a few with the same Gram matrix."""
    condensed = []
    for fold in map(iter, folds):
        first = next(fold)
        few = len(folds) * first.shape[1]
        if count <= few:
            condensed.append(np.concatenate([first, *fold]))
            continue
        gram = sum((rows.T @ rows).astype(float) for rows in chain([first], fold))
        values, vectors = linalg.eigh(gram)
        condensed.append((vectors * np.sqrt(values.clip(0) * few / count)).T)
    return condensed


def _stacked(folds: Sequence[Array]) -> tuple[Array, Array, Array]:
    rows = np.concatenate(folds)
    return rows[:, :-1], rows[:, -1], np.arange(len(folds)).repeat([len(fold) for fold in folds])


def _squared_distances(a: Array, b: Array) -> Array:
    distances = (a @ b.T).astype(float)
    distances *= -2
    distances += np.einsum("ij,ij->i", a, a)[:, None]
    distances += np.einsum("ij,ij->i", b, b)
    return np.asarray(distances)
