import numpy as np
import pandas as pd
import pytest
import pytrec_eval
import sklearn.metrics
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from viewcurve.evaluation import metrics, ranking, results, scores
from viewcurve.evaluation.metrics import Metrics


@given(st.lists(st.tuples(st.integers(-5, 5), st.integers(-5, 5)), min_size=1, max_size=30))
def test_metrics_agree_with_scipy_and_scikit_learn(pairs):
    a, b = np.array(pairs, float).T

    if len(set(a)) == 1 or len(set(b)) == 1:
        assert metrics.srcc(a, b) is metrics.pcc(a, b) is None
    else:
        assert metrics.srcc(a, b) == pytest.approx(stats.spearmanr(a, b).statistic)
        assert metrics.pcc(a, b) == pytest.approx(stats.pearsonr(a, b).statistic)
    assert metrics.mae(a, b) == pytest.approx(sklearn.metrics.mean_absolute_error(a, b))
    assert metrics.rmse(a, b) == pytest.approx(sklearn.metrics.root_mean_squared_error(a, b))
    expected = sklearn.metrics.root_mean_squared_log_error(a + 10, b + 10)
    assert metrics.rmsle(a, b, 10) == pytest.approx(expected)


def test_a_model_of_the_clock_alone_has_nothing_beyond_position():
    random, position = np.random.default_rng(0), np.linspace(0, 1, 400)
    trend, content = np.exp(-3 * position), random.normal(0, 0.02, 400)
    clock = 1 - position + random.normal(0, 0.02, 400)

    def beyond(predicted):
        return metrics.partial_srcc(trend + content, predicted, position, trend)

    assert metrics.srcc(trend + content, clock) > 0.95
    assert abs(beyond(clock)) < 0.15
    assert beyond(trend) is None
    assert beyond(content) > 0.7


def test_rounding_noise_is_still_constant():
    assert metrics.srcc(np.arange(2.0), np.array([0.3, 0.1 + 0.2])) is None


def test_rmsle_is_finite_below_the_shift():
    assert metrics.rmsle(np.array([-40.0]), np.array([-9.0]), 10) == pytest.approx(np.log(2))


def held_out():
    return pd.DataFrame(
        {
            "video": list("aaaabbbccc"),
            "film": list("aaaabbbccc"),
            "kind": "curve",
            "category": "",
            "part": "test",
            "start_s": range(10),
            "end_s": range(1, 11),
            "target": [1, 2, 3, np.nan, 1, 2, 3, 1, 2, 3],
            "score": [1, 2, 3, -9, 1, 3, 2, 2, 2, 2],
            "position": 0.5,
            "trend": 0.0,
            "rater_1": [1, 2, 3, np.nan, 1, 3, 2, 1, 2, 3],
            "rater_2": [3, 2, 1, np.nan, 5, 5, 5, 1, 2, 3],
        }
    )


def test_videos_are_scored_one_by_one_and_a_constant_one_is_counted_not_scored():
    figures = scores.of_table(held_out(), Metrics())

    assert figures["srcc"] == pytest.approx((1 + 0.5) / 2)
    assert figures["mae"] == pytest.approx((0 + 2 / 3 + 2 / 3) / 3)
    assert figures["srcc_per_rater"] == pytest.approx((0 + 1) / 2)
    assert figures["pooled"]["rmse"] == pytest.approx(2 / 3)
    assert (figures["videos"], figures["constant_videos"]) == (3, 1)


def test_the_table_says_when_there_is_no_correlation():
    parts = scores.by_part(held_out().assign(score=0.0), Metrics())

    text = results.markdown([results.row("task", "curve", "flat", [], parts)])

    assert parts["test"]["srcc"] is None
    assert "flat: 3 of 3 videos have a constant curve" in text
    assert "none" in text
    assert "nan" not in text


def shots(films, categories="aaaaa"):
    """From a list of (label, score) for each film."""
    rows = [
        (f"film{n}", categories[n], start_s, start_s + 1, *shot)
        for n, film in enumerate(films)
        for start_s, shot in enumerate(film)
    ]
    table = pd.DataFrame(rows, columns=["video", "category", "start_s", "end_s", "target", "score"])
    return table.assign(film=table["video"], kind="shot", part="test")


SHOT = st.tuples(st.integers(0, 1), st.sampled_from([-1, 0, 0.5, 0.5 + 1e-10, 0.6]))


@given(st.lists(st.lists(SHOT, min_size=2, max_size=25), min_size=1, max_size=4))
def test_map_agrees_with_trec_eval_through_ties_and_films_with_no_positive(films):
    table = shots(films)
    qrels, run = (
        {
            film: dict(zip(ranking.names(rows), rows[column].tolist(), strict=True))
            for film, rows in table.groupby("film")
        }
        for column in ("target", "score")
    )
    theirs = pytrec_eval.RelevanceEvaluator(qrels, {"map", "map_cut.10"}).evaluate(run)

    ours = scores.per_video(table, Metrics())

    np.testing.assert_allclose(
        ours[["map", "map_at_10"]], pd.DataFrame(theirs).T[["map", "map_cut_10"]]
    )


@given(st.lists(st.booleans(), min_size=1, max_size=30).filter(any))
def test_the_trapezoid_is_the_area_under_scikit_learns_curve(hits):
    precision, recall, _ = sklearn.metrics.precision_recall_curve(hits, -np.arange(len(hits)))

    area = sklearn.metrics.auc(recall, precision)
    assert ranking.trapezoid_precision(np.array(hits)) == pytest.approx(area)


def test_the_trapezoid_alone_is_averaged_over_categories():
    right, wrong = [(1, 1), (0, 0)], [(1, 0), (0, 1)]
    table = shots([right, right, wrong], "aab")

    figures = scores.of_table(table, Metrics())

    assert figures["trapezoid_map"] == pytest.approx((1 + 0.25) / 2)
    assert figures["map"] == pytest.approx((1 + 1 + 0.5) / 3)
    assert scores.figure(table).on(np.array([2, 2, 0])) == pytest.approx((0.5 + 0.5 + 1) / 3)


def test_the_test_sets_digest_follows_videos_spans_and_labels_and_nothing_else():
    table = held_out()
    changes = [{"video": "z"}, {"end_s": 99}, {"target": 7}, {"rater_1": 7}]
    changed = [table.mask(table.index.to_series() == 0, table.assign(**c), axis=0) for c in changes]

    assert scores.digest(table[::-1].assign(score=0)) == scores.digest(table)
    assert len({scores.digest(other) for other in [table, table[1:], *changed]}) == 6
