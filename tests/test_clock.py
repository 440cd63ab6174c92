import math
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests import clips
from viewcurve.errors import InputError
from viewcurve.features.mfcc import Mfcc
from viewcurve.media import clock, frames, sound

H264 = "-c:v libx264 -g 40 -bf 3"
OPEN_GOP = "-c:v libx264 -x264-params open-gop=1:keyint=26:scenecut=0:bframes=3:b-adapt=0"
X265 = "-c:v libx265 -x265-params log-level=none:keyint=26:scenecut=0:b-adapt=0:bframes="
VARIABLE = "-vf select='lt(n,20)+eq(n,70)+gt(n,90)' -fps_mode vfr"


def mfcc_loudness(path):
    return clips.rows(path, Mfcc())[:, 0]


def assert_click_at(path, at_s):
    samples = np.concatenate(list(sound.each_second(clock.read(path))))
    assert np.argmax(np.abs(samples[:, 0]) > 2000) / sound.RATE_HZ == pytest.approx(at_s, abs=0.004)
    assert mfcc_loudness(path).argmax() == int(at_s)


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "ts", "avi", "flv"])
@pytest.mark.parametrize(
    ("fps", "count", "expected"),
    [
        ("25", 85, [0, 25, 50, 75]),  # a bare fps=1 filter gives [12, 37, 62]
        ("25", 75, [0, 25, 50]),
        ("24000/1001", 100, [0, 23, 47, 71, 95]),
        ("60", 181, [0, 60, 120, 180]),
        ("25", 9, [0]),
    ],
)
def test_row_t_is_the_frame_on_screen_at_second_t(suffix, fps, count, expected):
    assert clips.numbers(clips.numbered(Path(f"a.{suffix}"), count, fps, H264)) == expected


@pytest.mark.parametrize("suffix", ["mp4", "mkv"])
def test_at_a_variable_rate_a_frame_stays_until_the_next(suffix):
    video = clips.numbered(Path(f"a.{suffix}"), 110, 25, f"{H264} {VARIABLE}")

    assert clips.numbers(video) == [0, 19, 19, 70, 100]


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "ts"])
def test_late_pictures_start_with_their_first_frame(suffix):
    plain = clips.numbered(Path("plain.mp4"), 75, 25, H264)
    video = clips.with_sound(
        Path(f"a.{suffix}"), plain, clips.click(2.1, 5), 48_000, "-c:a aac", video_at_s=1.45
    )

    assert clips.numbers(video) == [0, 0, 13, 38, 63]
    assert mfcc_loudness(video).argmax() == 2


@pytest.mark.parametrize(
    ("suffix", "codec"), [("mp4", "aac"), ("mkv", "flac"), ("mkv", "libopus"), ("ts", "mp2")]
)
def test_late_sound_keeps_its_place(suffix, codec):
    plain = clips.numbered(Path("plain.mp4"), 100, 25, H264)
    video = clips.with_sound(
        Path(f"a.{suffix}"), plain, clips.click(0.7, 2), 48_000, f"-c:a {codec}", sound_at_s=1.4
    )

    assert clips.numbers(video) == [0, 25, 50, 75]
    assert_click_at(video, 2.1)


@pytest.mark.parametrize(
    ("fps", "count", "options", "at_s"),
    [
        ("24000/1001", 100, H264, 2.93),
        ("25", 100, H264, 2.04),
        ("60", 240, H264, 3.04),
        ("25", 110, f"{H264} {VARIABLE}", 1.93),
        ("25", 100, OPEN_GOP, 1.04),
        ("25", 9, H264, 0.2),
    ],
)
@pytest.mark.parametrize(("suffix", "codec"), [("mp4", "aac"), ("mkv", "aac"), ("mkv", "libopus")])
def test_a_click_lands_in_its_own_second(fps, count, options, at_s, suffix, codec):
    plain = clips.numbered(Path("plain.mp4"), count, fps, options)
    samples = clips.click(at_s, at_s + 0.15)
    video = clips.with_sound(Path(f"a.{suffix}"), plain, samples, 48_000, f"-c:a {codec}")

    assert_click_at(video, at_s)
    assert clips.numbers(video) == clips.numbers(plain)
    assert len(mfcc_loudness(video)) == len(clips.numbers(plain))


def test_a_gap_in_the_sound_is_silence():
    plain = clips.numbered(Path("plain.mp4"), 100, 25, H264)
    drop = "-af aselect='not(between(t,0.5,2.2))' -c:a pcm_s16le"

    video = clips.with_sound(Path("a.mkv"), plain, clips.click(3.1, 4), 48_000, drop)

    assert_click_at(video, 3.1)
    assert mfcc_loudness(video)[1] == pytest.approx(-36.04, abs=0.01)


def test_an_edit_list_hides_the_frames_before_a_cut():
    clips.numbered(Path("whole.mp4"), 125, 25, H264)
    clips.ffmpeg("-ss", 1.2, "-i", "whole.mp4", "-c", "copy", "cut.mp4")

    assert clips.numbers(Path("cut.mp4")) == [30, 55, 80, 105]


def planes(decoded):
    return [(shown.start_s, shown.frame.to_ndarray().tobytes()) for shown in decoded]


def seconds(video):
    return np.arange(float(video.rows))


def by_decoding_all(video):
    times_s = seconds(video) + clock.EPSILON_S
    return (s for s in frames.every(video) if ((s.start_s < times_s) & (times_s <= s.end_s)).any())


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.mp4", H264),
        ("a.mp4", OPEN_GOP),
        ("a.ts", OPEN_GOP),
        ("a.mkv", f"{OPEN_GOP}:keyint=9"),
        ("a.mp4", f"{H264} -flags +ildct+ilme"),
        ("a.mp4", f"{X265}4"),
        ("a.mp4", f"{X265}7:temporal-layers=3"),
        ("a.webm", "-c:v libvpx -g 40 -auto-alt-ref 1 -lag-in-frames 16"),
        ("a.webm", "-c:v libvpx-vp9 -g 40 -cpu-used 8"),
        ("a.ts", "-c:v mpeg2video -g 13 -bf 2"),
        ("a.mov", "-c:v mjpeg -pix_fmt yuvj420p"),
    ],
)
@pytest.mark.parametrize("threads", [1, 3])
def test_skipping_gives_the_same_bytes_as_a_full_decode(name, options, threads):
    path = clips.numbered(Path(name), 260, 25, options)
    video = clock.read(path)

    assert planes(frames.by_skipping(video, seconds(video), threads)) == planes(
        by_decoding_all(video)
    )
    assert clips.numbers(path) == list(range(0, 260, 25))


def test_key_frames_that_are_no_entry_points_fall_back_to_a_full_decode():
    options = "-c:v libx264 -x264-params intra-refresh=1:keyint=20:bframes=0"
    video = clock.read(clips.numbered(Path("a.mp4"), 260, 25, options))

    assert planes(frames.at(video, seconds(video))) == planes(by_decoding_all(video))


def test_skipping_leaves_most_frames_undecoded(monkeypatch):
    video = clock.read(clips.numbered(Path("a.mp4"), 250, 25, "-g 50 -bf 3 -b_strategy 0"))
    decoded, decode = [], frames.media.decode
    monkeypatch.setattr(
        frames.media, "decode", lambda *a: decoded.append(decode(*a)) or decoded[-1]
    )

    assert len(list(frames.at(video, seconds(video)))) == 10
    assert sum(map(len, decoded)) < 250 / 2


def test_real_files_skip_to_the_same_bytes(shared):
    rows = []
    for path in sorted((shared / "clips").iterdir()):
        video = clock.read(path)
        rows.append(video.rows)
        for skipped, full in zip(
            frames.by_skipping(video, seconds(video)), by_decoding_all(video), strict=True
        ):
            assert planes([skipped]) == planes([full]), path

    assert rows == [5, 5, 10, 30, 10, 1, 2, 71, 13]


@given(
    gaps=st.lists(st.integers(1, 3000), min_size=1, max_size=30),
    late=st.integers(0, 4000),
    ticks_per_s=st.sampled_from([25, 1000, 1001]),
    random=st.randoms(),
)
def test_the_clock_agrees_with_exact_arithmetic(gaps, late, ticks_per_s, random):
    starts = (late + np.cumsum([0, *gaps[:-1]])).tolist()
    records = [(pts, pts, gap, True, True, True) for pts, gap in zip(starts, gaps, strict=True)]
    random.shuffle(records)
    video = clock.Clock(Path(), np.array(records, clock.PACKET), 1 / ticks_per_s, 0, True, False)

    rows = math.ceil(Fraction(late + sum(gaps), ticks_per_s))
    assert video.pts_at(seconds(video)).tolist() == [
        max((pts for pts in starts if pts <= t * ticks_per_s), default=starts[0])
        for t in range(rows)
    ]


def test_joined_recordings_are_refused_with_the_cure():
    part = clips.numbered(Path("part.ts"), 100, 25, H264).read_bytes()
    Path("joined.ts").write_bytes(part + part)

    with pytest.raises(InputError, match=r"joined\.ts: its timestamps jump .* ffmpeg -i"):
        clock.read(Path("joined.ts"))


def test_reordered_frames_at_a_low_rate_are_no_jump():
    options = "-c:v libx264 -x264-params b-adapt=0:bframes=4:scenecut=0"

    assert clips.numbers(clips.numbered(Path("a.ts"), 20, 1, options)) == list(range(20))


def test_sound_that_changes_from_stereo_to_surround_keeps_its_place():
    plain = clips.numbered(Path("plain.mp4"), 100, 25, H264)
    parts = []
    for samples in (clips.click(0.5, 1.92) / 100, clips.click(0.6, 1.92, channels=6)):
        raw = f"-f s16le -ar 48000 -ac {samples.shape[1]} -i - -f ac3 -"
        parts.append(clips.ffmpeg(*raw.split(), input=samples.astype("<i2").tobytes()))
    Path("both.ac3").write_bytes(b"".join(parts))
    clips.ffmpeg("-i", plain, "-i", "both.ac3", "-c", "copy", "a.mkv")

    assert_click_at(Path("a.mkv"), 1.92 + 0.6 + 256 / 48_000)  # AC-3 delays by 256 samples
