"""Reels, previews, thumbnails and edit lists, from clips whose frames show their numbers."""

from fractions import Fraction
from pathlib import Path

import numpy as np
import opentimelineio as otio
import pandas as pd
import pytest
from PIL import Image

from tests import clips
from viewcurve.media import clock, cutting, pauses, shape, stills
from viewcurve.reporting import editlists
from viewcurve.spans import Spans

SEGMENTS = Spans(np.array([1.0, 4.4]), np.array([2.0, 5.6]))


def cut(video, segments=SEGMENTS):
    timed = clock.read(video)
    cutting.reel(timed, shape.read(timed), segments, Path("reel.mp4"))
    return "reel.mp4"


def decoded(path, width=clips.SIZE, height=clips.SIZE):
    """Every frame, by FFmpeg itself."""
    raw = clips.ffmpeg("-i", path, "-f", "rawvideo", "-pix_fmt", "rgb24", "-")
    return np.frombuffer(raw, np.uint8).reshape(-1, height, width, 3)


def numbers(pictures):
    stripe = pictures.shape[2] // 12
    bits = pictures[:, pictures.shape[1] // 4, stripe // 2 :: stripe, 1] > 127
    return (bits @ (1 << np.arange(12))).tolist()


def clicks_s(path):
    samples = np.frombuffer(clips.ffmpeg("-i", path, "-f", "s16le", "-ac", 1, "-"), "<i2")
    loud = np.flatnonzero(np.abs(samples) > 3000)
    return loud[np.diff(loud, prepend=-9999) > 4800] / 48_000


def with_clicks(name, video, at_s, length_s=6, **options):
    sound = sum(clips.click(time_s, length_s) for time_s in at_s)
    return clips.with_sound(Path(name), video, sound, 48_000, **options)


@pytest.mark.parametrize(
    ("name", "video_at_s", "sound_at_s"),
    [("a.mp4", 0, 0), ("a.mkv", 0.6, 0), ("a.mkv", 0, 1.2), ("a.mov", 0, 0.3)],
)
def test_a_reel_has_just_those_frames_with_their_sound(name, video_at_s, sound_at_s):
    silent = clips.numbered(Path("silent.mp4"), 150, options="-g 30")
    at_s = np.array([1.5, 3.0, 5.0]) - sound_at_s
    late = {"video_at_s": video_at_s, "sound_at_s": sound_at_s}
    video = with_clicks(name, silent, at_s, options="-c:a alac", **late)

    reel = cut(video)

    assert numbers(decoded(reel)) == (np.r_[25:50, 110:140] - round(video_at_s * 25)).tolist()
    np.testing.assert_allclose(clicks_s(reel), [0.5, 1.6], atol=0.004)


@pytest.mark.parametrize(("name", "options"), [("a.ts", "-bf 2"), ("a.avi", "-c:v mpeg4 -q:v 2")])
def test_a_silent_broadcast_or_avi_gives_a_silent_reel_of_those_frames(name, options):
    reel = cut(clips.numbered(Path(name), 150, options=options))

    assert numbers(decoded(reel)) == [*range(25, 50), *range(110, 140)]
    assert not clock.read(Path(reel)).has_sound


def test_sound_does_not_drift_over_many_joins_at_a_fractional_rate():
    fps = Fraction(30000, 1001)
    video = with_clicks("a.mp4", clips.numbered(Path("v.mp4"), 180, fps), [174 / float(fps)])
    starts = np.arange(0, 175, 7)
    segments = Spans(starts / float(fps), np.r_[starts[:-1] + 3, 179] / float(fps))

    reel = cut(video, segments)

    (click_s,) = clicks_s(reel)
    assert shape.read(clock.read(Path(reel))).fps == fps
    assert click_s == pytest.approx(numbers(decoded(reel)).index(174) / fps, abs=0.003)


def test_a_held_frame_of_a_variable_rate_video_stays_on_screen_in_the_reel():
    held = r"-vf select=not(between(n\,20\,39)) -fps_mode vfr"

    reel = cut(clips.numbered(Path("a.mp4"), 150, options=held))

    assert numbers(decoded(reel)) == [*[19] * 15, *range(40, 50), *range(110, 140)]


def test_a_reel_is_upright_with_square_pixels_and_true_colours():
    picture = np.zeros((48, 64, 3))
    picture[:, :32], picture[:, 32:] = (200, 30, 30), (30, 200, 30)
    clips.from_frames("flat.mp4", [picture] * 50, options="-vf setsar=2")
    clips.ffmpeg("-display_rotation", 90, "-i", "flat.mp4", "-c", "copy", "turned.mp4")

    first = decoded(cut(Path("turned.mp4"), Spans.regular(1)), width=48, height=128)[0]

    np.testing.assert_allclose(first[[20, 100], 24], [(30, 200, 30), (200, 30, 30)], atol=6)


def test_what_browsers_cannot_play_gets_a_preview_that_they_can_on_the_same_clock():
    plain = clips.numbered(Path("v.mp4"), 75)
    video = clock.read(with_clicks("a.mkv", plain, [2.0], 3, options="-c:a flac", video_at_s=0.4))
    others = [("b.mp4", "-pix_fmt yuv444p"), ("c.mp4", "-c:v mpeg4"), ("d.webm", "-c:v libvpx")]

    cutting.preview(video, shape.read(video), Path("small.mp4"))

    files = [plain, video.path, Path("small.mp4")]
    files += [clips.numbered(Path(name), 3, options=options) for name, options in others]
    plays = [shape.read(clock.read(file)).plays_in_browsers for file in files]
    assert plays == [True, False, True, False, False, True]
    assert numbers(decoded("small.mp4")) == [0] * 10 + list(range(75))
    np.testing.assert_allclose(clicks_s("small.mp4"), [2.0], atol=0.004)


def test_a_sheet_holds_the_picture_of_each_time_line_by_line():
    video = clock.read(clips.numbered(Path("a.mp4"), 100))

    stills.write_sheet(video, np.array([0, 0.01, 1, 2.5, 9]), (48, 48), 2, Path("sheet.jpg"))

    tiles = np.asarray(Image.open("sheet.jpg")).reshape(3, 48, 2, 48, 3).swapaxes(1, 2)
    assert numbers(tiles.reshape(6, 48, 48, 3))[:5] == [0, 0, 25, 62, 99]


def test_a_pause_is_a_quiet_stretch_between_sounds_and_longer_than_a_gap_between_words():
    loudness = np.repeat([0, 4000, 20, 4000, 0, 4000, 0], [10, 10, 8, 12, 2, 8, 10]).repeat(1600)
    sound = np.random.default_rng(0).normal(size=(len(loudness), 2)) * loudness[:, None]
    silent = clips.numbered(Path("v.mp4"), 6, fps=1)
    videos = [
        clips.with_sound(Path(name), silent, samples, options="-c:a flac")
        for name, samples in [("talk.mkv", sound), ("hush.mkv", 0 * sound)]
    ]

    talk, hush, mute = (pauses.find(clock.read(video)) for video in [*videos, silent])

    assert (talk.start_s.tolist(), talk.end_s.tolist()) == ([2.0], [2.8])
    assert len(hush) == len(mute) == 0


@pytest.mark.parametrize(
    ("fps", "timecode", "rate", "first", "mode"),
    [
        (25, "01:00:00:00", 25, 90_000, "NON-DROP"),
        (5, "00:00:00:00", 25, 0, "NON-DROP"),
        ("24000/1001", "00:00:00:00", 24000 / 1001, 0, "NON-DROP"),
        ("30000/1001", "00:10:00;00", 30000 / 1001, 17_982, "DROP"),
    ],
)
def test_an_edl_reads_back_as_the_same_frames_from_the_files_own_timecode(
    fps, timecode, rate, first, mode
):
    video = clips.numbered(Path("my film.mov"), 10, fps, f"-timecode {timecode}")
    shown = shape.read(clock.read(video))

    text = editlists.decisions(pd.DataFrame(vars(SEGMENTS)), video, shown, has_sound=True)

    tracks = otio.adapters.read_from_string(text, "cmx_3600", rate=rate).tracks
    assert [track.name for track in tracks] == ["V", "A1", "A2"]
    assert {clip.name for clip in tracks[0]} == {"my film.mov"}
    ranges = [clip.source_range for clip in tracks[0]]
    edges = [[r.start_time.to_frames(), r.end_time_exclusive().to_frames()] for r in ranges]
    assert edges == (first + np.round(np.array([[1, 2], [4.4, 5.6]]) * rate)).tolist()
    assert f"FCM: {mode} FRAME" in text


def test_a_name_adds_no_event_to_an_edl_and_no_cue_or_markup_to_chapters():
    name = "<b>a\n\n00:00.000 --> 00:01.000\n002  AX V C\u2028&"
    segments = pd.DataFrame(vars(SEGMENTS)).assign(reel_start_s=[0, 1], reel_end_s=[1, 3723.2])
    shown = shape.Shape(96, 96, Fraction(25), "no timecode", True)

    edl = editlists.decisions(segments, Path(name), shown, has_sound=False)
    Path("a.vtt").write_text(editlists.chapters(segments, name))

    assert len(list(otio.adapters.read_from_string(edl, "cmx_3600", rate=25).find_clips())) == 2
    assert len(edl.splitlines()) == 7
    assert "<" not in Path("a.vtt").read_text()
    cues = clips.ffmpeg("-i", "a.vtt", "-f", "srt", "-").decode().split("\n\n")[:-1]
    assert [cue.splitlines()[1] for cue in cues] == [
        "00:00:00,000 --> 00:00:01,000",
        "00:00:01,000 --> 01:02:03,200",
    ]
