"""A copy of this project, driven as a user drives it."""

import os
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from ruamel.yaml import YAML

ROOT = Path(__file__).parents[1]


class Project:
    def __init__(self, folder):
        self.folder = folder

    @classmethod
    def create(cls, folder, whole_demo=False):
        """By default with only the features, task and runs of a new project."""
        (folder / ".dvc").mkdir(parents=True)
        for name in ("pipeline", "stages"):
            shutil.copytree(
                ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__")
            )
        for name in (".dvc/config", ".dvc/.gitignore", ".dvcignore", ".gitignore", "dvc.yaml"):
            shutil.copy(ROOT / name, folder / name)
        shutil.copy(ROOT / "params.yaml", folder)
        if not whole_demo:
            demo_only = r"(?m)^  \w+:.*# demo only.*\n(?:    .*\n)*"
            text = (folder / "params.yaml").read_text().replace("\nensembles:", "\nensembles: {}")
            (folder / "params.yaml").write_text(re.sub(demo_only, "", text))
        subprocess.run(["git", "init", "--quiet"], cwd=folder, check=True)
        return cls(folder)

    def copy(self, folder):
        return Project(shutil.copytree(self.folder, folder))

    def __truediv__(self, name):
        return self.folder / name

    @contextmanager
    def params(self):
        yaml = YAML()
        values = yaml.load(self / "params.yaml")
        yield values
        yaml.dump(values, self / "params.yaml")

    def run(self, *command, fails=False, **variables):
        """Both output streams, as one text."""
        environment = {k: v for k, v in os.environ.items() if k != "VIEWCURVE_STORE"} | {
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "DVC_NO_ANALYTICS": "1",
            "DVC_SITE_CACHE_DIR": str(self.folder.parent / "dvc-site"),
            **{f"GIT_{who}_NAME": "test" for who in ("AUTHOR", "COMMITTER")},
            **{f"GIT_{who}_EMAIL": "test@example.com" for who in ("AUTHOR", "COMMITTER")},
        }
        done = subprocess.run(
            [str(word) for word in command],
            cwd=self.folder,
            env=environment | variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        assert (done.returncode != 0) == fails, done.stdout
        assert "Traceback" not in done.stdout, done.stdout
        return done.stdout

    def repro(self, *arguments, **options):
        return self.run("dvc", "repro", *arguments, **options)


def stages_run(log):
    return set(re.findall(r"Running stage '(.+)':", log))


def errors(log):
    return re.findall(r"^error: (.*)", log, re.MULTILINE)
