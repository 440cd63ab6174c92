import json
import os
import re
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
from ruamel.yaml import YAML

import viewcurve
from tests import clips, exports
from tests.project import ROOT, Project, errors, stages_run
from viewcurve import version
from viewcurve.demo import folder as demo

PIP = (sys.executable, "-m", "pip")


def test_init_explains_itself_and_overwrites_nothing(tmp_path):
    Path("mine").mkdir()
    Path("mine/.gitignore").write_text("mine")

    log = Project(tmp_path).run("viewcurve", "init", "mine")

    assert Path("mine/.gitignore").read_text() == "mine"
    assert "Keeping your own mine/.gitignore" in log
    assert "`audience/`" in Path("mine/data/README.md").read_text()
    Project(tmp_path / "mine").run("git", "check-ignore", "data/videos/a.mp4")
    (error,) = errors(Project(tmp_path / "mine").repro(fails=True))
    assert "Put them in data/videos" in error


def test_a_record_of_the_library_stands_in_for_its_files_and_follows_an_upgrade():
    viewcurve.init(".", demo=True)

    stages = YAML(typ="safe").load(Path("dvc.yaml"))["stages"]
    assert stages["extract"]["deps"] == [
        "out/catalog.json",
        "out/cuts.json",
        "out/pretrained",
        "stages/extract.py",
        "viewcurve.version",
    ]
    assert "pipeline/" not in Path("dvc.yaml").read_text()
    version.RECORD.write_text("0.0.1")
    Project(Path.cwd()).run("python", "-m", "stages", "check")
    assert version.RECORD.read_text() == version.installed()


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["info", "studio"])
def test_videos_and_only_their_exports_train_with_no_conversion(kind, tmp_path):
    """Viewers drift away with time, and come back for the bright seconds."""
    viewcurve.init("new")
    project, random = Project(tmp_path / "new"), np.random.default_rng(0)
    for number in range(8):
        bright = random.random(20) < 0.5
        frames = random.integers(0, 40, (20, 32, 32, 3)) + 200 * bright[:, None, None, None]
        clips.from_frames(project / f"data/videos/{number:03}.mp4", frames, fps=1)
        curve = np.linspace(0.9, 0.1, 100) + 0.1 * bright.repeat(5)
        if kind == "info":
            (project / f"data/videos/{number:03}.info.json").write_text(exports.info(curve, 20))
        else:
            (project / f"data/audience/{number:03}.csv").write_text(exports.studio(curve))
    with project.params() as params:
        if kind == "info":  # which needs the upload dates
            params["tasks"]["attractiveness"]["target"]["collected"] = "2024-02-01"

    assert "Problems: none" in project.run("viewcurve", "check")
    project.repro()

    figures = json.loads((project / "out/metrics/auto.json").read_text())["test"]
    assert figures["srcc"] > 0.95
    assert figures["srcc_beyond_position"] > 0.7
    assert not stages_run(project.repro())
    assert "Using auto," in project.run("viewcurve", "predict", "data/videos", "--out=s.csv")


def installed(source, folder):
    """Its files, by name. The dependencies are this environment's."""
    Project(folder.parent).run(
        *PIP, "install", "--no-deps", "--no-compile", "--target", folder, source
    )
    package = folder / "viewcurve"
    return {f.relative_to(package): f.read_bytes() for f in package.rglob("*") if f.is_file()}


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    Project(folder).run(*PIP, "wheel", "--no-deps", ROOT)
    return next(folder.glob("*.whl"))


@pytest.mark.slow
def test_the_wheel_runs_the_main_job_outside_the_checkout(wheel, tmp_path):
    """In a new environment, which has only what the wheel itself asks for."""
    site = tmp_path / "site"
    Project(tmp_path).run(sys.executable, "-m", "venv", site)
    pins = "--constraint", ROOT / "requirements.txt"
    Project(tmp_path).run(site / "bin/pip", "install", "--quiet", *pins, wheel)
    command = site / "bin/viewcurve"
    theirs = {"PATH": f"{command.parent}{os.pathsep}{os.environ['PATH']}", "PYTHONPATH": ""}
    Project(tmp_path).run(command, "init", "demo", "--demo", **theirs)
    project, video = Project(tmp_path / "demo"), "data/demo/videos/episode01.mp4"
    viewcurve.init("live", demo=True)
    for name in ("dvc.yaml", "params.yaml", "stages/train.py", ".dvc/config", ".gitignore"):
        assert (project / name).read_text() == Path("live", name).read_text()
    demo.write(project / "data/demo", episodes=4, seconds=16)
    with project.params() as params:
        params |= {"features": {"dinov2_small": {}, "mfcc": {}}, "ensembles": {}}
        params["tasks"] = {"attractiveness": params["tasks"]["attractiveness"]}
        params["runs"] = {"auto": params["runs"]["auto"]}

    project.repro(**theirs)
    new = clips.numbered(tmp_path / "new.mkv", 100)
    log = project.run(command, "report", new, **theirs)
    log += project.run(command, "highlights", video, "--seconds=6", **theirs)
    log += project.run(command, "breaks", video, "--count=1", **theirs)

    assert str(site) in project.run("python", "-c", "import viewcurve as v; print(v)", **theirs)
    for page in ("out/report.html", "report.html"):
        assert "class Chart" in (project / page).read_text()
        assert "Simulated audience" in (project / page).read_text()
    assert len(list(project.folder.glob("episode01-highlights.*"))) == 4
    assert "dinov2_small: on the" in log
    assert not re.search(r"(?i)tensorflow/|\.cc:|absl|onednn|warning", log)


@pytest.mark.slow
def test_a_git_url_installs_what_the_wheel_does(wheel, tmp_path):
    clone = Project.create(tmp_path / "clone", whole_demo=True)
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, clone.folder)
    clone.run("git", "add", ".")
    clone.run("git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-m.")

    from_git = installed(f"git+{clone.folder.as_uri()}", tmp_path / "git")

    assert from_git == installed(wheel, tmp_path / "wheel")
    assert {Path("reporting/assets/chart.js"), Path("py.typed")} < set(from_git)
