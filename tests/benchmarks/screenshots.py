"""Take the pictures of a report's answer and the player's three views in docs/images.

python tests/benchmarks/screenshots.py
"""

import sys
import tempfile
from io import BytesIO
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

import causal_nb as cnb

sys.path.insert(0, str(Path(__file__).parents[1] / "browser"))
from driving import find_chromium, go, node, open_page

IMAGES = Path(__file__).parents[2] / "docs" / "images"
FARM = [
    ("rain", "soil"),
    ("rain", "river"),
    ("sun", "soil"),
    ("sun", "crop"),
    ("soil", "crop"),
    ("crop", "price"),
    ("river", "fish"),
]


def scenes():
    """Each picture's name, its run, and its step or the column to pick."""
    yield "answer", cnb.discover(cnb.datasets.penguins()), "body_mass_g"
    result = cnb.pc(cnb.datasets.network("sachs").sample(5000))
    yield "test", result, [t.step for t in result.trace.find("test", key="independent") if len(t.nodes) == 1][0]
    result = cnb.cln_mb(cnb.datasets.network("alarm").sample(5000))
    yield "neighbourhood", result, result.trace.steps("neighbourhood", key="radius", about=["HR"])[-1]
    farm = cnb.datasets.simulate(FARM, "additive", noise="uniform")
    result = cnb.af(farm.sample(800), farm.graph.skeleton(), "likelihood")
    yield "peeling", result, result.trace.steps("score", key="direction", about=["crop", "price"])[-1]


if __name__ == "__main__":
    IMAGES.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        page = open_page(playwright.chromium.launch(executable_path=find_chromium(playwright)), device_scale_factor=1.5)
        page.set_viewport_size({"width": 1200, "height": 720})
        for name, result, step in scenes():
            page.goto(result.to_html(Path(folder, f"{name}.html"), include_rows=True).as_uri())
            page.locator(".player").wait_for()
            node(page, step).click() if isinstance(step, str) else go(page, step)
            picture = Image.open(BytesIO(page.locator(".player").screenshot())).convert("RGB")
            picture.save(IMAGES / f"{name}.png", optimize=True)
