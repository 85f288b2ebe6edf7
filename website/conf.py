"""Sphinx's settings. The sources are read where they lie, so a link that works in the repository works on the site."""

import os
import re

from sphinx.application import Sphinx

import causal_nb
from website import HERE, NOTEBOOKS, ROOT

project, release = "causal_nb", causal_nb.__version__
extensions = ["myst_nb", "sphinx.ext.autodoc", "sphinx.ext.viewcode"]
root_doc = "README"
REFERENCE = ["website/reference.rst", "causal_nb/datasets/data/CREDITS.md", "CHANGELOG.md"]
include_patterns = ["README.md", "docs/*.md", "notebooks/*.ipynb", *REFERENCE]

myst_enable_extensions = ["dollarmath"]
myst_dmath_allow_space = myst_dmath_allow_digits = False  # two prices in a sentence are no formula
myst_dmath_double_inline = True
myst_heading_anchors = 4
smartquotes = False  # they would turn an option's -- into a dash

os.environ["PYTHONSTARTUP"] = str(HERE / "players.py")  # which each lesson's kernel runs first
nb_execution_mode, nb_execution_timeout = "force", 600
nb_execution_in_temp = nb_execution_raise_on_error = nb_execution_show_tb = True
nb_ipywidgets_js: dict = {}  # players.py leaves no widget that needs them

default_role = "literal"  # docstrings put code in single backticks
autodoc_default_options = {"members": True, "undoc-members": True}
autodoc_member_order, autodoc_typehints, autodoc_preserve_defaults = "bysource", "none", True
toc_object_entries_show_parents = "hide"

html_theme, html_title = "furo", project
html_show_copyright = html_copy_source = False
templates_path, html_static_path, html_css_files = ["templates"], ["static"], ["site.css"]
html_js_files = [("players.js", {"type": "module"})]
WORKBENCH = """# Python is starting in your browser. The workbench will appear below in a minute or two.
import causal_nb as cnb
cnb.explore.upload()"""
html_context = {"first_lesson": NOTEBOOKS[0].stem, "workbench": {"kernel": "python", "code": WORKBENCH}}


def add_contents(app: Sphinx, page: str, source: list[str]) -> None:
    """The sidebar. The manual's pages come in the order in which the README last links them, and then any others."""
    if page == root_doc:
        linked = re.findall(r"\]\((docs/[\w-]+)\.md", source[0])
        manual = [*reversed(dict.fromkeys(reversed(linked)))]
        manual += sorted({f"docs/{path.stem}" for path in ROOT.glob("docs/*.md")} - {*manual})
        parts = {"Course": ["notebooks/*"], "Manual": manual, "Reference": REFERENCE}
        for caption, pages in parts.items():
            source[0] += "\n".join(["\n```{toctree}", f":caption: {caption}", ":glob:", ":hidden:", *pages, "```\n"])


def setup(app: Sphinx) -> None:
    app.connect("source-read", add_contents)
