"""Pre-train the text CNN, if the project asks for it."""

from viewcurve import params, paths


def main() -> None:
    paths.PRETRAINED.mkdir(parents=True, exist_ok=True)  # DVC wants its output in any case
    if params.section("pretrain"):
        from viewcurve.features import pretraining

        if lessons := params.read("pretrain", pretraining.Pretrain).text_cnn:
            pretraining.text_cnn(lessons, paths.TEXT_CNN)
