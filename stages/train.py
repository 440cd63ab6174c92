"""Train one run, and predict its val and test videos while the model is loaded."""

from viewcurve import params, paths, plan, runs
from viewcurve.audience.targets import Target
from viewcurve.evaluation.metrics import Metrics
from viewcurve.store import index
from viewcurve.tables import writer
from viewcurve.training import Experiment


def main(name: str) -> None:
    planned = plan.run(name)
    target = params.read(f"tasks.{planned.task}.target", Target)
    experiment = Experiment.of_task(planned.task, index.read(paths.selection(name)))
    run = experiment.train(planned.model, planned.features, target, params.read("metrics", Metrics))
    runs.save(run, paths.RUNS / name)
    writer.write(paths.predictions(name), experiment.held_out(run))
