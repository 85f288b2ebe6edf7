"""The command behind `python start.py site`."""

import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import click
from sphinx.application import Sphinx

from causal_nb.views.payload import script, styles
from website import HERE, NOTEBOOKS, ROOT
from website.lite import build_lite

SITE = ROOT / "build" / "site"


@click.command()
@click.option(
    "--pyodide",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="A folder with Pyodide, to put in the site. Otherwise readers load it from its CDN.",
)
@click.option(
    "--only", default="*", metavar="PATTERN", help="Run only these notebooks, such as '04*'. The rest show pictures."
)
def main(pyodide: Path | None, only: str) -> None:
    """Build the website in build/site."""
    if pyodide and not (pyodide / "pyodide.js").exists():
        raise click.BadParameter(f"{pyodide} has no pyodide.js.", param_hint="--pyodide")
    shutil.rmtree(SITE, ignore_errors=True)
    with TemporaryDirectory() as work:
        build_lite(Path(work, "lite"), SITE / "lite", pyodide)
        stored = {"nb_execution_excludepatterns": [path.name for path in NOTEBOOKS if not path.match(only)]}
        pages = Sphinx(ROOT, HERE, SITE, Path(work, "doctrees"), "html", stored, status=None, warningiserror=True)
        pages.build()
    shutil.copyfile(SITE / "README.html", SITE / "index.html")
    (SITE / "_static" / "mount.js").write_text(script("mount.js"), encoding="utf-8")
    (SITE / "_static" / "player.css").write_text(styles(), encoding="utf-8")
    if pages.statuscode:
        sys.exit("The site has the faults listed above.")
    print(f'The site is built. To read it: python -m http.server --bind 127.0.0.1 --directory "{SITE}"')


if __name__ == "__main__":
    main(prog_name="python start.py site")
