"""Generating code may not reach for anything that differs between two runs."""

import ast
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
GENERATING_PACKAGES = ("ontology", "scenegen", "simulator", "scenetalk/corpus", "scenetalk/formats")
BANNED = ("time.", "uuid.", "secrets.", "random.", "numpy.random.", "os.urandom", "os.getpid")
BANNED += tuple(f"datetime.{name}" for name in ("datetime.now", "datetime.utcnow", "datetime.today", "date.today"))
# Harmless as types, or when called with a seed.
GENERATORS = {"random.Random", *(f"numpy.random.{name}" for name in ("default_rng", "Generator", "PCG64", "Philox"))}


def impurities(source):
    tree = ast.parse(source)
    imported = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            imported |= {alias.asname or alias.name: alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            imported |= {alias.asname or alias.name: f"{node.module}.{alias.name}" for alias in node.names}

    def full_name(node):
        if isinstance(node, ast.Attribute):
            return (owner := full_name(node.value)) and f"{owner}.{node.attr}"
        return imported.get(node.id, "") if isinstance(node, ast.Name) else ""

    for node in ast.walk(tree):
        if isinstance(node, ast.Name | ast.Attribute):
            if full_name(node).startswith(BANNED) and full_name(node) not in GENERATORS:
                yield f"line {node.lineno}: {full_name(node)}"
        elif isinstance(node, ast.Call) and isinstance(node.func, ast.Name | ast.Attribute):
            unseeded = full_name(node.func) in GENERATORS and not (node.args or node.keywords)
            if unseeded or ast.unparse(node.func) == "hash":  # the hash of a string differs between processes
                yield f"line {node.lineno}: {ast.unparse(node)}"


def test_generating_code_uses_no_global_randomness_and_no_clock():
    paths = [path for package in GENERATING_PACKAGES for path in (ROOT / package).rglob("*.py")]
    assert Path(ROOT, "simulator", "generator.py") in paths
    assert [f"{path}, {found}" for path in paths for found in impurities(path.read_text(encoding="utf-8"))] == []


@pytest.mark.parametrize(
    "source",
    [
        "import random; random.choice(items)",
        "from random import shuffle as mix; mix(items)",
        "import random; random.Random()",
        "import numpy as np; np.random.rand(3)",
        "import numpy as np; np.random.default_rng()",
        "from numpy import random; random.seed(0)",
        "from time import monotonic; monotonic()",
        "from datetime import datetime; datetime.now()",
        "import uuid; uuid.uuid4()",
        "hash(name) % 7",
    ],
)
def test_the_scan_finds_each_kind(source):
    assert list(impurities(source))
