"""Finding Chromium, and starting and driving JupyterLab."""

import json
import os
import secrets
import shutil
import subprocess
import sys
import time
from pathlib import Path

import nbformat

PATIENCE = 60_000  # milliseconds: generous, for a busy machine
PLAYER = "document.getElementById('player').causalNb.player"
QUIET = {
    "@jupyterlab/apputils-extension:notification": {"fetchNews": "false", "checkForUpdates": False},
    "@jupyterlab/notebook-extension:tracker": {"windowingMode": "none"},  # so that cells off the screen render too
}


def find_chromium(playwright):
    names = (os.environ.get("CAUSAL_NB_CHROMIUM"), "chromium", "chromium-browser", playwright.chromium.executable_path)
    return next(filter(None, map(shutil.which, filter(None, names))), None)


def expect(locator):
    """Playwright's, but patient, and imported late so that the tests can skip where it is missing."""
    from playwright import sync_api

    sync_api.expect.set_options(timeout=PATIENCE)
    return sync_api.expect(locator)


def go(page, step):
    page.evaluate(f"{PLAYER}.jump({step})")


def node(page, name):
    return page.locator(".canvas .node").filter(has=page.locator("title").get_by_text(name, exact=True))


def inside(part, whole):
    """Whether one element lies within another, on the screen."""
    small, large = part.bounding_box(), whole.bounding_box()
    sides = [(small[at] - large[at], large[size] - small[size]) for at, size in (("x", "width"), ("y", "height"))]
    return all(-1 <= offset <= room + 1 for offset, room in sides)


def open_page(browser, **options):
    page = browser.new_context(viewport={"width": 1280, "height": 720}, **options).new_page()
    page.set_default_timeout(PATIENCE)
    page.problems, page.requests = [], []
    page.on("pageerror", lambda error: page.problems.append(str(error)))
    page.on("console", lambda message: message.type == "error" and page.problems.append(message.text))
    page.on("request", lambda request: page.requests.append(request.url))
    return page


class Lab:
    """A JupyterLab server with settings of its own, which fetches no news, updates or extensions."""

    def __init__(self, home: Path):
        self.home, self.folder, self.token = home, home / "notebooks", secrets.token_hex(16)

    def __enter__(self):
        self.folder.mkdir()
        for plugin, settings in QUIET.items():
            path = self.home / "settings" / f"{plugin.replace(':', '/')}.jupyterlab-settings"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(json.dumps(settings))
        places = [
            "JUPYTER_CONFIG_DIR",
            "JUPYTER_DATA_DIR",
            "JUPYTER_RUNTIME_DIR",
            "JUPYTERLAB_WORKSPACES_DIR",
            "IPYTHONDIR",
        ]
        environment = os.environ | {name: str(self.home / name.lower()) for name in places}
        environment["JUPYTERLAB_SETTINGS_DIR"] = str(self.home / "settings")
        environment["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), environment["PATH"]])
        options = [
            "--no-browser",
            "--allow-root",
            "--ip=127.0.0.1",
            "--port=0",
            "--expose-app-in-browser",
            f"--ServerApp.root_dir={self.folder}",
            f"--IdentityProvider.token={self.token}",
            "--LabApp.news_url=",
            "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
            "--LabApp.extension_manager=readonly",
        ]
        with (self.home / "log.txt").open("w") as log:
            command = [sys.executable, "-m", "jupyterlab", *options]
            self.process = subprocess.Popen(command, env=environment, stdout=log, stderr=log)
        deadline = time.monotonic() + PATIENCE / 1000
        # The server writes its page for opening a browser just after the file that holds its port.
        while not (ready := list((self.home / "jupyter_runtime_dir").glob("jpserver-*-open.html"))):
            if self.process.poll() is not None or time.monotonic() > deadline:
                self.process.kill()
                raise RuntimeError(f"JupyterLab did not start:\n{(self.home / 'log.txt').read_text()}")
            time.sleep(0.1)
        facts = json.loads(ready[0].with_name(ready[0].name.replace("-open.html", ".json")).read_text())
        self.url = f"http://127.0.0.1:{facts['port']}"
        return self

    def __exit__(self, *_):
        self.process.terminate()
        try:
            self.process.wait(30)
        except subprocess.TimeoutExpired:
            self.process.kill()

    def write(self, name, *cells):
        """Make a notebook of code cells in the server's folder."""
        notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell) for cell in cells])
        notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3", "language": "python"}
        nbformat.write(notebook, self.folder / name)
        return name

    def open(self, page, name):
        """Open a notebook in a fresh workspace, and wait for its kernel."""
        page.goto(f"{self.url}/lab/workspaces/{secrets.token_hex(4)}/tree/{name}?token={self.token}")
        kernel = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel"
        page.wait_for_function(f"{kernel}?.status === 'idle' && {kernel}.connectionStatus === 'connected'")

    def command(self, page, name, **arguments):
        """Run one of JupyterLab's commands, such as "notebook:run-all-cells" or "docmanager:save", to its end."""
        page.evaluate("async ([name, args]) => { await jupyterapp.commands.execute(name, args) }", [name, arguments])

    def run(self, page, name):
        self.open(page, name)
        self.command(page, "notebook:run-all-cells")
