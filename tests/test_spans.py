import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from viewcurve.spans import Curve, Spans

span_lists = st.lists(
    st.tuples(st.integers(0, 20), st.integers(1, 6)).map(lambda s: (s[0] / 2, sum(s) / 2)),
    min_size=1,
    max_size=12,
    unique=True,
).map(sorted)


def spans(pairs):
    return Spans(*np.array(pairs, float).T)


def test_a_span_takes_the_mean_of_its_rows_by_overlap():
    curve = Curve(Spans.regular(4), np.array([0, 4, np.nan, 8]))

    aligned = curve.aligned(spans([(0.25, 1.25), (1, 4), (2, 3), (4, 5)]))

    np.testing.assert_array_equal(aligned.values, [1, 6, np.nan, np.nan])


def test_overlapping_rows_do_not_blur_when_asked_for_as_they_are():
    curve = Curve(spans([(0, 4), (2, 6), (4, 8)]), np.array([1.0, 2, 3]))

    assert curve.aligned(spans([(0, 4), (4, 8)])).values.tolist() == [1, 3]


@given(source=span_lists, to=span_lists, seed=st.integers(0, 99))
def test_alignment_agrees_with_a_plain_loop(source, to, seed):
    values = np.random.default_rng(seed).choice([np.nan, 1, 2, 7], len(source))

    def expected(start, end):
        if (start, end) in source:
            return values[source.index((start, end))]
        overlaps = [max(0, min(end, e) - max(start, s)) for s, e in source] * ~np.isnan(values)
        return np.nansum(overlaps * values) / overlaps.sum() if overlaps.any() else np.nan

    aligned = Curve(spans(source), values).aligned(spans(to))

    np.testing.assert_allclose(aligned.values, [expected(*span) for span in to])
