import numpy as np
import pytest

from benchmarks import standins
from tests.rows import cosines, lossless, sounding, spans, track
from viewcurve.features.hearing import NSynth, WhisperTiny
from viewcurve.features.networks import nsynth
from viewcurve.media.streams import Timed


def plain_wavenet(variables, sound):
    """Magenta's encoder, from (samples,) to (samples / 512, 16)."""

    def conv(x, scope, dilation=1):
        (kernel,) = variables[f"{scope}/W"]
        padded = np.pad(x, [(len(kernel) // 2 * dilation,) * 2, (0, 0)])
        taps = (padded[n * dilation :][: len(x)] @ tap for n, tap in enumerate(kernel))
        return sum(taps) + variables[f"{scope}/biases"]

    x = np.floor(np.sign(sound) * np.log(1 + 255 * abs(sound)) / np.log(256) * 128) / 128
    x = conv(x[:, None].astype(np.float32), "ae_startconv")
    for n in range(30):
        dilated = conv(x.clip(0), f"ae_dilatedconv_{n + 1}", 2 ** (n % 10))
        x += conv(dilated.clip(0), f"ae_res_{n + 1}")
    return conv(x, "ae_bottleneck").reshape(-1, 512, 16).mean(1)


@pytest.fixture(scope="module")
def checkpoint(tmp_path_factory):
    return standins.write("nsynth", tmp_path_factory.mktemp("magenta"))


def test_the_wavenet_matches_plain_numpy_through_a_tf1_checkpoint(checkpoint):
    sound, extractor = standins.sweep(1)[:2048] / 2**15, NSynth()
    samples = nsynth.keras.Input((2048, 1))
    encoding = nsynth.build(nsynth.read(checkpoint, "float32"), samples, 512)

    (found,) = nsynth.keras.Model(samples, encoding)(extractor.prepared(sound)[None].astype("f"))

    np.testing.assert_allclose(found, plain_wavenet(standins.wavenet(), sound), atol=1e-4)


@pytest.mark.slow
def test_nsynth_gives_each_seconds_mean_encoding(checkpoint):
    sound = standins.sweep(2)

    found = track(sounding("a.mkv", sound), "nsynth", weights=str(checkpoint))

    assert spans(found) == [[0, 1], [1, 2]]
    steps = plain_wavenet(standins.wavenet(), np.pad(sound / 2**15, (0, 69 * 512 - 32_000)))
    np.testing.assert_allclose(found.vectors, steps[:62].reshape(2, 31, 16).mean(1), atol=1e-4)


def test_fragments_are_five_seconds_of_both_channels_and_end_in_silence():
    seconds = (Timed(n, n + 1, np.full((16_000, 2), (2**14, 0))) for n in range(7))

    first, last = NSynth().inputs(seconds)

    assert (first.start_s, first.end_s, last.start_s, last.end_s) == (0, 5, 5, 7)
    assert first.value.ravel().tolist() == [96 / 128] * 79_872  # ln(64.75) / ln(256) is 0.752
    assert last.value.ravel().tolist() == [96 / 128] * 32_000 + [0] * 47_872


@pytest.mark.slow
def test_whisper_matches_transformers():
    found = track(sounding("a.mkv", standins.sweep(7)), "whisper_tiny")

    assert found.vectors.shape == (7, 384)
    expected = [  # from benchmarks/references.py
        [1.1108, -0.0448, 0.1892, -0.5888],
        [1.6758, 1.0538, -1.3078, -0.2631],
        [1.4973, 0.6564, -1.4856, 0.4519],
    ]
    np.testing.assert_allclose(found.vectors[:3, :4], expected, atol=1e-3)
    fragment = WhisperTiny().prepared(np.pad(standins.sweep(7) / 2**15, (0, 23 * 16_000)))
    (fast,) = WhisperTiny().loaded("bfloat16")(fragment[None].astype("f"))
    assert cosines(fast[:7], found.vectors).min() > 0.99


def test_loudness_is_in_decibels_of_full_scale():
    half, silence = np.tile([2**14, -(2**14)], 8000), np.zeros(16_000)
    burst = np.concatenate([half[:800], silence[800:]])

    found = track(sounding("a.mkv", np.concatenate([half, silence, burst])), "loudness").vectors

    spread = (100 - 6.02) * (0.05 * 0.95) ** 0.5
    expected = [[-6.02, -6.02, 0], [-100, -100, 0], [-6.02 - 13.01, -6.02, spread]]
    np.testing.assert_allclose(found, expected, atol=0.01)


def test_a_video_without_sound_has_rows_that_are_not_present():
    found = track(lossless("a.mkv", np.zeros((2, 16, 16, 3))), "loudness")

    assert found.present.tolist() == [False, False]
