"""Where a project's stages write. dvc.yaml names the same places.

Nothing here lies under `data/`: DVC deletes a stage's outputs before it runs the stage.
"""

from pathlib import Path

OUT = Path("out")
CATALOG = OUT / "catalog.json"
TABLES = OUT / "tables.json"
CUTS = OUT / "cuts.json"
LEFT_OUT = OUT / "left_out.json"
VIDEOS = OUT / "videos.parquet"
FEATURES = OUT / "features"
FEATURE_INDEX = FEATURES / "index.json"
PRETRAINED = OUT / "pretrained"
TEXT_CNN = PRETRAINED / "text_cnn.safetensors"
RUNS = OUT / "runs"
ENSEMBLES = OUT / "ensembles"
RESULTS = OUT / "results.csv"
REPORT = OUT / "report.html"


def labels(task: str) -> Path:
    return OUT / "labels" / f"{task}.parquet"


def split(task: str) -> Path:
    return OUT / "splits" / f"{task}.parquet"


def targets(task: str) -> Path:
    return OUT / "targets" / f"{task}.parquet"


def engagement(task: str) -> Path:
    return OUT / "engagement" / f"{task}.csv"


def selection(run: str) -> Path:
    return OUT / "selections" / f"{run}.json"


def predictions(run: str) -> Path:
    return OUT / "predictions" / f"{run}.parquet"


def metrics(run: str) -> Path:
    return OUT / "metrics" / f"{run}.json"


def curves(run: str) -> Path:
    return OUT / "curves" / f"{run}.csv"


def project_root() -> Path | None:
    """The project that the working directory is in, if any."""
    here = Path.cwd()
    return next((folder for folder in (here, *here.parents) if (folder / ".dvc").is_dir()), None)
