"""The 19 rows of the first paper's Table 2, as entries of params.yaml."""

import io
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap
from ruamel.yaml.representer import SafeRepresenter

from viewcurve import console, files, params, projectcheck
from viewcurve.audience.columns import ENGAGEMENT
from viewcurve.errors import InputError, suggest

_SOUND = ("mfcc", "nsynth")
_PICTURES = ("vgg16", "vgg19", "resnet152", "nasnet_large", *(f"inception_v{n}" for n in "1234"))
_FUSIONS = ("low_fusion", "middle_fusion", "high_fusion")


def table2(task: str | None = None) -> list[str]:
    """Add the rows that params.yaml lacks, and return the names of all 19 in the paper's order.

    A run with a row's task, model and features is that row. `task` is by default the first.
    """
    projectcheck.check_params()
    tasks = params.section("tasks")
    if (task := task or next(iter(tasks))) not in tasks:
        raise InputError(f"{params.place('tasks')} has no '{task}'. {suggest(task, tasks)}")
    yaml = YAML()
    yaml.width, yaml.preserve_quotes = 1000, True
    yaml.representer.add_representer(type(None), SafeRepresenter.represent_none)  # not a blank
    document = yaml.load(params.FILE)

    def add(section: str, name: str, entry: dict[str, Any]) -> str:
        for known, other in document[section].items():
            if all(other.get(key) == value for key, value in entry.items()):
                return str(known)
        if name in (*document["runs"], *document["ensembles"]):
            raise InputError(f"{params.FILE} has another entry named {name}. Rename it.")
        _append(document[section], name, entry)
        return name

    def run(model: str, *features: str) -> str:
        entry = {"task": task, "model": model, "features": list(features)}
        return add("runs", f"{model}_{features[-1]}", entry)

    for name in (*_SOUND, *_PICTURES):
        if name not in document["features"]:
            _append(document["features"], name, {})
    rows = [run("lstm", name) for name in (ENGAGEMENT, *_SOUND, *_PICTURES)]
    rows += [run(model, "inception_v4", sound) for model in _FUSIONS for sound in _SOUND]
    for sound in _SOUND:
        members = [run(model, "inception_v4", sound) for model in _FUSIONS]
        rows.append(add("ensembles", f"ensemble_{sound}", {"task": task, "members": members}))

    yaml.dump(document, text := io.StringIO())
    files.write_text(params.FILE, text.getvalue())
    console.say(
        f"{params.FILE} now has all {len(rows)} rows. `viewcurve features` shows the weights that "
        f"they need. Remove {rows[0]} if your labels have no engagement indicators."
    )
    return rows


def _append(section: Any, name: str, entry: dict[str, Any]) -> None:
    section.fa.set_block_style()
    section[name] = CommentedMap(entry)
    section[name].fa.set_flow_style()
