import ast
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
SOURCES = sorted(
    path.relative_to(ROOT).as_posix()
    for path in [*ROOT.glob("dermapp/**/*.py"), *ROOT.glob("pages/*.py"), ROOT / "app.py"]
)
FRONT = ("app.py", "pages/", "dermapp/ui/")
ENTRIES = ("dermapp/cli.py", "dermapp/commands/")
STAGES = tuple(
    f"dermapp/{name}"
    for name in (
        "images",
        "inputs",
        "screening",
        "preprocess",
        "segment",
        "features",
        "classical",
        "predict",
        "explain",
    )
)
MAY_IMPORT = {
    "streamlit": FRONT,
    "dermapp.ui": FRONT + ENTRIES,
    "dermapp.research": ("dermapp/research/", *ENTRIES),
    "tensorflow": ("dermapp/research/",),
    "keras": ("dermapp/research/",),
    "keras_hub": ("dermapp/research/",),
    "pickle": (),
    "joblib": (),
}


def imports(source):
    for node in ast.walk(ast.parse((ROOT / source).read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def importers(module):
    return [source for source in SOURCES if any(f"{name}.".startswith(f"{module}.") for name in imports(source))]


@pytest.mark.parametrize("module", MAY_IMPORT)
def test_imports_run_one_way(module):
    assert [source for source in importers(module) if not source.startswith(MAY_IMPORT[module])] == []


def test_no_stage_imports_the_pipeline():
    assert [source for source in importers("dermapp.analysis") if source.startswith(STAGES)] == []


def test_an_analysis_loads_no_heavy_library(melanoma):
    script = "import sys, dermapp; assert dermapp.analyze(sys.argv[1]).status == 'ok'; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script, melanoma], text=True, cwd=ROOT).split()
    assert not {"tensorflow", "keras", "streamlit", "pandas", "sklearn", "scipy"} & set(loaded)
