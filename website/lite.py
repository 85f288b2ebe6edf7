"""JupyterLite with causal_nb already loaded, so that a notebook runs there as it is, with no cell that installs."""

import json
import shutil
import subprocess
import sys
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement

from website import NOTEBOOKS, ROOT

PYODIDE = "https://cdn.jsdelivr.net/pyodide/v0.27.7/full/pyodide.js"
FROM_PYODIDE = {"ipython", "matplotlib", "numpy", "pandas", "pillow", "pyparsing", "scipy", "traitlets"}
FRONT_END = {"jupyterlab_widgets", "widgetsnbextension"}  # JavaScript, which JupyterLite collects by itself
BROWSER = {"sys_platform": "emscripten", "python_version": "3.12", "extra": ""}
WHEELS = "../../../../pypi"  # as seen from the kernel's script, so that the site can be served under any path


def build_lite(work: Path, output: Path, pyodide: Path | None) -> None:
    wheels = work / "pypi"
    pinned = [f"{name}=={metadata.version(name)}" for name in sorted(pure_dependencies("causal-nb"))]
    pure = ["--only-binary=:all:", "--platform=any", f"--python-version={BROWSER['python_version']}"]
    _run("pip", "download", "-q", "--no-deps", *pure, "--dest", wheels, *pinned)
    _run("pip", "wheel", "-q", "--no-deps", "--wheel-dir", wheels, ROOT)
    if pyodide:
        shutil.copytree(pyodide, work / "static" / "pyodide")  # JupyterLite prefers one that it finds here

    packages = [*sorted(FROM_PYODIDE), *(f"{WHEELS}/{wheel.name}" for wheel in sorted(wheels.iterdir()))]
    kernel = {"pyodideUrl": PYODIDE, "loadPyodideOptions": {"packages": packages}}
    settings = {
        "appName": "causal_nb",
        "exposeAppInBrowser": True,
        "litePluginSettings": {"@jupyterlite/pyodide-kernel-extension:kernel": kernel},
    }
    (work / "jupyter-lite.json").write_text(json.dumps({"jupyter-config-data": settings}))
    contents = [f"--contents={path}" for path in NOTEBOOKS]
    _run(
        "jupyterlite_core",
        "build",
        "--no-sourcemaps",
        "--no-libarchive",
        f"--output-dir={output}",
        *contents,
        folder=work,
    )


def pure_dependencies(package: str) -> set[str]:
    """All that `package` needs in a browser, but for what Pyodide and JupyterLite bring."""
    needs = map(Requirement, metadata.requires(package) or ())
    names = {need.name for need in needs if not need.marker or need.marker.evaluate(BROWSER)} - FROM_PYODIDE - FRONT_END
    return names.union(*map(pure_dependencies, names))


def _run(*arguments: str | Path, folder: Path = ROOT) -> None:
    if subprocess.call([sys.executable, "-m", *arguments], cwd=folder, stdout=subprocess.DEVNULL):
        sys.exit(f"{arguments[0]} failed; its message is above.")
