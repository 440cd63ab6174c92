"""Real files, really damaged. Each must be noticed, and none may stop the others."""

import os
import shutil
import signal
import socket
from pathlib import Path

import av
import numpy as np
import pandas as pd
import pytest

import viewcurve
from tests import clips, exports
from tests.project import Project
from viewcurve import catalog
from viewcurve.errors import BadVideoError, InputError
from viewcurve.media import clock, isolation
from viewcurve.tables import reader

FORMS = {
    "a.mp4": "-c:a aac -movflags faststart",
    "late_index.mp4": "-c:a aac",
    "fragments.mp4": "-c:a aac -movflags frag_keyframe+empty_moov",
    "a.mkv": "-c:a aac",
    "a.ts": "-c:a aac",
    "a.m2ts": "-c:a aac",
    "a.avi": "-c:a mp3",
    "a.flv": "-c:a aac",
    "a.wmv": "-c:a wmav2",
}


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    """Eight seconds in each container."""
    folder = tmp_path_factory.mktemp("whole")
    plain = clips.numbered(folder / "plain.mp4", 200, 25, "-c:v libx264 -g 25 -bf 0")
    for name, options in FORMS.items():
        clips.with_sound(folder / name, plain, clips.click(5, 8), 48_000, options)
    return lambda name: (folder / name).read_bytes()


def extracted(name, content):
    Path(name).write_bytes(content)
    (path,) = viewcurve.extract(name, "hsv,mfcc", out="out")["hsv"].values()
    return pd.read_parquet(path)


@pytest.mark.parametrize("name", FORMS)
def test_a_truncated_file_is_refused_and_the_whole_one_is_not(whole, name):
    content = whole(name)
    assert len(extracted(name, content)) in (8, 9)

    for share in (0.21, 0.53, 0.8) if name == "a.flv" else (0.21, 0.53, 0.99):
        with pytest.raises(InputError, match=f"{name}: (it is truncated|FFmpeg cannot read it)"):
            extracted(name, content[: int(share * len(content))])


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.avi"])
@pytest.mark.parametrize("damage", ["unfinished download", "noise in the middle"])
def test_a_file_of_the_right_size_with_half_of_it_lost_is_refused(whole, name, damage):
    content = bytearray(whole(name))
    half = len(content) // 2
    if damage == "unfinished download":
        content[-half:] = bytes(half)
    else:
        content[half // 2 : half // 2 + half] = np.random.default_rng(0).bytes(half)

    with pytest.raises(InputError, match=f"{name}: it is (truncated or )?corrupt"):
        extracted(name, content)


def test_an_odd_colour_tag_costs_at_most_its_own_video():
    Path("videos").mkdir()
    for name, tag in {"bt2020c": 10, "ycgco": 8}.items():
        options = f"-c:v libx264 -bsf:v h264_metadata=matrix_coefficients={tag}"
        clips.numbered(Path(f"videos/{name}.mp4"), 30, options=options)

    with pytest.raises(InputError, match=r"1 video cannot be used:\n- ycgco: .*cannot convert"):
        viewcurve.extract("videos", "hsv", out="out")
    assert Path("out/hsv/bt2020c.parquet").exists()


def test_a_video_that_fails_to_decode_takes_none_that_share_its_caption_with_it(whole):
    content = bytearray(whole("a.mp4"))
    Path("b.mp4").write_bytes(content)
    content[-len(content) // 2 :] = bytes(-(-len(content) // 2))
    Path("a.mp4").write_bytes(content)

    written = viewcurve.extract(["a.mp4", "b.mp4"], "hsv,minilm", out="out", skip_bad=True)

    assert list(written["minilm"]) == ["b"]


@pytest.mark.parametrize(("stream", "number"), [("video", 60), ("video", 75), ("audio", 0)])
def test_one_bad_packet_is_no_failure(whole, stream, number):
    Path("a.mp4").write_bytes(content := bytearray(whole("a.mp4")))
    with av.open("a.mp4") as file:
        packet = list(file.demux(**{stream: 0}))[number]
    content[packet.pos : packet.pos + packet.size] = b"\xff" * packet.size

    assert len(extracted("a.mp4", content)) == 8
    assert clips.numbers(Path("a.mp4"))[4:] == [100, 125, 150, 175]


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.flv"])
def test_sound_that_runs_on_and_bytes_that_trail_are_no_truncation(name):
    plain = clips.numbered(Path("plain.mp4"), 50)
    video = clips.with_sound(Path(name), plain, clips.click(5, 6), 48_000, "-c:a aac")
    trailer = b"" if name == "a.flv" else b"\x7fwhat a phone appends"

    assert len(extracted(name, video.read_bytes() + trailer)) in (2, 3)


def test_the_good_videos_are_finished_and_the_bad_ones_listed(whole, tmp_path):
    Path("videos").mkdir()
    for name in ("a good one", "crash", "z good one"):
        Path(f"videos/{name}.mp4").write_bytes(whole("a.mp4") + name.encode())
    Path("videos/cut.mp4").write_bytes(whole("a.mp4")[:20_000])
    Path("videos/empty.mp4").touch()
    Path("videos/gone.mp4").symlink_to("nowhere")
    os.mkfifo("videos/hangs.mp4")
    # A real segmentation fault, in the middle of decoding that one file.
    Path("hook").mkdir()
    Path("hook/sitecustomize.py").write_text(
        "import ctypes\n"
        "from viewcurve.media import frames\n"
        "at = frames.at\n"
        "frames.at = lambda c, *a: ctypes.string_at(0) if c.path.stem == 'crash' else at(c, *a)\n"
    )
    here = Project(tmp_path)
    command = ["viewcurve", "extract", "videos", "--features", "hsv", "--out", "out"]
    hooked = os.pathsep.join([str(tmp_path / "hook"), os.environ.get("PYTHONPATH", "")])

    log = here.run(*command, "--store=s", fails=True, PYTHONPATH=hooked, VIEWCURVE_PATIENCE_S="3")

    assert {path.stem for path in Path("out/hsv").iterdir()} == {"a good one", "z good one"}
    for line in [
        "5 videos cannot be used",
        "- crash: videos/crash.mp4: it crashes the decoder",
        "- cut: videos/cut.mp4: it is truncated",
        "- empty: videos/empty.mp4: it is empty",
        "- gone: videos/gone.mp4: it cannot be read",
        "- hangs: videos/hangs.mp4: reading it hung for 3 s",
    ]:
        assert line in log
    assert not list(Path("s/tmp").iterdir())

    Path("videos/hangs.mp4").unlink()
    log = here.run(*command, "--store=s", "--skip-bad")
    assert "hsv: 1 of 3 videos to extract" in log
    assert "Going on without these. 3 videos" in log


def test_a_child_that_died_while_idle_is_no_fault_of_the_next_video(whole):
    extracted("a.mp4", whole("a.mp4"))
    for child in isolation._idle:
        child.send_signal(signal.SIGKILL)
        child.wait()

    assert len(extracted("a.mkv", whole("a.mkv"))) in (8, 9)


def test_check_lists_a_bad_video_and_not_its_labels(whole):
    Path("data/videos").mkdir(parents=True)
    Path("data/audience").mkdir()
    for name in "abcde":
        Path(f"data/videos/{name}.mp4").write_bytes(whole("a.mp4")[: 9999 if name == "c" else None])
        Path(f"data/audience/{name}.csv").write_text(exports.studio(np.linspace(1, 0, 100)))

    (problem,) = viewcurve.check("data").problems

    assert "c.mp4: it is truncated" in problem


@pytest.mark.parametrize("name", ["a b", "é è", "12:30", "concat:a", "take %d", "-x", "a?b#c*[1]"])
def test_odd_names_are_only_names(whole, name):
    assert len(extracted(f"{name}.mp4", whole("a.mp4"))) == 8
    assert Path(f"out/hsv/{name}.parquet").exists()


@pytest.mark.parametrize(
    "text",
    [
        "ffconcat version 1.0\nfile real.mp4\n",
        "#EXTM3U\n#EXT-X-TARGETDURATION:8\n#EXTINF:8,\nreal.ts\n#EXT-X-ENDLIST\n",
        "#EXTM3U\n#EXT-X-TARGETDURATION:8\n#EXTINF:8,\nhttp://{address}/a.ts\n#EXT-X-ENDLIST\n",
    ],
)
def test_a_playlist_dressed_as_a_video_opens_nothing(whole, text):
    Path("real.mp4").write_bytes(whole("a.mp4"))
    Path("real.ts").write_bytes(whole("a.ts"))
    with socket.create_server(("127.0.0.1", 0)) as server:
        listed = text.format(address=f"127.0.0.1:{server.getsockname()[1]}")
        with pytest.raises(InputError, match=r"list\.mp4: FFmpeg cannot read it"):
            extracted("list.mp4", listed.encode())

        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_an_id_from_a_table_names_no_file(planted, tmp_path):
    with (planted / "labels.csv").open("a") as labels:
        labels.write("../../escaped,0,1\n")

    with pytest.raises(InputError, match=r"no video '\.\./\.\./escaped'"):
        viewcurve.crossval(planted, "views")
    assert not list(tmp_path.parent.rglob("escaped*"))


def test_8k_and_24_hours_pass_and_what_is_far_beyond_is_refused():
    def made(name, size, seconds):
        source = f"-f lavfi -i color=s={size}:r=2/{seconds} -frames 2 -c:v mjpeg {name}"
        clips.ffmpeg(*source.split())
        return Path(name)

    assert clips.shown(made("8k.mkv", "8192x4320", 1))[0].shape == (96, 96, 3)
    assert clock.read(made("day.mkv", "16x16", 24 * 3600)).rows == 24 * 3600
    with pytest.raises(BadVideoError, match="20000 x 16 pixels, and the limit is 16,384"):
        clock.read(made("wide.mkv", "20000x16", 1))
    with pytest.raises(BadVideoError, match="over the limit of 168 hours"):
        clock.read(made("month.mkv", "16x16", 30 * 24 * 3600))


def test_a_table_past_the_limit_is_refused_unread():
    with Path("labels.csv").open("wb") as sparse:
        sparse.truncate(reader.MOST_BYTES + 1)

    with pytest.raises(InputError, match=r"labels\.csv holds over the limit of 2 GB"):
        reader.read(Path("labels.csv"), "video")


def test_only_a_new_or_changed_file_is_read(whole, monkeypatch):
    Path("videos").mkdir()
    for name in "ab":
        Path(f"videos/{name}.mp4").write_bytes(whole("a.mp4") + b"1")
    before = catalog.of_paths([Path("videos")])
    read, each = [], isolation.each
    monkeypatch.setattr(isolation, "each", lambda f, path: read.append(path.stem) or each(f, path))

    shutil.copy("videos/a.mp4", "videos/c.mp4")
    Path("videos/b.mp4").write_bytes(whole("a.mp4") + b"2")
    shutil.copystat("videos/a.mp4", "videos/b.mp4")
    after = catalog.of_paths([Path("videos")])

    assert sorted(read) == ["b", "c"]
    assert after[0] == before[0]
    assert after[1].media.sha256 != before[1].media.sha256
