"""dvc.yaml and the imports, held against each other."""

import graphlib
import re

import pytest
from ruamel.yaml import YAML

from tests import imports
from tests.imports import LIBRARY, ROOT

STAGES = YAML(typ="safe").load(ROOT / "dvc.yaml")["stages"]
PLUMBING = {
    f"{LIBRARY}/{name}.py"
    for name in ("console", "errors", "files", "machine", "params", "paths", "settings")
}


# `check` has no output, and `demo` never changes the one it has.
@pytest.mark.parametrize("name", sorted(set(STAGES) - {"check", "demo"}))
def test_a_stage_lists_just_the_code_that_it_imports(name):
    stage = STAGES[name].get("do", STAGES[name])
    script = f"stages/{stage['cmd'].split()[3]}.py"
    code = [dep for dep in stage["deps"] if re.match("stages|pipeline", dep)]

    assert set().union(*map(imports.files_at, code)) == imports.closure(script) - PLUMBING


def test_imports_go_one_way():
    graph = {file: imports.direct(file) for file in imports.files_at(LIBRARY)}

    assert set(graphlib.TopologicalSorter(graph).static_order()) == set(graph)  # a cycle raises
