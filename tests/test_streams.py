"""What extractors can ask of a video, on clips whose frames show their number."""

from pathlib import Path

import numpy as np
import pytest

from tests import clips
from viewcurve import catalog
from viewcurve.features import decoding
from viewcurve.features.registry import EXTRACTORS
from viewcurve.features.shots import Shots
from viewcurve.media import clock, streams
from viewcurve.media.streams import Pictures


def rows(path, stream):
    items = clips.items(path, stream)
    return [(item.start_s, item.end_s, clips.number(item.value)) for item in items]


def test_the_middle_frame_stands_for_the_whole_video():
    video = clips.numbered(Path("a.mp4"), 85)

    assert rows(video, Pictures(clips.SIZE, "middle")) == [(0, 3.4, 42)]


def test_every_frame_comes_with_its_time_on_screen():
    video = clips.numbered(Path("a.mp4"), 3, fps=2)

    assert rows(video, Pictures(clips.SIZE, "every")) == [(0, 0.5, 0), (0.5, 1, 1), (1, 1.5, 2)]


def test_a_short_shot_has_its_own_frame_though_its_time_is_rounded_down():
    video = clips.numbered(Path("a.mp4"), 90, fps=30)  # frame 37 is shown from 1.2333 s

    found = rows(video, Pictures(clips.SIZE, cuts=(1.23, 1.5)))

    assert found == [(0, 1, 0), (1, 1.23, 30), (1.23, 1.5, 37), (1.5, 2, 45), (2, 3, 60)]


@pytest.fixture
def edited():
    """Three moving shots of 32, 8 and 35 frames. A flash lights frame 60."""
    random, frames = np.random.default_rng(0), []
    for shot, count in enumerate([32, 8, 35]):
        scene = random.integers(0, 100, (6, 6, 3)).repeat(16, 0).repeat(16, 1)
        scene[..., shot] += 150
        frames += [np.roll(scene, n, axis=1) for n in range(count)]
    frames[60] = np.full_like(frames[60], 255)
    return clips.from_frames(Path("a.mp4"), frames)


def test_cuts_are_found_to_the_frame_and_a_flash_is_none(edited):
    shots = clips.items(edited, Shots().needs)

    assert [(shot.start_s, shot.end_s) for shot in shots] == [(0, 1.28), (1.28, 1.6), (1.6, 3)]


def test_detected_cuts_divide_the_seconds(edited):
    items = clips.items(edited, Pictures(32, cuts="detect"))

    assert [item.start_s for item in items] == [0, 1, 1.28, 1.6, 2]
    assert [item.value.mean((0, 1)).argmax() for item in items] == [0, 0, 1, 2, 2]


def test_streams_are_the_same_together_as_alone_and_come_in_step():
    plain = clips.numbered(Path("plain.mp4"), 200, fps=10)
    video = clips.with_sound(Path("a.mkv"), plain, clips.click(1, 20), 48_000)
    wanted = [Pictures(32), Pictures(48, "middle"), Pictures(16, "every", "crop"), streams.Sound()]

    together = list(streams.read(clock.read(video), wanted))

    for stream in wanted:
        alone = clips.items(video, stream)
        np.testing.assert_equal(
            [vars(i) for s, i in together if s == stream], list(map(vars, alone))
        )
    starts_s = np.array([item.start_s for stream, item in together if stream != wanted[1]])
    assert (np.maximum.accumulate(starts_s) - starts_s).max() <= 2


def test_one_long_shot_holds_up_no_other_extractor():
    (source,) = catalog.of_paths([clips.from_frames(Path("a.mp4"), np.zeros((60, 32, 32, 3)), 1)])
    jobs = [(extractor, extractor.needs) for extractor in (Shots(), EXTRACTORS["hsv"]())]
    read, arrived, original = [], [], streams.read

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(streams, "read", lambda *a: (read.append(1) or i for i in original(*a)))
        for _ in decoding.inputs(Path("a.mp4"), source.media, jobs, 1):
            arrived.append(len(read) - len(arrived))

    assert len(arrived) == 61
    assert max(arrived) <= 2


def test_a_crop_and_a_fit_keep_the_shown_proportions():
    picture = np.zeros((64, 64, 3))
    picture[:, 16:48] = 255  # shown twice as wide, this is the square in the middle
    video = clips.from_frames(Path("a.mp4"), [picture], options="-vf setsar=2")

    (crop,), (fit,) = (clips.items(video, Pictures(40, shape=s)) for s in ("crop", "fit"))

    assert crop.value.shape == (40, 40, 3)
    assert crop.value[:, 2:-2].min() > 240
    assert fit.value.shape == (20, 40, 3)
