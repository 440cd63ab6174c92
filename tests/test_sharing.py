"""A team's work through real git, DVC and an S3 server: clones, pulls, commits and experiments."""

import json
import re
import shutil
import sys

import boto3
import numpy as np
import pandas as pd
import pytest
import s3fs

import viewcurve
from tests import clips, servers
from tests.project import Project, errors, stages_run
from viewcurve.store import trackfile

pytestmark = pytest.mark.slow


def add_video(project, number):
    """Returns its labels, which follow the brightness."""
    bright = np.random.default_rng(number).integers(0, 200, 12)
    frames = bright[:, None, None, None] + np.random.default_rng(0).integers(0, 55, (32, 32, 3))
    clips.from_frames(project / f"data/videos/{number}.mp4", frames, fps=1)
    return pd.DataFrame({"video": number, "second": range(12), "views": bright})


def commit(project):
    project.run("git", "add", "--all")
    project.run("git", "commit", "--quiet", "--message", "Work")


def extracted(log):
    return sum(map(int, re.findall(r"hsv: (\d+) of \d+ videos to extract", log)))


def figures(project):
    return json.loads((project / "out/metrics/ridge.json").read_text())["test"]


@pytest.fixture(scope="module")
def origin(tmp_path_factory):
    """A trained and committed project. Git has its labels, and not its videos."""
    project = Project(tmp_path_factory.mktemp("origin") / "project")
    viewcurve.init(project.folder)
    pd.concat(add_video(project, n) for n in range(10)).to_csv(project / "data/labels.csv")
    with project.params() as params:
        params |= {"features": {"hsv": {}}, "ensembles": {}}
        params["runs"] = {
            "ridge": {"task": "attractiveness", "model": "linear", "features": ["hsv"], "folds": 4}
        }
    assert extracted(project.repro()) == 10
    commit(project)
    return project


@pytest.fixture
def project(origin, tmp_path):
    return origin.copy(tmp_path / "project")


def clone(project, folder):
    project.run("git", "clone", "--quiet", ".", folder)
    shutil.copytree(project / "data/videos", folder / "data/videos")
    return Project(folder)


@pytest.fixture(scope="module")
def s3(tmp_path_factory):
    """The variables with which a client finds the server."""
    port = servers.free_port()
    command = [sys.executable, "-m", "moto.server", "--host=127.0.0.1", f"--port={port}"]
    with servers.running(command, port):
        address = f"http://127.0.0.1:{port}"
        keys = {"aws_access_key_id": "test", "aws_secret_access_key": "test"}
        boto3.client("s3", "us-east-1", endpoint_url=address, **keys).create_bucket(Bucket="team")
        yield {name.upper(): value for name, value in keys.items()} | {
            "AWS_ENDPOINT_URL": address,
            "AWS_DEFAULT_REGION": "us-east-1",
        }


def test_after_a_pull_with_an_empty_store_one_new_video_costs_one_extraction(project, s3, tmp_path):
    project.run("dvc", "remote", "add", "--default", "team", "s3://team/dvc")
    commit(project)
    project.run("dvc", "push", **s3)
    other = clone(project, tmp_path / "other")

    other.run("dvc", "pull", **s3)
    assert not (other / ".dvc/cache/viewcurve").exists()
    add_video(other, 10)
    (other / "data/videos/0.mp4").rename(other / "data/videos/0.m4v")
    shutil.copy(other / "data/videos/1.mp4", other / "data/videos/twin.mp4")
    log = other.repro()

    assert "hsv: 1 of 12 videos to extract" in log
    assert "train@ridge" not in stages_run(log)


def test_an_object_store_is_shared_and_heals(project, s3, tmp_path):
    url = {"VIEWCURVE_STORE": "s3://team/store"}
    assert extracted(project.repro("--force", "--single-item", "extract", **s3, **url)) == 0
    other = clone(project, tmp_path / "other")
    assert extracted(log := other.repro("extract", **s3, **url)) == 0
    assert "extract" in stages_run(log)

    bucket = s3fs.S3FileSystem(key="test", secret="test", endpoint_url=s3["AWS_ENDPOINT_URL"])
    entry = bucket.find("team/store")[0]
    bucket.pipe(entry, (sound := bucket.cat(entry))[:-1])
    assert entry in other.run("viewcurve", "store", "verify", fails=True, **s3, **url)
    third = clone(project, tmp_path / "third")
    extract = "viewcurve", "extract", "data/videos", "--features=hsv", "--out=mine"
    assert extracted(third.run(*extract, **s3, **url)) == 1
    assert bucket.cat(entry) == sound

    bucket.pipe(entry, sound[:-1])
    assert f"removed: {entry}" in other.run("viewcurve", "store", "verify", "--remove", **s3, **url)
    other.repro("--force", "--single-item", "extract", **s3, **url)
    assert bucket.cat(entry) == sound

    add_video(third, 10)
    assert extracted(third.run(*extract, **s3, **url)) == 1
    assert "s3://team/store holds 11 tracks" in other.run(
        "viewcurve", "store", "status", **s3, **url
    )
    assert "1 tracks" in other.run("viewcurve", "store", "prune", "--yes", **s3, **url)
    bucket.invalidate_cache()
    assert len(bucket.find("team/store")) == 10

    (error,) = errors(third.run(*extract, "--store=s3://misspelt/store", fails=True, **s3))
    assert "The store s3://misspelt/store cannot be used" in error


def test_a_shared_dvc_cache_shares_the_store_and_gc_leaves_it(project, tmp_path):
    shutil.move(project / ".dvc/cache", cache := tmp_path / "team cache")
    project.run("dvc", "cache", "dir", cache)
    project.run("dvc", "config", "cache.shared", "group")
    commit(project)
    other = clone(project, tmp_path / "other")
    add_video(other, 10)
    assert extracted(other.repro("extract")) == 1

    project.run("dvc", "gc", "--workspace", "--force")
    add_video(project, 10)

    assert "hsv: 0 of 11 videos to extract" in project.repro("extract")
    assert (project / "out/features/hsv/10.parquet").stat().st_nlink == 4  # no copy anywhere


def test_commits_are_compared_and_another_test_set_shows(project):
    before = figures(project)
    with project.params() as params:
        params["tasks"]["attractiveness"]["split"]["seed"] = 1
    assert "extract" not in stages_run(project.repro())
    commit(project)

    params, metrics = (
        json.loads(project.run("dvc", what, "diff", "HEAD~1", "HEAD", "--json"))
        for what in ("params", "metrics")
    )
    plots = json.loads(project.run("dvc", "plots", "diff", "HEAD~1", "HEAD", "--json"))["data"]

    assert params["params.yaml"] == {
        "tasks.attractiveness.split.seed": {"old": 0, "new": 1, "diff": 1}
    }
    changed = metrics["out/metrics/ridge.json"]["test.test_set"]
    assert changed["old"] == before["test_set"] != changed["new"]
    points = plots["out/curves/ridge.csv"][0]["content"]["data"]["values"]
    assert {point["rev"] for point in points} == {"HEAD~1", "HEAD"}
    compared = project.run("viewcurve", "compare", "HEAD~1", "HEAD")
    assert "other test videos or labels" in compared
    assert re.search(r"split.seed +\| 0 +\| 1", compared)


def test_compare_pairs_the_runs_of_a_commit_and_an_experiment(project, monkeypatch):
    before = figures(project)["srcc"]
    with project.params() as params:
        params["runs"]["ridge"] = {"task": "attractiveness", "model": "position"}
        params["runs"]["extra"] = {"task": "attractiveness", "model": "auto", "features": ["hsv"]}
    project.run("dvc", "exp", "run", "--name=clock")
    after = figures(project)["srcc"]
    project.run("git", "reset", "--hard")
    monkeypatch.chdir(project.folder)

    found = viewcurve.compare("HEAD", "clock")

    ridge, extra = found.runs.to_dict("records")
    assert (ridge["a"], ridge["b"]) == pytest.approx((before, after))
    assert ridge["b_over_a_low"] < ridge["b_over_a"] == pytest.approx(after - before)
    assert (extra["run"], extra["note"]) == ("extra", "new")
    assert ["runs.ridge.model", "linear", "position"] in found.params.to_numpy().tolist()
    (error,) = errors(project.run("viewcurve", "compare", "nowhere", fails=True))
    assert "no commit or experiment 'nowhere'" in error
    with project.params() as params:
        params["runs"]["ridge"]["folds"] = 2
    with pytest.raises(viewcurve.InputError, match=r"runs\.ridge was changed after"):
        viewcurve.compare("HEAD")


def test_experiments_neither_copy_the_videos_nor_extract_them_again(project):
    run = "dvc", "exp", "run", "--set-param"
    logs = [project.run(*run, "runs.ridge.folds=2", "--name=temp", "--temp")]
    project.run(*run, "runs.ridge.folds=3", "--name=queued", "--queue")
    # What git tracks is as it was when the experiment was queued. The rest is as it is now.
    labels = (project / "data/labels.csv").read_text()
    (project / "data/labels.csv").write_text("spoilt")
    add_video(project, 10)
    logs += [project.run("dvc", "exp", "run", "--run-all")]
    (project / "data/labels.csv").write_text(labels)
    logs += [project.run(*run, "runs.ridge.folds=5", "--name=here")]

    assert [extracted(log) for log in logs] == [0, 1, 0]
    assert "extract" not in stages_run(logs[0])
    shown = json.loads(project.run("dvc", "exp", "show", "--json"))[1]["experiments"]
    found = {e["name"]: e["revs"][0]["data"] for e in shown}
    for name, folds in {"temp": 2, "queued": 3, "here": 5}.items():
        assert found[name]["params"]["params.yaml"]["data"]["runs"]["ridge"]["folds"] == folds
        test = found[name]["metrics"]["out/metrics/ridge.json"]["data"]["test"]
        assert (test["test_set"], test["srcc"] > 0.5) == (figures(project)["test_set"], True)
    assert ".mp4" not in project.run("git", "log", "--all", "--name-only", "--format=")

    project.run("dvc", "exp", "apply", "temp")
    assert len(list((project / "data/videos").iterdir())) == 11
    assert not [stage for stage in stages_run(project.repro()) if stage.startswith("train")]


def test_a_bad_video_stops_repro_until_a_param_leaves_it_out(project):
    broken = project / "data/videos/3.mp4"
    broken.write_bytes(broken.read_bytes()[:900])
    add_video(project, 10)

    log = project.repro(fails=True)
    assert extracted(log) == 1
    assert re.search("- 3: data/videos/3.mp4: .*\n.*set skip_bad_videos: true", log)

    with project.params() as params:
        params["skip_bad_videos"] = True
    assert extracted(project.repro()) == 0
    assert figures(project)["left_out"] == 1
    assert "3" not in set(pd.read_parquet(project / "out/splits/attractiveness.parquet")["video"])


@pytest.mark.parametrize("in_store_too", [False, True])
def test_damage_that_reaches_dvcs_cache_is_mended_there(project, in_store_too):
    again = "--force", "--single-item", "extract"
    if in_store_too:
        shutil.rmtree(project / ".dvc/cache/files")
    project.repro(*again)  # links what copying the project parted
    track = project / "out/features/hsv/0.parquet"
    assert track.stat().st_nlink == 2 + in_store_too
    sound = track.read_bytes()
    track.chmod(0o644)
    track.write_bytes(sound[:200] + b"damage" + sound[206:])
    track.chmod(0o444)
    if not in_store_too:
        with pytest.raises(viewcurve.InputError, match="dvc repro --force extract"):
            trackfile.read(track)

    assert extracted(project.repro(*again)) == in_store_too

    track.unlink()
    project.run("dvc", "checkout", "out/features")
    assert track.read_bytes() == sound
