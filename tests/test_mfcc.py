from pathlib import Path

import numpy as np
import pytest
import python_speech_features
from hypothesis import example, given, settings
from hypothesis import strategies as st

from tests import clips
from viewcurve.features.mfcc import Mfcc
from viewcurve.media.streams import Timed


def reference(samples, mfcc):
    """The library on each whole channel, then the mean of the windows that start in each second."""
    channels = []
    for channel in samples.T:
        options = {"numcep": mfcc.coefficients, "nfft": 1024 if mfcc.window_s > 0.032 else 512}
        windows = python_speech_features.mfcc(
            channel.astype(float), 16_000, mfcc.window_s, mfcc.step_s, **options
        )
        seconds = np.arange(len(windows)) * round(mfcc.step_s * 16_000) // 16_000
        channels.append([windows[seconds == t].mean(0) for t in range(seconds[-1] + 1)])
    return np.hstack(channels)


def of_file(path):
    return clips.rows(path, Mfcc())


@settings(max_examples=30)
@given(
    count=st.integers(1, 50_000),
    mfcc=st.sampled_from([Mfcc(), Mfcc(coefficients=20, window_s=0.04, step_s=0.015)]),
)
@example(count=32_000, mfcc=Mfcc())
@example(count=16_100, mfcc=Mfcc())
def test_streamed_rows_match_python_speech_features(count, mfcc):
    samples = np.random.default_rng(count).normal(0, 3000, (count, 2)).cumsum(0) % 9000
    samples[count // 3 : count // 2] = 0
    samples = samples.astype(np.int16)

    seconds = (Timed(0, 0, samples[start : start + 16_000]) for start in range(0, count, 16_000))
    rows = np.array([row.value for row in mfcc.inputs(seconds)])

    expected = reference(samples, mfcc)
    assert rows.shape == (-(-count // 16_000), mfcc.width)
    np.testing.assert_allclose(rows[: len(expected)], expected, atol=1e-3, rtol=0)


@pytest.mark.parametrize("channels", [1, 2])
def test_a_file_gives_left_then_right_and_mono_is_doubled(channels):
    samples = np.random.default_rng(0).normal(0, [3000, 100], (40_000, 2)).astype(np.int16)
    samples = samples[:, :channels]
    plain = clips.numbered(Path("plain.mp4"), 63)

    rows = of_file(clips.with_sound(Path("a.mkv"), plain, samples, options="-c:a flac"))

    expected = reference(np.broadcast_to(samples, (40_000, 2)), Mfcc())
    np.testing.assert_allclose(rows, expected, atol=1e-3, rtol=0)


def test_surround_is_downmixed_and_seconds_after_the_sound_are_silence():
    samples = clips.click(1.5, 2, channels=6, hiss=0) * [
        0,
        0,
        1,
        0,
        0,
        0,
    ]  # the centre speaker alone
    plain = clips.numbered(Path("plain.mp4"), 100)

    rows = of_file(clips.with_sound(Path("a.mkv"), plain, samples, 48_000, "-c:a flac"))

    np.testing.assert_allclose(rows[:, :13], rows[:, 13:], atol=1e-3)
    assert rows[[0, 2, 3], 0] == pytest.approx(-36.04, abs=0.01)
    assert rows[1, 0] > -35
