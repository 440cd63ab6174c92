import json
import sys
from pathlib import Path

import numpy as np
import pytest
from ruamel.yaml import YAML

import viewcurve
from tests import clips, exports
from tests.project import ROOT, Project, errors, stages_run
from viewcurve import version


def test_init_explains_itself_and_overwrites_nothing(tmp_path):
    Path("mine").mkdir()
    Path("mine/.gitignore").write_text("mine")

    log = Project(tmp_path).run("viewcurve", "init", "mine")

    assert Path("mine/.gitignore").read_text() == "mine"
    assert "Keeping your own mine/.gitignore" in log
    assert "`audience/`" in Path("mine/data/README.md").read_text()
    (error,) = errors(Project(tmp_path / "mine").repro(fails=True))
    assert "Put them in data/videos" in error


def test_a_record_of_the_library_stands_in_for_its_files_and_follows_an_upgrade():
    viewcurve.init(".", demo=True)

    stages = YAML(typ="safe").load(Path("dvc.yaml"))["stages"]
    assert stages["extract"]["deps"] == [
        "out/catalog.json",
        "stages/extract.py",
        "viewcurve.version",
    ]
    assert "pipeline/" not in Path("dvc.yaml").read_text()
    version.RECORD.write_text("0.0.1")
    Project(Path.cwd()).run("python", "-m", "stages", "check")
    assert version.RECORD.read_text() == version.installed()


@pytest.mark.parametrize("kind", ["info", pytest.param("studio", marks=pytest.mark.slow)])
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
        params |= {"features": {"resnet18": {}}, "ensembles": {}}
        params["runs"] = {"linear": params["runs"]["linear"] | {"features": ["resnet18"]}}
        if kind == "info":  # which needs the upload dates
            params["tasks"]["attractiveness"]["target"]["collected"] = "2024-02-01"

    assert "Problems: none" in project.run("viewcurve", "check")
    project.repro()

    figures = json.loads((project / "out/metrics/linear.json").read_text())["test"]
    assert figures["srcc"] > 0.95
    assert figures["srcc_beyond_position"] > 0.7
    assert not stages_run(project.repro())


@pytest.mark.slow
def test_the_wheel_is_typed_and_carries_the_project(tmp_path):
    here = Project(tmp_path)
    here.run(sys.executable, "-m", "pip", "install", "--no-deps", "--target", "site", ROOT)

    here.run("site/bin/viewcurve", "init", "packed", PYTHONPATH="site")

    assert Path("site/viewcurve/py.typed").exists()
    assert Path("site/viewcurve/project/dvc.yaml").exists()
    viewcurve.init("live")
    for name in ("dvc.yaml", "params.yaml", "stages/train.py", ".dvc/config", ".gitignore"):
        assert Path("packed", name).read_text() == Path("live", name).read_text()
