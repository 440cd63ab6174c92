"""Pre-train the text CNN, if the project asks for it."""

from viewcurve import files, params, paths


def main() -> None:
    accuracies = {}
    if params.section("pretrain"):
        from viewcurve.features import pretraining

        if lessons := params.read("pretrain", pretraining.Pretrain).text_cnn:
            accuracies["text_cnn"] = pretraining.text_cnn(lessons, paths.TEXT_CNN)
    files.write_json(paths.PRETRAINED / "accuracy.json", accuracies)
