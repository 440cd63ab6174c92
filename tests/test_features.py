"""Naming features, listing them, and what a trained run keeps of them."""

import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import viewcurve
from tests import clips
from tests.project import ROOT, Project, stages_run
from tests.rows import lossless
from tests.test_captions import reviews
from viewcurve import catalog, params, plan, projectcheck, runs
from viewcurve.errors import InputError
from viewcurve.features import decoding, registry
from viewcurve.features.registry import EXTRACTORS
from viewcurve.media import container, isolation
from viewcurve.store import trackfile


def extracted(features, **options):
    written = viewcurve.extract("a.mp4", features, out="out", precision="exact", **options)
    return {name: trackfile.read(paths["a"]).vectors for name, paths in written.items()}


@pytest.fixture
def video():
    return clips.numbered(Path("a.mp4"), 110)


@pytest.fixture
def passes(monkeypatch):
    """The extractors of each pass over a video."""
    found, each = [], isolation.each

    def noting(function, path, *more):
        if function is decoding.inputs:
            found.append([extractor.name for extractor, _ in more[1]])
        return each(function, path, *more)

    monkeypatch.setattr(isolation, "each", noting)
    return found


THREE = ["resnet18", "hsv", "lbp"]  # each at its own size


def test_three_visual_extractors_share_a_pass_and_give_what_each_gives_alone(video, passes):
    together = extracted(THREE)

    assert passes == [THREE]
    for name in THREE:
        assert np.array_equal(extracted([name], store=name)[name], together[name])


def test_three_visual_extractors_decode_no_more_packets_than_one(video, monkeypatch):
    (source,), decode, packets = catalog.of_paths([video]), container.decode, []
    monkeypatch.setattr(container, "decode", lambda *given: packets.append(1) or decode(*given))

    def decoded(names):
        packets.clear()
        jobs = [(EXTRACTORS[name](), EXTRACTORS[name]().needs) for name in names]
        assert len(list(decoding.inputs(video, source.media, jobs, 1))) == 5 * len(names)
        return len(packets)

    assert decoded(THREE) == decoded(THREE[:1]) > 0


def test_one_extractor_can_appear_under_several_names_which_the_store_ignores(video, passes):
    first = extracted("hsv, still: {extractor: hsv, frames: middle}")
    second = extracted({"colours": {"extractor": "hsv"}})

    assert (len(first["hsv"]), len(first["still"])) == (5, 1)
    assert np.array_equal(second["colours"], first["hsv"])
    assert len(passes) == 1


@pytest.mark.parametrize(
    ("features", "message"),
    [
        ("a: {extractor: resnet}", "features.a: there is no extractor 'resnet'. Did you mean"),
        ("mine: {output: logits}", "For a name of your own, add `extractor`"),
        ("dinov2_small: {output: logits}", "has no classifier, and so no logits"),
        ("resnet152_3d: {frames: middle}", "there is no param 'frames'"),
        ("resnet18: {weights: absent.pth}", "The weights absent.pth are missing"),
        ("hub: {weights: folder}", "features.hub.dimensions is missing"),
        ("hsv: {frames: middle", "with a space after each colon"),
        ("../up: {extractor: hsv}", "cannot name a feature"),
    ],
)
def test_a_mistake_in_a_feature_is_named(video, features, message):
    with pytest.raises(InputError, match=message):
        extracted(features)


def test_the_list_shows_every_extractor_and_whose_weights_are_here(tmp_path):
    Path("mine/wavenet-ckpt").mkdir(parents=True)

    log = Project(tmp_path).run("viewcurve", "features", VIEWCURVE_WEIGHTS="mine")

    rows = {line.split()[0]: re.split(r"\s\s+", line) for line in log.splitlines()[2:]}
    assert list(rows) == list(EXTRACTORS)
    assert rows["nsynth"][1:5] == ["sound", "16", "31.5 a second", "yes"]
    assert rows["vgg16"][1:6] == ["pictures", "4096", "15.5 a picture", "no", "BSD-3-Clause"]
    assert rows["hsv"] == ["hsv", "pictures", "128"]


def test_the_docs_give_every_extractors_width():
    text = (ROOT / "docs" / "features.md").read_text()

    stated = dict(re.findall(r"^\| `(\w+)` \| (\d+) \|", text, re.MULTILINE))

    widths = viewcurve.extractors().dropna(subset="width").set_index("name")["width"]
    assert stated == widths.astype(str).to_dict()


@pytest.mark.parametrize("emptied", [False, True])
def test_table_2_has_the_papers_19_rows_once_it_is_turned_on(emptied):
    text = (ROOT / "params.yaml").read_text()
    if emptied:
        text = text[: text.index("\nruns:")]
        text += "\nruns: {mine: {task: attractiveness, model: position}}\nensembles: {}\n"
    params.FILE.write_text(text)
    before = plan.runs()

    names = viewcurve.table2()

    projectcheck.check_params()
    runs = plan.runs()
    alone = "engagement mfcc nsynth vgg16 vgg19 resnet152 nasnet_large inception_v1 inception_v2"
    assert [(runs[name].model.kind, *runs[name].features) for name in names[:17]] == [
        *(("lstm", feature) for feature in [*alone.split(), "inception_v3", "inception_v4"]),
        *(
            (f"{level}_fusion", "inception_v4", sound)
            for level in ("low", "middle", "high")
            for sound in ("mfcc", "nsynth")
        ),
    ]
    assert [plan.ensemble(name).members for name in names[17:]] == [names[11:17:2], names[12:17:2]]
    assert {name: runs[name] for name in before} == before
    assert len(runs) == len({*before, *names[:17]})
    assert all(feature.extractor for feature in registry.from_params())
    once = params.FILE.read_text()
    assert set(text[: text.index("\nruns:")].splitlines()) < set(once.splitlines())
    assert (viewcurve.table2(), params.FILE.read_text()) == (names, once)


@pytest.mark.slow
def test_a_run_learns_its_words_from_training_videos_and_carries_its_text_network(tmp_path):
    project = Project.create(tmp_path / "project")
    (project / "data/videos").mkdir(parents=True)
    reviews().to_csv(project / "reviews.csv", index=False)
    videos = pd.DataFrame({"video": [f"v{n}" for n in range(16)]})
    videos["split"] = ["train"] * 10 + ["val"] * 2 + ["test"] * 4
    videos["caption"] = ["dull", "superb"] * 8
    videos.to_csv(project / "data/videos.csv", index=False)
    videos[["video"]].assign(score=[0.2, 0.9] * 8).to_csv(project / "data/labels.csv", index=False)
    for number, (name, split) in enumerate(videos[["video", "split"]].values):
        ramp = np.tile(np.arange(136) + number, (3, 136, 1)).T  # brighter downwards
        lossless(project / f"data/videos/{name}.mkv", [ramp if split == "train" else ramp[::-1]])
    with project.params() as values:
        values["data_dir"], values["ensembles"] = "data", {}
        values["pretrain"] = {"text_cnn": {"reviews": "reviews.csv"}}
        values["features"] = {"text_cnn": {}, "dense_sift": {"words": 4}}
        values["tasks"] = {"task": {"target": {"column": "score"}, "split": {}}}
        values["runs"] = {
            "run": {"task": "task", "model": "linear", "features": list(values["features"])}
        }

    assert {"pretrain", "extract"} < stages_run(project.repro("train@run"))

    moved = shutil.copytree(project / "out/runs/run", "moved")
    expected = pd.read_parquet(project / "out/predictions/run.parquet").set_index("video")["score"]
    shutil.copytree(project / "data", "new")
    shutil.rmtree(project.folder)
    found = viewcurve.predict("new/videos", moved).set_index("video")["score"]
    np.testing.assert_allclose(found[expected.index], expected, atol=1e-5)
    assert found["v15"] > found["v14"] + 0.3
    directions = runs.load(Path(moved)).vocabularies["dense_sift"].centres.reshape(-1, 8).sum(0)
    assert np.flatnonzero(directions > 1e-3).tolist() == [2]  # none upwards, as in the others
    shutil.rmtree("moved/weights")
    with pytest.raises(InputError, match="moved lacks the weights of text_cnn"):
        viewcurve.predict("new/videos", moved)
