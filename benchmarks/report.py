"""Time both pages on made-up data: 200 videos of 45 minutes, built and then used in Chromium."""

import argparse
import subprocess
import tempfile
import time
from contextlib import chdir
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from ruamel.yaml import YAML

import viewcurve
from benchmarks import chromium
from benchmarks.processes import VIEWCURVE, measured
from viewcurve import catalog
from viewcurve.media import encode
from viewcurve.reporting import videos
from viewcurve.spans import Curve, Spans

_TRAINING_VIDEOS, _SHOT_S = 10, 4.5
_RANDOM = np.random.default_rng(0)

# From the action to the frame after the one that shows its result.
_TIMED = """async action => {
    const started = performance.now();
    await action();
    await new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)));
    return performance.now() - started;
}"""
_PROJECT_ACTIONS = {
    "another video": "document.querySelectorAll('.cases button')[n].click()",
    "another run": "const s = document.querySelector('[name=run]'); s.selectedIndex = n % s.length;"
    "s.dispatchEvent(new Event('change'))",
}
_VIDEO_ACTIONS = {
    "another video": "location.hash = `v${n}`;"
    "await new Promise(done => player.onloadeddata = done)",
    "seek": "document.querySelectorAll('#shots button')[n].click();"
    "await new Promise(done => player.onseeked = done)",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--videos", type=int, default=200)
    parser.add_argument("--minutes", type=int, default=45)
    parser.add_argument("--runs", type=int, default=10)
    parser.add_argument("--keep", type=Path, help="an empty folder, to look at the pages after")
    arguments = parser.parse_args()
    seconds = 60 * arguments.minutes

    with tempfile.TemporaryDirectory() as scratch, chdir(arguments.keep or scratch):
        _train(arguments.videos, seconds, arguments.runs)
        measured("project page, built", VIEWCURVE, "report")
        _use("project page", Path("out/report.html"), _PROJECT_ACTIONS)

        predicted = _predicted(arguments.videos, seconds)
        started = time.perf_counter()
        videos.write(Path("videos.html"), predicted, simulated=True, portable=False)
        print(f"videos page, built from predictions: {time.perf_counter() - started:.1f} s")
        _use("videos page", Path("videos.html"), _VIDEO_ACTIONS)


def _wandering(seconds: int, width: int) -> Any:
    noise = pd.DataFrame(_RANDOM.normal(size=(seconds, width)))
    return noise.ewm(halflife=10).mean().to_numpy()


def _train(tested: int, seconds: int, runs: int) -> None:
    viewcurve.init(".")
    Path("data/features").mkdir()
    ids, labels = [f"v{n}" for n in range(tested + _TRAINING_VIDEOS)], []
    for id in ids:
        causes = _wandering(seconds, runs)
        arrays: dict[str, Any] = {f"f{n}": causes[:, [n]] for n in range(runs)}
        np.savez(f"data/features/{id}.npz", **arrays)
        views = (1000 + 100 * causes.sum(axis=1)).round(1)
        labels.append(pd.DataFrame({"video": id, "second": range(seconds), "views": views}))
    pd.concat(labels).to_csv("data/labels.csv", index=False)
    split = ["test"] * tested + ["train"] * _TRAINING_VIDEOS
    pd.DataFrame({"video": ids, "split": split}).to_csv("data/videos.csv", index=False)

    features, linear = [f"f{n}" for n in range(runs)], {"task": "views", "model": "linear"}
    params = YAML().load(Path("params.yaml")) | {
        "features": {name: {} for name in features},
        "tasks": {"views": {"target": {"column": "views"}, "split": {}}},
        "runs": {f"run{n}": linear | {"features": features[:n]} for n in range(1, runs + 1)},
        "ensembles": {},
    }
    YAML().dump(params, Path("params.yaml"))
    subprocess.run([VIEWCURVE.with_name("dvc"), "repro", "--quiet", "table"], check=True)


def _predicted(count: int, seconds: int) -> list[videos.Predicted]:
    """They share one small file of a picture a second, so decoding costs next to nothing."""
    colours = (128 + 300 * _wandering(seconds, 3)).clip(0, 255).astype(np.uint8)
    encode.write_mp4(Path("film.mp4"), (np.tile(colour, (108, 192, 1)) for colour in colours), 1)
    (film,) = catalog.of_paths([Path("film.mp4")])
    steps = {
        "curve": Spans.regular(seconds),
        "shot": Spans.regular(int(seconds / _SHOT_S), _SHOT_S),
    }

    def scored(kind: Any) -> videos.Scored:
        values = 5 * _wandering(len(steps[kind]), 1)[:, 0]
        return videos.Scored("made_up", kind, "views", Curve(steps[kind], values))

    return [
        videos.Predicted(replace(film, id=f"v{n}"), [*map(scored, steps)]) for n in range(count)
    ]


def _use(name: str, path: Path, actions: dict[str, str]) -> None:
    with chromium.started() as browser:
        page = browser.new_page()
        page.goto(path.resolve().as_uri())
        loaded_ms = page.evaluate("new Promise(done => requestAnimationFrame(done))")
        print(f"{name}: {path.stat().st_size / 1e6:.1f} MB, drawn after {loaded_ms:.0f} ms")
        for action, script in actions.items():
            each_ms = [
                page.evaluate(f"n => ({_TIMED})(async () => {{ {script} }})", n)
                for n in range(1, 6)
            ]
            print(f"{name}, {action}: {np.median(each_ms):.0f} ms, the median of 5", flush=True)


if __name__ == "__main__":
    main()
