"""The parts of a stack, each held against scikit-learn."""

import numpy as np
import pytest
from scipy import special
from sklearn import discriminant_analysis, ensemble, linear_model, svm

from viewcurve.models import classifiers, logistic, scaling, stackers
from viewcurve.models.classifiers import Shots


def problem(count, width):
    random = np.random.default_rng(0)
    x = random.normal(size=(count, width)) @ random.normal(0, width**-0.5, (width, width))
    y = x[:, 0] - x[:, 1] + random.normal(size=count) > 0.5
    return x.astype(np.float32), y.astype(float), random.uniform(0.5, 2, count)


def plain(cost):
    return linear_model.LogisticRegression(C=cost, solver="newton-cholesky", tol=1e-10)


def test_all_folds_at_once_are_each_folds_own_logistic_regression():
    x, y, weights = problem(300, 12)
    subsets = weights[:, None] * (np.arange(300)[:, None] % 3 != np.arange(3))

    solutions = logistic.path(x, y, subsets, classifiers.COSTS)

    for cost, solution in zip(classifiers.COSTS, solutions, strict=True):
        for ours, subset in zip(solution.T, subsets.T, strict=True):
            theirs = plain(cost).fit(x.astype(float), y, subset)
            assert np.linalg.norm(ours[:-1] - theirs.coef_) < 0.02 * np.linalg.norm(theirs.coef_)
            assert ours[-1] == pytest.approx(theirs.intercept_[0], abs=0.01)


@pytest.mark.parametrize("width", [20, 200])  # narrower and wider than there are shots
def test_the_search_chooses_what_a_plain_grid_search_does(width):
    x, y, _ = problem(180, width)
    film = np.arange(180) // 15
    shots = Shots(y, film, np.ones(180), np.column_stack([film % 3, film // 4]))
    means = x.reshape(12, 15, -1).mean(axis=1)

    found = classifiers.search(x, means, shots, context=True)

    for ours, rows in zip(
        found, (x.astype(float), np.hstack([x, means[film]], dtype=float)), strict=True
    ):
        merits = []
        for cost in classifiers.COSTS:
            scores = np.zeros(shots.folds.shape)
            for repeat, fold in np.ndindex(2, 3):
                out = shots.folds[:, repeat] == fold
                scores[out, repeat] = rows[out] @ plain(cost).fit(rows[~out], y[~out]).coef_[0]
            merits.append(shots.precisions(scores).mean())
        assert merits[list(classifiers.COSTS).index(ours.cost)] == pytest.approx(max(merits))
        expected = plain(ours.cost).fit(rows, y).predict_proba(rows[:15])[:, 1]
        np.testing.assert_allclose(
            classifiers.probabilities(ours.arrays, x[:15]), expected, atol=0.02
        )


@pytest.mark.parametrize(
    ("kind", "model"),
    [
        ("logistic", linear_model.LogisticRegression()),
        ("svm", svm.LinearSVC()),
        ("adaboost", ensemble.AdaBoostClassifier(random_state=0)),
        ("lda", discriminant_analysis.LinearDiscriminantAnalysis()),
        ("forest", ensemble.RandomForestClassifier(50, max_depth=3, random_state=0)),
    ],
)
def test_a_stackers_arrays_predict_what_it_does(kind, model):
    x, y, weights = problem(200, 3)
    model.fit(x[:150], y[:150], *([] if kind == "lda" else [weights[:150]]))

    arrays = stackers.fit(kind, stackers.SETTINGS[kind][0], x[:150], y[:150], weights[:150], 0)

    if kind == "forest":
        expected = model.predict_proba(x[150:])[:, 1]
    else:
        expected = special.expit(model.decision_function(x[150:]))
    np.testing.assert_allclose(stackers.predict(arrays, x[150:]), expected, atol=0.005)


def test_scores_that_differ_only_by_rounding_are_equal_within_a_film():
    scores = np.array([[0.3, 0.5 - 1e-9], [0.1 + 0.2, 0.5 + 1e-9]])

    np.testing.assert_allclose(scaling.within_film(scores), [[0, -1], [0, 1]], atol=1e-6)
