"""The classifiers that may sit on top of a stack, their settings, and each as plain arrays."""

import warnings
from typing import Any, Literal

import numpy as np
from scipy import special

from viewcurve.models.base import Arrays
from viewcurve.spans import Array

Stacker = Literal["logistic", "svm", "adaboost", "lda", "forest"]

SETTINGS: dict[Stacker, list[dict[str, Any]]] = {
    "logistic": [{"C": cost} for cost in (1, 0.001, 0.01, 0.1, 10, 100)],
    "svm": [{"C": cost} for cost in (1, 0.001, 0.01, 0.1, 10, 100)],
    "adaboost": [{"n_estimators": count} for count in (50, 15)],
    "lda": [{}],
    "forest": [{"max_depth": depth} for depth in (3, 6)],
}


def fit(
    kind: Stacker, settings: dict[str, Any], x: Array, y: Array, weights: Array, seed: int
) -> Arrays:
    from sklearn import discriminant_analysis, ensemble, linear_model, svm

    if len(np.unique(y)) < 2 or not x.any():  # a fold of very few films may have nothing to teach
        return {"weights": np.zeros(x.shape[1]), "bias": np.zeros(1)}
    if kind == "forest":
        model = ensemble.RandomForestClassifier(50, random_state=seed, **settings)
        trees = [tree.tree_ for tree in model.fit(x, y, weights).estimators_]
        return _of_trees(trees, [tree.value[:, 0, 1] / len(trees) for tree in trees])
    if kind == "adaboost":
        model = ensemble.AdaBoostClassifier(random_state=seed, **settings).fit(x, y, weights)
        trees = [tree.tree_ for tree in model.estimators_]
        says = 2 * model.estimator_weights_ / model.estimator_weights_.sum()
        votes = [2 * tree.value[:, 0].argmax(axis=1) - 1 for tree in trees]
        values = [vote * say for vote, say in zip(votes, says, strict=False)]
        return _of_trees(trees, values) | {"bias": np.zeros(1)}
    if kind == "lda":
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # of a lone positive
            model = discriminant_analysis.LinearDiscriminantAnalysis("lsqr").fit(x, y)
    elif kind == "svm":
        model = svm.LinearSVC(dual=False, **settings).fit(x, y, weights)
    else:
        model = linear_model.LogisticRegression(**settings).fit(x, y, weights)
    return {"weights": model.coef_[0], "bias": model.intercept_}


def predict(arrays: Arrays, x: Array) -> Array:
    """From 0 to 1. Only a forest has no bias, and sums to a probability by itself."""
    total = _leaf_sums(arrays, x) if "roots" in arrays else x @ arrays["weights"]
    return np.asarray(special.expit(total + arrays["bias"]) if "bias" in arrays else total)


def _leaf_sums(arrays: Arrays, x: Array) -> Array:
    x, nodes = x.astype(np.float32), np.tile(arrays["roots"], (len(x), 1))
    for _ in range(arrays["depth"].item()):
        above = np.take_along_axis(x, arrays["feature"][nodes], axis=1) > arrays["threshold"][nodes]
        nodes = arrays["children"][nodes, above.astype(int)]
    return np.asarray(arrays["value"][nodes].sum(axis=1))


def _of_trees(trees: list[Any], values: list[Array]) -> Arrays:
    """All nodes in one list, where a leaf is its own child."""
    sizes = np.array([tree.node_count for tree in trees])
    roots, own = sizes.cumsum() - sizes, np.arange(sizes.sum())[:, None]
    children = np.vstack([np.column_stack([t.children_left, t.children_right]) for t in trees])
    return {
        "roots": roots,
        "depth": np.array([max(tree.max_depth for tree in trees)]),
        "children": np.where(children < 0, own, children + roots.repeat(sizes)[:, None]),
        "feature": np.concatenate([tree.feature.clip(0) for tree in trees]),
        "threshold": np.concatenate([tree.threshold for tree in trees]),
        "value": np.concatenate(values),
    }
