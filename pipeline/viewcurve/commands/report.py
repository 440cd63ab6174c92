"""The project's page, or the page of some videos."""

from collections.abc import Iterable
from contextlib import chdir, suppress
from dataclasses import replace
from pathlib import Path

from viewcurve import catalog, paths, runs, scoring, trained
from viewcurve.audience import about
from viewcurve.commands import arguments
from viewcurve.commands.arguments import AnyPath
from viewcurve.errors import InputError
from viewcurve.features.extraction import Extracted
from viewcurve.reporting import page, project
from viewcurve.reporting.videos import Predicted, Scored
from viewcurve.reporting.videos import write as write_videos
from viewcurve.sources import Source
from viewcurve.spans import Curve, Spans
from viewcurve.store.cache import Store

_PAGE = "report.html"


def report(
    videos: AnyPath | Iterable[AnyPath] | None = None,
    run: AnyPath | Iterable[AnyPath] | None = None,
    *,
    out: AnyPath | None = None,
    portable: bool = False,
    caption: str = "",
    table: AnyPath | None = None,
    store: AnyPath | None = None,
    skip_bad: bool = False,
) -> Path:
    """Write a page that opens from disk, and return its path.

    With no videos it is the current project's, in out/report.html. With videos it is theirs, in
    report.html, and `run` is one run or several: by default the project's best for each task.
    `portable` gives every video a small copy beside the page, so that the page can be sent on.
    The other arguments are as for `predict`.
    """
    if out is not None and Path(out).suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{out}: a report is a page. Give --out a name that ends in .html.")
    if videos is not None or out is not None:
        page.refuse_foreign(Path(out or _PAGE))
    if videos is None:
        if run or portable or caption or table:
            raise InputError("The project's page takes no option but --out. Or name some videos.")
        return _of_project(out)

    folders = [trained.find(one) for one in arguments.paths(run)] if run else _best_of_each_task()
    path = Path(out or _PAGE)
    path.parent.mkdir(parents=True, exist_ok=True)  # fail before the work, not after
    listing = Path(table) if table else None
    sources = _captioned(catalog.of_paths(arguments.paths(videos)), caption, listing)
    predicted = _predicted(sources, folders, Store(store), listing, skip_bad)
    simulated = any(page.is_simulated(folder.resolve().parent.parent.parent) for folder in folders)
    write_videos(path, predicted, simulated, portable)
    return path


def _of_project(out: AnyPath | None) -> Path:
    root = paths.project_root() or Path.cwd()
    if not (root / paths.RESULTS).exists():
        raise InputError(
            f"There is no {paths.RESULTS} to report on. Run `dvc repro` in a project, or name "
            "videos and a run's folder: viewcurve report VIDEO --run FOLDER"
        )
    path = Path(out).absolute() if out else root / paths.REPORT
    with chdir(root):
        project.write(path)
    return path


def _best_of_each_task() -> list[Path]:
    table = trained.results((paths.project_root() or Path()) / paths.RESULTS)
    best = []
    for task in table["task"].unique():
        with suppress(InputError):  # none of its runs takes picture or sound
            best.append(trained.best(table, task))
    return [trained.find(name) for name in best] or [trained.find()]


def _captioned(sources: list[Source], caption: str, table: Path | None) -> list[Source]:
    good = [source for source in sources if not source.problem]
    known = about.read(good, table)["caption"] if good else {}
    return [replace(source, caption=caption or known.get(source.id, "")) for source in sources]


def _predicted(
    sources: list[Source], folders: list[Path], store: Store, table: Path | None, skip_bad: bool
) -> list[Predicted]:
    found = {source.id: Predicted(source) for source in sources}
    for folder in folders:
        run, name = runs.load(folder), folder.resolve().name
        scores, bad = scoring.score(run, folder, [p.source for p in found.values()], store, table)
        Extracted({}, bad).settle(skip_bad and not scores.empty)
        found = {id: video for id, video in found.items() if id not in bad}
        for id, rows in scores.sort_values("start_s").groupby("video"):
            curve = Curve(Spans.of(rows), rows["score"].to_numpy())
            found[id].scores.append(Scored(name, run.task.kind, _target(run), curve))
    return list(found.values())


def _target(run: runs.Run) -> str:
    while isinstance(run, runs.Ensemble):
        run = next(iter(run.members.values()))
    return str(run.target["column"])
