"""Which run `predict` takes when none is named."""

import pandas as pd
import pytest

from viewcurve import trained
from viewcurve.errors import InputError

RESULTS = pd.DataFrame(
    [
        ("views", "curve", "clock", "", 0.9, None),
        ("views", "curve", "audience", "mfcc+engagement", 0.8, None),
        ("views", "curve", "flat", "mfcc", None, None),
        ("views", "curve", "ridge", "mfcc", 0.3, None),
        ("short", "clip", "lasso", "mfcc", 0.5, None),
        ("long", "clip", "svr", "mfcc", 0.6, None),
        ("liked", "shot", "faces", "hsv", None, 0.1),
        ("liked", "shot", "stack", "hsv", None, 0.2),
    ],
    columns=["task", "kind", "run", "features", "val_srcc", "val_map_at_10"],
)


@pytest.mark.parametrize(("task", "run"), [(None, "ridge"), ("shot", "stack"), ("short", "lasso")])
def test_the_best_run_of_a_task_is_the_one_that_can_score_a_new_video(task, run):
    assert trained.best(RESULTS, task) == run


def test_a_run_that_is_not_clearly_better_yields_to_auto():
    table = RESULTS.assign(yields_to_auto=RESULTS["run"] == "stack")

    assert trained.best(table, "shot") == "faces"


def test_a_projects_only_task_needs_no_name():
    assert trained.best(RESULTS.query("kind == 'shot'")) == "stack"


@pytest.mark.parametrize(
    ("task", "message"), [("clip", "tasks short, long. Name one"), ("shots", "Did you mean 'shot'")]
)
def test_a_task_that_is_unclear_is_refused(task, message):
    with pytest.raises(InputError, match=message):
        trained.best(RESULTS, task)
