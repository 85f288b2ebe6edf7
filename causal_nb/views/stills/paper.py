"""The sheet that every still is drawn on, and its colours."""

import warnings
from io import BytesIO
from typing import Any

from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.text import Text
from PIL import Image

from causal_nb.events import left_to_right

# Blue against orange, and never colour alone: each state also differs in weight, dash or wording.
INK, SOFT, FAINT, LINE, NODE = "#1c2433", "#5d6880", "#dde2ec", "#66728a", "#f3f5fa"
BLUE, ORANGE, PURPLE, GOLD = "#2160d3", "#cf5410", "#8a3fc4", "#f6c343"
PALE_BLUE, PALER_BLUE, PALE_PURPLE, RIM = "#b9d0f8", "#e2ebfc", "#e6d5f6", "#aab3c5"
PIXEL = 0.72  # points: a figure is laid out at 100 pixels an inch


class Still(Figure):
    """A matplotlib figure that shows once as a cell's value, and that `savefig` writes as PNG, SVG or PDF.

    Its size is given in pixels. pyplot does not know of it, so it is freed like any other object.
    """

    def __init__(self, width: float, height: float, caption: str):
        super().__init__(figsize=(width / 100, height / 100), dpi=100, facecolor="white")
        self.caption, self.pixels = caption, (width, height)
        FigureCanvasAgg(self)

    def panel(self, left: float, top: float, width: float, height: float) -> Axes:
        """Bare axes, placed in pixels from the top left."""
        across, down = self.pixels
        axes = self.add_axes((left / across, 1 - (top + height) / down, width / across, height / down))
        axes.set_axis_off()
        return axes

    def chart(self, left: float, top: float, width: float, height: float) -> Axes:
        """A panel with ticks along its left and its foot."""
        axes = self.panel(left, top, width, height)
        axes.set_axis_on()
        axes.spines[["top", "right"]].set_visible(False)
        axes.spines[:].set_color(RIM)
        axes.tick_params(labelsize=10.5 * PIXEL, color=RIM, labelcolor=SOFT)
        return axes

    def write(self, left: float, top: float, text: str, size: float = 12, **style: Any) -> Text:
        across, down = self.pixels
        return write(self, left / across, 1 - top / down, text, size, **{"ha": "left", "va": "top", **style})

    def png(self) -> bytes:
        """Sharp on a dense screen, yet small enough to keep in a notebook."""
        drawn, packed = BytesIO(), BytesIO()
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing from")
            self.savefig(drawn, format="tiff", dpi=min(150, 160_000 / max(self.pixels)), facecolor="white")
        Image.open(drawn).convert("RGB").quantize(200, Image.Quantize.MAXCOVERAGE).save(packed, "png")
        return packed.getvalue()

    def _repr_mimebundle_(self, **_: object) -> tuple[dict, dict]:
        shown = {"width": round(min(self.pixels[0], 1100)), "alt": self.caption}
        return {"image/png": self.png(), "text/plain": repr(self)}, {"image/png": shown}

    def __repr__(self) -> str:
        return f"<Picture: {self.caption}>"


def write(on: Axes | Figure, x: float, y: float, text: str, size: float = 12, **style: Any) -> Text:
    """Literal text, `size` pixels high: a `$` in a column's name starts no formula."""
    style = {"ha": "center", "va": "center", "color": INK, **style}
    return on.text(x, y, left_to_right(text), fontsize=size * PIXEL, parse_math=False, usetex=False, **style)
