from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from viewcurve import InputError
from viewcurve.evaluation import intervals
from viewcurve.evaluation.intervals import Figure


def of_mean(values, prefix="v"):
    videos = [f"{prefix}{number}" for number in range(len(values))]
    return intervals.bootstrap(Figure("srcc", videos, lambda some: values[some].sum() / len(some)))


@pytest.mark.parametrize("count", [intervals.ENOUGH_VIDEOS, 200])
def test_the_interval_of_a_mean_is_students(count):
    values = stats.norm.ppf((np.arange(count) + 0.5) / count)

    found = of_mean(values).interval()

    expected = stats.ttest_1samp(values, 0).confidence_interval(0.95)
    np.testing.assert_allclose([found.low, found.high], expected, rtol=0.08)
    assert of_mean(values).interval() == found


def test_with_just_enough_videos_19_intervals_in_20_hold_the_true_figure():
    random, count = np.random.default_rng(0), intervals.ENOUGH_VIDEOS
    resamples = random.integers(count, size=(1000, count))

    found = [
        intervals.Bootstrap([""] * count, values.mean(), values[resamples].mean(axis=1)).interval()
        for values in random.beta(5, 2, (1000, count))
    ]

    assert np.mean([one.low < 5 / 7 < one.high for one in found]) == pytest.approx(0.95, abs=0.02)


def test_pairing_shows_a_steady_gain_that_overlapping_intervals_hide():
    random = np.random.default_rng(0)
    values, noise = random.normal(0.5, 0.2, 30), random.normal(0, 0.01, 30)
    base, better, alike = map(
        of_mean, (values, values + noise + 0.02, values + noise - noise.mean())
    )

    assert better.interval().low < base.interval().value
    assert (better - base).interval().value == pytest.approx(0.02 + noise.mean())
    assert [(a - b).interval().sign for a, b in [(better, base), (base, better)]] == [1, -1]
    assert (alike - base).interval().sign == 0


def test_few_videos_settle_nothing_and_one_has_no_interval():
    assert of_mean(np.array([0.8, 0.9, 0.85])).interval().sign == 0
    assert of_mean(np.array([0.8])).interval() == intervals.Interval(0.8, None, None, 1)
    assert intervals.bootstrap(Figure("srcc", ["a", "b"], lambda some: None)).interval() is None


def test_videos_that_lack_the_metric_do_not_count_towards_enough():
    steady = of_mean(np.linspace(0.5, 0.6, 12))

    assert [replace(steady, unscored=n).interval().sign for n in (0, 10)] == [1, 0]


def test_runs_on_different_videos_are_not_paired():
    with pytest.raises(InputError, match="different videos"):
        of_mean(np.ones(3), "a") - of_mean(np.ones(3), "b")
