"""A real Chromium, and a JupyterLab server on 127.0.0.1, for the tests that need them."""

import os

import pytest
from driving import Lab, find_chromium, open_page


@pytest.fixture(scope="session")
def browser():
    """Chromium from CAUSAL_NB_CHROMIUM, from PATH or from Playwright. Without one, the test skips or, in CI, fails."""
    give_up = pytest.fail if os.environ.get("CAUSAL_NB_REQUIRE_BROWSER") == "1" else pytest.skip
    try:
        from playwright.sync_api import sync_playwright
    except ImportError:
        give_up("Playwright is not installed: install causal-nb[test].")
    with sync_playwright() as playwright:
        if (path := find_chromium(playwright)) is None:
            give_up("No Chromium: put it on PATH, set CAUSAL_NB_CHROMIUM, or run `playwright install chromium`.")
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def page(browser):
    """A projector-sized page. `page.problems` collects its errors, and `page.requests` the addresses it asks for."""
    page = open_page(browser)
    yield page
    page.context.close()


@pytest.fixture(scope="session")
def lab(browser, tmp_path_factory):
    """JupyterLab on the empty folder `lab.folder`."""
    with Lab(tmp_path_factory.mktemp("lab")) as server:
        yield server
