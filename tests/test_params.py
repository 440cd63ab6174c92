from pathlib import Path

import pytest

from tests.project import ROOT
from viewcurve import plan, projectcheck
from viewcurve.errors import InputError
from viewcurve.models.recurrent import HighFusion


def write(old="", new=""):
    text = (ROOT / "params.yaml").read_text()
    assert old in text
    Path("params.yaml").write_text(text.replace(old, new, 1))


def test_the_shipped_params_pass_and_show_the_papers_defaults():
    write()

    projectcheck.check_params()

    model = plan.run("high_fusion").model
    assert model.model_dump() == HighFusion().model_dump()
    assert (model.embedding, model.units, model.learning_rate) == (512, 512, 5e-4)
    assert (model.batch_size, model.clip_s) == (16, 300)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("precision:", "precison:", ": there is no param 'precison'. Did you mean 'precision'"),
        ("precision: fast", "precision: quick", ", precision is 'quick'. Use fast or exact"),
        ("window_s", "window", ", features.mfcc: .* Did you mean 'window_s'"),
        ("coefficients: 13", "coefficients: 40", ", features.mfcc: .* Raise `filters`"),
        ("inception_v4: {}", "inception_v4: {size: 3}", ", features.inception_v4: .*param 'size'"),
        ("inception_v4: {}", "inceptionv4: {}", ", runs.lasso_lars takes inception_v4. Add"),
        ("scope: video", "scope: vidoe", ", tasks.attractiveness.target.scope is 'vidoe'"),
        ("seed: 0, ", "sead: 0, ", ", tasks.attractiveness.split: .* Did you mean 'seed'"),
        ("test: 0.2", "test: 20", ", tasks.attractiveness.split.test is 20"),
        ("columns: {}", "columns: {user: id}", ", event_logs.columns: there is no param 'user'"),
        ("rmsle_shift", "rmse_shift", ", metrics: .* Did you mean 'rmsle_shift'"),
        ("model: linear", "model: lineer", ", runs.linear: .* Did you mean 'linear'"),
        ("model: linear", "modle: linear", ", runs.linear: .* Did you mean 'model'"),
        ("features: [mfcc]", "features: [mfc]", ", runs.lstm_audio: .* Did you mean 'mfcc'"),
        ("task: attractiveness", "task: attractive", ", runs.position: there is no task"),
        ("units: 512", "units: many", ", runs.high_fusion.units is 'many'"),
        ("[low_fusion,", "[lo_fusion,", ", ensembles.ensemble: .* Did you mean 'low_fusion'"),
        ("  linear:", "  my linear:", ", runs: 'my linear' cannot be a name"),
        ("{rmsle_shift: 10}", "{rmsle_shift: 10", " is not valid YAML"),
    ],
)
def test_a_mistake_is_named_with_its_place_and_cure(old, new, message):
    write(old, new)

    with pytest.raises(InputError, match=f"^params.yaml{message}"):
        projectcheck.check_params()
