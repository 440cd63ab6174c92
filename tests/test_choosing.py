"""Which segments, slots and moments are chosen from a curve."""

import re
from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from viewcurve import InputError
from viewcurve.reporting import moments, reel, slots
from viewcurve.spans import Curve, Spans

NONE = np.array([])


def curve(values):
    return Curve(Spans.regular(len(values)), np.array(values, float))


def chosen(values, cuts_s, seconds, pauses_s=NONE, fps=25):
    return reel.segments(
        curve(values), np.array(cuts_s), np.array(pauses_s), len(values), seconds, fps
    )


@given(st.lists(st.tuples(st.integers(0, 12), st.integers(-3, 9)), max_size=8), st.integers(0, 30))
def test_the_knapsack_is_as_good_as_trying_every_choice(items, room):
    sizes, worth = np.array(items, int).reshape(-1, 2).T

    taken = reel.knapsack(sizes, worth, room)

    every = np.array(list(product([0, 1], repeat=len(items))))
    assert sizes[taken].sum() <= room
    assert worth[taken].sum() == (every @ worth)[every @ sizes <= room].max()


def test_a_reel_is_the_best_whole_shots_in_order_and_neighbours_join():
    values = np.repeat([0, 5, 4, -1, 6, -2, 0], 4)

    segments = chosen(values, range(4, 28, 4), seconds=13)

    assert segments[["start_s", "end_s", "score"]].to_numpy().tolist() == [
        [4, 12, 4.5],
        [16, 20, 6],
    ]
    assert segments[["reel_start_s", "reel_end_s"]].to_numpy().tolist() == [[0, 8], [8, 12]]
    assert set(segments["ends_on"]) == {"cut"}


def test_a_reel_is_left_short_rather_than_padded_with_a_dull_shot():
    values = np.repeat([3, 1, 1, 1, -5, 0], [8, 8, 8, 8, 2, 8])

    segments = chosen(values, [8, 16, 24, 32, 34], seconds=10)

    assert segments[["start_s", "end_s"]].to_numpy().tolist() == [[0, 8]]


def test_a_shot_longer_than_the_reel_is_divided_at_pauses_or_else_evenly():
    values = np.repeat([0, 3, 0], [24, 8, 28])

    at_pauses = chosen(values, [], seconds=10, pauses_s=[8, 16, 23.5, 32.5, 40, 50])
    evenly = chosen(values, [], seconds=8)

    assert at_pauses[["start_s", "end_s", "ends_on"]].to_numpy().tolist() == [[23.5, 32.5, "pause"]]
    assert evenly["ends_on"].tolist() == ["mid-shot"]
    assert evenly["score"].item() > 2.5


def test_a_flash_is_never_a_segment_of_its_own():
    segments = chosen(np.repeat([0, 9, 0], [5, 1, 14]), [3, 5.2, 5.6, 8, 12, 16], seconds=4)

    assert (segments["end_s"] - segments["start_s"]).min() >= 1


@given(
    st.lists(st.integers(-3, 3), min_size=3, max_size=40),
    st.sets(st.integers(1, 999), max_size=25),
    st.floats(0, 0.99),
    st.sampled_from([1, 5, 25, 30000 / 1001]),
)
def test_any_reel_has_something_in_it_and_keeps_to_its_length(values, cuts, share, fps):
    cuts_s = np.array(sorted(cuts)) * len(values) / 1000
    seconds = 1 + share * (len(values) - 1)

    segments = chosen(values, cuts_s, seconds, fps=fps)

    assert 0 < segments["reel_end_s"].max() <= seconds + 1e-6
    assert (np.diff(segments[["start_s", "end_s"]].to_numpy().ravel()) > 0).all()
    if np.diff([0, *cuts_s, len(values)]).max() < seconds - 3:
        assert set(segments["ends_on"]) <= {"cut", "end"}


@given(
    st.dictionaries(st.integers(0, 60), st.integers(-5, 5), min_size=1, max_size=9),
    st.integers(1, 5),
    st.integers(0, 30),
)
def test_slots_are_the_best_that_fit_and_a_refusal_names_the_most_that_would(scores, count, gap_s):
    places = slots.places(curve([0] * 61), np.array(sorted(scores), float), Spans.regular(0))
    places["score"] = [scores[time_s] for time_s in sorted(scores)]

    def sums(count, gap_s):
        every = combinations(sorted(scores), count)
        return [sum(map(scores.get, some)) for some in every if (np.diff(some) >= gap_s).all()]

    if sums(count, gap_s):
        found = slots.choose(places, 61, count, gap_s, 0)
        assert len(found) == count
        assert (np.diff(found["time_s"]) >= max(gap_s, 1)).all()
        assert found["score"].sum() == max(sums(count, gap_s))
        return
    with pytest.raises(InputError) as refusal:
        slots.choose(places, 61, count, gap_s, 0)
    most, *widest_s = map(int, re.findall(r"--\S+ (\d+)", str(refusal.value)))
    assert sums(most, gap_s)
    assert not sums(most + 1, gap_s)
    assert bool(widest_s) == (len(scores) >= count)
    assert all(sums(count, s) and not sums(count, s + 1) for s in widest_s)


def test_a_break_can_be_at_a_cut_or_in_a_pause_and_a_cut_within_a_pause_is_one_place():
    pauses = Spans(np.array([9.8, 15.0]), np.array([10.6, 16.0]))

    places = slots.places(curve(np.arange(20) + 0.5), np.array([4.0, 10.0]), pauses)

    assert places["time_s"].tolist() == [4, 10, 15.5]
    assert places["at"].tolist() == ["cut", "cut and pause", "pause"]
    np.testing.assert_allclose(places["score"], [4, 10, 15.5])


@pytest.mark.parametrize(
    ("cuts_s", "message"), [([], "no cut and no pause"), ([2.0, 96.5], "with --margin 3")]
)
def test_a_video_with_nowhere_for_a_break_says_so(cuts_s, message):
    places = slots.places(curve([0] * 100), np.array(cuts_s), Spans.regular(0))

    with pytest.raises(InputError, match=message):
        slots.choose(places, 100, 1, 0, margin_s=5)


def test_a_long_peak_is_one_moment_and_a_flat_curve_has_none():
    values = np.zeros(100)
    values[10:40], values[20:25], values[70:75], values[85:90] = 2, 2.5, 3, -4

    strongest, weakest = moments.extremes(curve(values))

    assert strongest == [moments.Moment(70, 75, 3), moments.Moment(20, 25, 2.5)]
    assert weakest[0] == moments.Moment(85, 90, -4)
    assert moments.extremes(curve([0.3] * 50)) == moments.extremes(curve([1])) == ([], [])
