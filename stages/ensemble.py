"""Gather trained runs into one, and predict its val and test videos."""

from collections import ChainMap

from viewcurve import paths, plan, runs
from viewcurve.store import index
from viewcurve.tables import writer
from viewcurve.training import Experiment


def main(name: str) -> None:
    planned = plan.ensemble(name)
    run = runs.Ensemble({member: runs.load(paths.RUNS / member) for member in planned.members})
    selections = (index.read(paths.selection(member)) for member in planned.members)
    experiment = Experiment.of_task(planned.task, dict(ChainMap(*selections)))
    runs.save(run, paths.ENSEMBLES / name)
    writer.write(paths.predictions(name), experiment.held_out(run))
