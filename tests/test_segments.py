import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from sklearn.metrics import average_precision_score

from viewcurve.evaluation import metrics, segments
from viewcurve.spans import Spans

PAIRS = st.lists(st.tuples(st.integers(0, 9), st.integers(0, 9)), min_size=7, max_size=40)


@given(PAIRS, st.sampled_from([15, 50]))
def test_the_top_segments_precision_is_scikit_learns_through_ties(pairs, percent):
    truth, predicted = np.array(pairs, float).T
    assume(np.ptp(truth))
    top = sorted(range(len(truth)), key=lambda n: -truth[n])[: len(truth) * percent // 100]

    expected = average_precision_score(np.isin(range(len(truth)), top), predicted)

    assert segments.top_precision(truth, predicted, percent) == pytest.approx(expected)


def test_a_video_too_short_or_flat_to_have_highlights_has_no_figure():
    assert segments.top_precision(np.arange(6.0), np.arange(6.0), 15) is None
    assert segments.top_precision(np.ones(20), np.arange(20.0), 50) is None


def test_segments_are_five_seconds_and_take_only_what_is_labelled():
    truth = np.array([1, 2, 3, 4, 5, *[np.nan] * 5, np.nan, 7.0])

    true, predicted = segments.means(Spans.regular(12), truth, np.arange(12.0))

    assert (true.tolist(), predicted.tolist()) == ([3, 7], [2, 11])


def test_tau_counts_pairs_and_allows_for_ties():
    # Of six pairs, four agree, one disagrees, and one is tied in the truth.
    found = metrics.tau(np.array([1.0, 2, 2, 3]), np.array([1.0, 2, 4, 3]))

    assert found == pytest.approx((4 - 1) / np.sqrt(5 * 6))
    assert metrics.tau(np.ones(4), np.arange(4.0)) is None
    assert metrics.tau(np.array([1.0, 2]), np.array([5.0, 3])) == -1
