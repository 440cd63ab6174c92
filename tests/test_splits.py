import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from viewcurve.errors import InputError
from viewcurve.evaluation import splits
from viewcurve.evaluation.splits import Split


def videos(count, **columns):
    blank = {"duration_s": 1.0, "category": "", "group": "", "split": "", "fold": ""}
    return pd.DataFrame({"video": [f"v{n:03}" for n in range(count)]} | blank | columns)


def parts(table, **settings):
    return splits.assign(table, set(table["video"]), Split(**settings))["part"]


def test_each_category_is_split_70_10_20():
    table = videos(60, category=["a"] * 10 + ["b"] * 50)

    counts = pd.crosstab(table["category"], parts(table))

    assert counts[["train", "val", "test"]].to_numpy().tolist() == [[7, 1, 2], [35, 5, 10]]


def test_the_seed_decides_and_the_order_of_rows_does_not():
    table = videos(30)

    assert parts(table).equals(parts(table[::-1]))
    assert not parts(table).equals(parts(table, seed=1))


def test_a_new_video_moves_few_others():
    assert (parts(videos(101))[:100] != parts(videos(100))).sum() <= 2


@given(st.lists(st.tuples(*[st.sampled_from(["", *"abcde"])] * 2), min_size=12, max_size=40))
def test_no_group_is_divided_and_no_part_is_empty(rows):
    group, category = zip(*rows, ("x", ""), ("y", ""), ("z", ""), strict=True)
    table = videos(len(group), group=group, category=category)

    assigned = parts(table)

    assert set(assigned) == {"train", "val", "test"}
    assert (assigned[table["group"] != ""].groupby(table["group"]).nunique() == 1).all()


def test_a_given_split_wins_and_val_is_carved_from_its_training_videos():
    assigned = parts(videos(20, split=["test"] * 4 + ["train"] * 16))

    assert set(assigned[:4]) == {"test"}
    assert assigned[4:].value_counts().to_dict() == {"train": 14, "val": 2}


def test_a_blank_takes_its_groups_part():
    table = videos(5, split=["test", "", "val", "", "train"], group=["g", "g", "", "", ""])

    assert parts(table).tolist() == ["test", "test", "val", "train", "train"]


def test_the_named_fold_is_the_test_set():
    table = videos(12, fold=list("012") * 4)

    assert ((parts(table, test_fold=2) == "test") == (table["fold"] == "2")).all()
    with pytest.raises(InputError, match=r"no labelled video in fold 7.*0, 1, 2"):
        parts(table, test_fold=7)


@pytest.mark.parametrize(
    ("columns", "count", "tested"),
    [({}, 5, 12), ({"fold": list("012") * 4}, 3, 12), ({"split": ["test", "train"] * 6}, 1, 6)],
)
def test_rounds_follow_folds_else_the_split_else_five_folds(columns, count, tested):
    table = videos(12, **columns)

    rounds = splits.rounds(table, set(table["video"]), Split(), with_val=False)

    held_out = pd.concat(rounds.values()).query("part != 'train'")
    assert (len(rounds), len(held_out), held_out["video"].nunique()) == (count, tested, tested)


def test_too_few_videos_are_refused():
    with pytest.raises(InputError, match="2 labelled videos or groups leave none for train"):
        parts(videos(2))


def test_one_blank_video_does_not_become_the_whole_val_part():
    assigned = parts(videos(51, split=["train"] * 40 + ["test"] * 10 + [""]))

    assert assigned.value_counts().to_dict() == {"train": 36, "test": 10, "val": 5}


@pytest.mark.parametrize("seed", range(5))
def test_shares_count_videos_not_groups(seed):
    assigned = parts(videos(60, group=["big"] * 40 + [""] * 20), seed=seed)

    assert assigned.value_counts().to_dict() == {"train": 42, "test": 12, "val": 6}


def test_with_folds_too_a_video_marked_test_is_never_trained_on():
    table = videos(12, fold=list("012") * 4, split=["test"] * 3 + ["val"] * 3 + [""] * 6)

    assigned = splits.assign(table, set(table["video"]), Split()).groupby("part")["video"].agg(list)

    assert assigned["train"] == ["v007", "v008", "v010", "v011"]
    assert assigned["val"] == ["v004", "v005"]
