import ast
import subprocess
import sys
from pathlib import Path

import networkx as nx

import causal_nb

LAYERS = [
    {"__init__", "__main__", "cli"},
    {"explore", "exercises", "experiments"},
    {"analysis", "api", "launch", "options", "questions", "result", "storage"},
    {"views"},
    {"datasets", "metrics"},
    {"algorithms"},
    {"run"},
    {"trace", "events", "pseudocode", "knowledge", "knowledge_file"},
    {"stats"},
    {"table", "graph"},
    {"errors", "thresholds", "files", "threads", "clock"},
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


def module_of(path):
    return ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__")


def test_no_modules_import_each_other_in_a_circle():
    sources = {module_of(path): path.read_text(encoding="utf-8") for path in PACKAGE.rglob("*.py")}
    needs = {
        module: {name if name in sources else name.rpartition(".")[0] for name in imports(ast.parse(source))}
        for module, source in sources.items()
    }
    circles = [sorted(part) for part in nx.strongly_connected_components(nx.DiGraph(needs)) if len(part) > 1]
    assert not circles, str(circles)


def test_imports_run_one_way_and_algorithms_reach_data_only_through_the_run():
    for path in PACKAGE.rglob("*.py"):
        layer = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        for module in imports(ast.parse(path.read_text(encoding="utf-8"))):
            top, part, *_ = [*module.split("."), "__init__"]
            if top == "causal_nb":
                assert DEPTH.get(part, 0) >= DEPTH[layer], f"{path} imports {module}"
            if layer == "algorithms":
                assert top not in ("numpy", "scipy", "pandas") and part != "stats", f"{path} imports {module}"


def test_importing_the_package_loads_nothing_heavy():
    code = "import sys, causal_nb; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert not loaded & {"matplotlib", "ipywidgets", "anywidget", "IPython", "networkx", "scipy.stats", "joblib"}
