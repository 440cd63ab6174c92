import json

import pandas as pd
import pytest

from tests import tasks
from tests.project import Project, errors


@pytest.fixture
def here(tmp_path):
    return Project(tmp_path)


def test_crossval_writes_predictions_and_metrics_and_prints_the_baseline(here, planted):
    log = here.run("viewcurve", "crossval", planted, "--target=Views", "--out=a/s.csv", "--store=s")

    predicted, labels = pd.read_csv("a/s.csv"), pd.read_csv(planted / "labels.csv")
    assert list(predicted) == ["video", "start_s", "end_s", "score"]
    assert predicted["start_s"].tolist() == labels["second"].tolist()
    assert json.loads((here / "a/s.metrics.json").read_text())["auto"]["srcc"] > 0.99
    assert "| position " in log


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("crossval planted --target views --out planted/labels.csv", "a data folder's inputs"),
        ("crossval planted --target views --out scores.txt", "Name a .csv or .parquet file"),
        ("crossval planted --target views --out s.csv --param folds", "--param folds is unclear"),
        ("predict a.mp4 --out s.csv --trec planted/labels.csv", "in use for something else"),
        ("crossval nowhere --target views --out s.csv", "nowhere holds no videos"),
        ("labels planted/labels.csv --out planted/labels.csv", "one of the files to read"),
        ("labels export.csv --out planted/labels.csv", "a data folder's inputs"),
        ("predict a.mp4 --out s.csv", "Train with `dvc repro`"),
        ("extract a.mp4 --out out", "a.mp4: there is no such file"),
    ],
)
def test_a_mistake_is_one_message_and_a_failing_exit(here, planted, command, message):
    (error,) = errors(here.run("viewcurve", *command.split(), fails=True))

    assert message in error


def test_help_loads_nothing_heavy(here):
    log = here.run("viewcurve", "--help", PYTHONPROFILEIMPORTTIME="1")

    assert "crossval" in log
    assert "typer" in log
    assert "numpy" not in log


def test_crossval_takes_a_task_and_params_in_yaml_and_shows_each_feature(here):
    tasks.shots(here / "shots")
    params = ["--param=repeats=1", "--param=stackers=[lda, svm]", "--param=context=false"]
    command = "viewcurve crossval shots --target liked --task shot --model stacking --fold 0"

    log = here.run(*command.split(), *params, "--out=s.csv", "--store=s")

    members = json.loads((here / "s.metrics.json").read_text())["stacking"]["members"]
    assert list(members) == ["look", "noise", "sound"]
    assert "| Within stacking " in log
