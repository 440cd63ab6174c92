from pathlib import Path

import numpy as np
import pytest

from tests import clips
from viewcurve.errors import InputError
from viewcurve.media import clock

COLOURS = np.array([[[250, 20, 20], [20, 200, 20]], [[20, 20, 250], [230, 230, 230]]], np.uint8)


def quarters(path, width=128, height=64, options=""):
    picture = COLOURS.repeat(height // 2, 0).repeat(width // 2, 1)
    return clips.from_frames(path, [picture] * (1 if path.suffix != ".mp4" else 3), 25, options)


def corners(picture):
    return picture[[[8], [-8]], [8, -8]].astype(int)


@pytest.mark.parametrize(
    ("size", "options"),
    [
        ((128, 64), ""),
        ((128, 64), "-vf scale=out_color_matrix=bt709 -colorspace bt709"),
        ((128, 64), "-vf scale=out_range=full -color_range pc"),
        ((128, 64), "-vf scale=out_range=full -color_range pc -c:v libvpx-vp9"),
        ((128, 64), "-pix_fmt yuv420p10le"),
        ((128, 64), "-vf setsar=2"),
        ((1280, 720), "-vf scale=out_color_matrix=bt601 -colorspace smpte170m"),
        ((1280, 720), "-vf scale=out_color_matrix=bt709,setparams=colorspace=unknown"),
    ],
)
def test_colours_come_back_as_they_went_in(size, options):
    (picture,) = clips.shown(quarters(Path("a.mp4"), *size, options))

    assert np.abs(corners(picture) - COLOURS).max() <= 4


@pytest.mark.parametrize("transfer", ["smpte2084", "arib-std-b67"])
def test_hdr_comes_back_about_as_the_ordinary_picture_that_it_was_made_from(transfer):
    colours = np.array([[[190, 60, 60], [60, 160, 60]], [[128, 128, 128], [255, 255, 255]]])
    ordinary = clips.from_frames(Path("ordinary.mp4"), [colours.repeat(32, 0).repeat(64, 1)])
    given = "tin=bt709:pin=bt709:min=170m:npl=203"
    to_hdr = f"zscale={given}:t={transfer}:p=bt2020:m=bt2020nc,format=yuv420p10le"
    clips.ffmpeg("-i", ordinary, "-vf", to_hdr, "a.mp4")

    (picture,) = clips.shown(Path("a.mp4"))

    assert (
        np.abs(corners(picture) - colours).max() <= 20
    )  # left alone, white is 60 or more too dark


def test_interlaced_video_shows_one_field_and_no_comb():
    fields = np.zeros((96, 96, 3))
    fields[::2, :48] = fields[1::2, 48:] = 255  # a white half that moves across between them
    video = clips.from_frames(
        Path("a.mp4"), [fields] * 3, 25, "-vf setfield=tff -flags +ildct+ilme"
    )

    (picture,) = clips.shown(video)

    assert picture[:, :40].min() > 240
    assert picture[:, 56:].max() < 15


@pytest.mark.parametrize("flip", ["", "-display_hflip", "-display_vflip"])
@pytest.mark.parametrize("degrees", [0, 90, 180, 270])
def test_pictures_are_turned_as_ffmpeg_turns_them(degrees, flip):
    quarters(Path("plain.mp4"))
    clips.ffmpeg(*f"-display_rotation {degrees} {flip} -i plain.mp4 -c copy a.mp4".split())
    as_raw = f"-frames 1 -s {clips.SIZE}x{clips.SIZE} -pix_fmt rgb24 -f rawvideo -"
    raw = clips.ffmpeg("-i", "a.mp4", *as_raw.split())

    (picture,) = clips.shown(Path("a.mp4"))

    expected = np.frombuffer(raw, np.uint8).reshape(96, 96, 3)
    assert np.abs(corners(picture) - corners(expected)).max() <= 4


@pytest.mark.parametrize(("name", "form"), [("a%d.png", "rgb24"), ("-a: b.jpg", "yuvj444p")])
def test_a_still_picture_has_one_row(name, form):
    path = quarters(Path(name), 1400, 700, f"-pix_fmt {form} -update 1 -q:v 2")

    (picture,) = clips.shown(path)

    assert np.abs(corners(picture) - COLOURS).max() <= 4


def test_the_first_stream_counts_and_cover_art_is_none():
    clips.numbered(Path("first.mp4"), 60)
    quarters(Path("second.mp4"))
    quarters(Path("cover.png"), options="-pix_fmt rgb24")
    inputs = "-i cover.png -i first.mp4 -i second.mp4 -map 0 -map 1 -map 2"
    clips.ffmpeg(*f"{inputs} -c copy -disposition:0 attached_pic a.mp4".split())

    assert clips.numbers(Path("a.mp4")) == [0, 25, 50]


@pytest.mark.parametrize("text", ["", "no video", "ffconcat version 1.0\nfile real.mp4\n"])
def test_what_is_no_video_is_refused_by_name(text):
    clips.numbered(Path("real.mp4"), 5)
    Path("a.mp4").write_text(text)

    with pytest.raises(InputError, match=r"a\.mp4: FFmpeg cannot read it"):
        clock.read(Path("a.mp4"))


def test_a_gif_of_one_frame_is_a_still_however_long_its_delay():
    assert len(clips.shown(quarters(Path("a.gif"), options="-pix_fmt rgb8 -final_delay 500"))) == 1
