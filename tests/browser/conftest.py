"""A real browser, and a JupyterLab server on 127.0.0.1, for the tests that need them."""

import os

import pytest
from driving import Lab, expect, find_chromium, open_page


@pytest.fixture(scope="session")
def browser():
    """Chromium from CAUSAL_NB_CHROMIUM, from PATH or from Playwright. Without one, the test skips or, in CI, fails.

    CAUSAL_NB_FIREFOX names an ordinary Firefox to use instead.
    """
    give_up = pytest.fail if os.environ.get("CAUSAL_NB_REQUIRE_BROWSER") == "1" else pytest.skip
    try:
        from playwright.sync_api import sync_playwright
    except ImportError:
        give_up("Playwright is not installed: install causal-nb[test].")
    with sync_playwright() as playwright:
        if path := os.environ.get("CAUSAL_NB_FIREFOX"):
            yield playwright.firefox.launch(channel="moz-firefox", executable_path=path)
            return
        if (path := find_chromium(playwright)) is None:
            give_up("No Chromium: put it on PATH, set CAUSAL_NB_CHROMIUM, or run `playwright install chromium`.")
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def page(browser):
    """A projector-sized page. `page.problems` collects its errors, and `page.requests` the addresses it asks for."""
    page = open_page(browser)
    yield page
    page.context.close()


@pytest.fixture
def show(page, tmp_path):
    """Open a result's report. Afterwards, the page must have had no error and asked for nothing but itself."""

    def show(result, *arguments, **options):
        path = tmp_path / f"report{len(list(tmp_path.iterdir()))}.html"
        page.goto(result.to_html(path, *arguments, **options).as_uri())
        expect(page.locator(".player")).to_be_visible()
        return page.locator(".player")

    yield show
    assert page.problems == []
    assert [url for url in page.requests if not url.startswith((tmp_path.as_uri(), "data:"))] == []


@pytest.fixture(scope="session")
def lab(browser, tmp_path_factory):
    """JupyterLab on the empty folder `lab.folder`."""
    with Lab(tmp_path_factory.mktemp("lab")) as server:
        yield server
