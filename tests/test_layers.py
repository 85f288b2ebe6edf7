import ast
import subprocess
import sys
from pathlib import Path

import causal_nb

LAYERS = [
    {"__init__", "__main__", "cli"},
    {"explore", "exercises", "experiments"},
    {"analysis", "api", "launch", "questions", "result", "storage"},
    {"views"},
    {"datasets", "metrics"},
    {"algorithms"},
    {"run"},
    {"trace", "events", "knowledge", "knowledge_file"},
    {"stats"},
    {"table", "graph"},
    {"errors", "files"},
]
DEPTH = {name: depth for depth, layer in enumerate(LAYERS) for name in layer}
PACKAGE = Path(causal_nb.__file__).parent


def imports(node):
    """The modules imported at run time, inside functions too."""
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        assert not node.level
        yield from (f"{node.module}.{alias.name}" for alias in node.names)
    elif not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"):
        for child in ast.iter_child_nodes(node):
            yield from imports(child)


def test_imports_run_one_way_and_algorithms_hold_no_numpy():
    for path in PACKAGE.rglob("*.py"):
        layer = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        for module in imports(ast.parse(path.read_text(encoding="utf-8"))):
            top, part, *_ = [*module.split("."), "__init__"]
            if top == "causal_nb":
                assert DEPTH.get(part, 0) >= DEPTH[layer], f"{path} imports {module}"
            assert not (layer == "algorithms" and top in ("numpy", "scipy", "pandas")), f"{path} imports {module}"


def test_importing_the_package_loads_nothing_heavy():
    code = "import sys, causal_nb; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert not loaded & {"matplotlib", "ipywidgets", "anywidget", "IPython", "networkx", "scipy.stats", "joblib"}
