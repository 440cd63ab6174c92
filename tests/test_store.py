"""The store on a folder: shared, raced for, interrupted, filled up and damaged."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pytest

import viewcurve
from tests import clips
from tests.project import Project, errors
from viewcurve import paths
from viewcurve.store import index, trackfile
from viewcurve.store.folder import Folder

VIEWCURVE = Path(sys.executable).with_name("viewcurve")
EXTRACT = [VIEWCURVE, "extract", "videos", "--features=hsv,mfcc"]


def make_videos(count, seconds):
    """They differ only in a trailing byte or two, which is enough to be other videos."""
    plain = clips.numbered(Path("plain.mp4"), 5 * seconds, fps=5)
    content = clips.with_sound(Path("a.mp4"), plain, clips.click(1, seconds), 48_000).read_bytes()
    Path("videos").mkdir()
    for number in range(count):
        Path(f"videos/{number}.mp4").write_bytes(content + str(number).encode())


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in Path(folder).rglob("*") if p.is_file()}


def entries(store="store"):
    return {path: path.stat().st_ino for path in sorted(Path(store).glob("v1/*/*/*"))}


def damage(path, at):
    """In place, and leaving its size and time as they were, as a failing disk would."""
    before = path.stat()
    path.chmod(0o644)
    content = bytearray(path.read_bytes())
    content[at] ^= 0x55
    path.write_bytes(content)
    path.chmod(before.st_mode)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def test_no_damaged_byte_anywhere_in_an_entry_changes_what_is_read():
    np.savez("a.npz", rgb=np.random.default_rng(0).random((3, 4)), step_s=1)
    viewcurve.extract("a.npz", "rgb", out="out")
    (path,) = entries()
    truth, key, sound = trackfile.read(path), f"imported/{path.stem}", 0

    for at in range(path.stat().st_size):
        damage(path, at)
        if trackfile.is_sound(path, key):
            sound += 1
            found = trackfile.read(path)
            np.testing.assert_equal(vars(found.spans), vars(truth.spans))
            np.testing.assert_equal([found.vectors, found.present], [truth.vectors, truth.present])
        damage(path, at)

    assert sound < path.stat().st_size / 2


def test_a_damaged_entry_is_reported_and_computed_again(tmp_path, capsys):
    make_videos(2, 3)
    viewcurve.extract("videos", "mfcc", out="out")
    before, (path, _) = contents("out"), entries()
    damage(path, 200)

    log = Project(tmp_path).run("viewcurve", "store", "verify", "--store=store", fails=True)
    viewcurve.extract("videos", "mfcc", out="out")

    assert f"damaged: {path.absolute()}" in log
    assert "mfcc: 1 of 2 videos to extract" in capsys.readouterr().err
    assert contents("out") == before
    assert viewcurve.store_verify() == []


def test_the_first_writer_wins():
    folder, key = Folder(Path("store")), f"mfcc/{'0' * 64}"

    with folder.adding([key]) as (slow,):
        with folder.adding([key]) as (quick,):
            quick.write_text("first")
        slow.write_text("second")

    assert list(contents("store").values()) == [b"first"]


def test_two_extractions_at_once_both_succeed():
    make_videos(8, 6)

    both = [subprocess.Popen([*EXTRACT, "--out", out]) for out in ("one", "two")]

    assert [process.wait() for process in both] == [0, 0]
    assert contents("one") == contents("two")
    assert len(contents("store")) == len(contents("one")) == 16


@pytest.mark.slow
def test_twenty_kills_lose_nothing_and_redo_nothing():
    make_videos(100, 20)
    random, finished, caught_writing = np.random.default_rng(0), {}, 0

    for _ in range(20):
        abandoned = set(Path("store").glob("tmp/*"))
        with subprocess.Popen([*EXTRACT, "--out=out"]) as process:
            while len(entries()) == len(finished):
                assert process.poll() is None
                time.sleep(0.005)
            time.sleep(random.uniform(0, 0.1))
            process.kill()
        assert finished.items() <= entries().items()
        finished = entries()
        caught_writing += bool(set(Path("store").glob("tmp/*")) - abandoned)
    log = subprocess.run([*EXTRACT, "--out=out"], check=True, capture_output=True, text=True).stderr

    assert caught_writing > 10
    done = sum(path.parts[2] == "mfcc" for path in finished)
    assert f"mfcc: {100 - done} of 100 videos to extract" in log
    assert finished.items() <= entries().items()
    viewcurve.extract("videos", "hsv,mfcc", out="undisturbed", store="other")
    assert contents("out") == contents("undisturbed")


@pytest.mark.parametrize("full", ["store", "out"])
def test_a_full_disk_gives_a_clear_error_and_no_partial_file(tmp_path, full):
    if not shutil.which("unshare") or subprocess.run(["unshare", "-rm", "true"]).returncode:
        pytest.skip("a small disk cannot be mounted here")
    np.savez("a.npz", rgb=np.random.default_rng(0).random((300, 300)), step_s=1)
    Path(full).mkdir()
    script = (
        f"mount -t tmpfs -o size=64k none {full} && "
        "viewcurve extract a.npz --features rgb --out out --store store; "
        f"status=$?; find {full} -type f > left.txt; exit $status"
    )

    (error,) = errors(Project(tmp_path).run("unshare", "-rm", "sh", "-c", script, fails=True))

    assert "is full. Free some space" in error
    assert full in error
    assert Path("left.txt").read_text() == ""


AS_USER = """
import os, sys, viewcurve
user, folder = int(sys.argv[1]), sys.argv[2]
# Load all that is needed first, as this user may not be allowed to read this Python.
viewcurve.extract("a.mp4", "mfcc", out="warm", store=f"warm{user}")
viewcurve.store_status(f"warm{user}")
os.chdir(folder)
os.setgroups([4000]); os.setgid(user); os.setuid(user); os.umask(0o077)
os.environ["VIEWCURVE_WORKERS"] = "1"
viewcurve.extract("videos", "mfcc", out=f"out{user}", store="store")
if user == 4002:
    print(viewcurve.store_prune(older_than_days=0, remove=True, store="store")["tracks"].sum())
"""


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can be two users")
def test_two_users_of_one_group_share_a_store_whatever_their_umask():
    def extract_as(user):
        command = [sys.executable, "-c", AS_USER, str(user), team]
        done = subprocess.run(command, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done

    make_videos(30, 2)
    with tempfile.TemporaryDirectory() as team:
        Path(team).chmod(0o777)
        Path(team, "videos").mkdir()
        (store := Path(team, "store")).mkdir()
        os.chown(store, 0, 4000)
        store.chmod(0o770)
        videos = sorted(Path("videos").iterdir())
        for video in videos[:20]:
            shutil.copy(video, Path(team, video))
        extract_as(4001)
        for video in videos[20:]:
            shutil.copy(video, Path(team, video))

        second = extract_as(4002)

        assert "mfcc: 10 of 30 videos to extract" in second.stderr
        assert len(contents(Path(team, "out4002"))) == int(second.stdout) == 30
        assert not entries(store)
        assert {path.stat().st_mode & 0o777 for path in store.rglob("*")} == {0o770}


def test_prune_shows_first_and_removes_only_what_is_ours_unused_and_old(tmp_path):
    make_videos(3, 2)
    viewcurve.extract("videos", "mfcc", out="out")
    used, old, young = entries()
    listed = index.FeatureIndex(None, 26, [1, 1], {"a": f"mfcc/{used.stem}"}, {"a": used})
    index.write("project" / paths.FEATURE_INDEX, {"mfcc": listed})
    abandoned, busy, foreign = (
        Path("store", n) for n in ("tmp/" + "a" * 32, "tmp/" + "b" * 32, "x")
    )
    for path in (abandoned, busy, foreign):
        path.write_text("something")
    for path in (used, old, abandoned, foreign):
        os.utime(path, (0, time.time() - 9 * 24 * 3600))
    here, before = Project(tmp_path), contents("store")
    prune = ["viewcurve", "store", "prune", "project", "--older-than=7", "--store=store"]

    assert "Would remove" in here.run(*prune)
    assert contents("store") == before
    assert "2 tracks" in here.run(*prune, "--yes")
    assert {"store" / path for path in contents("store")} == {used, young, busy, foreign}
    assert viewcurve.store_status().set_index("extractor")["tracks"]["mfcc"] == 2
    with pytest.raises(viewcurve.InputError, match="nothing says which entries to keep"):
        viewcurve.store_prune(remove=True)
