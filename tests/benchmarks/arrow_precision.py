"""How often the arrows that `discover` calls firm are right.

python tests/benchmarks/arrow_precision.py [FOLDER of the Tübingen pairs]
"""

import sys
from pathlib import Path

import pandas as pd
from cases import disguised
from continuous_cases import FAMILIES
from numeric_models import GAUSSIAN, OTHER, Model
from tuebingen import read_pairs

import causal_nb as cnb

AS_PAIRS = {"continuous": ["x", "y"], "independent_rows": True}
PAIRS = {
    "Gaussian": [Model(2, 1)],
    "Gaussian, transformed or rounded": [Model(2, 1, lens=lens) for lens in ("exp", "cube", "rounded", "floor")],
    "Gaussian, with outlying cells or rows": [Model(2, 1, lens="outliers"), Model(2, 1, shared_scale=True)],
    "non-Gaussian": [Model(2, 1, noises=OTHER)],
    "curved": [Model(2, 1, "curves"), Model(2, 1, "gp", (*GAUSSIAN, "uniform"))],
    "varying spread": [Model(2, 1, spread=0.8), Model(2, 1, spread=0.8, bow_tie=True)],
}


def firm_arrows(frame, truth, **options):
    """How many firm arrows are right, reversed, or on a false edge."""
    arrows = cnb.discover(frame, progress=False, **options).graph.directed
    right, wrong = len(arrows & truth.directed), sum(truth.has_arrow(b, a) for a, b in arrows)
    return {"cases": 1, "right": right, "reversed": wrong, "on a false edge": len(arrows) - right - wrong}


def show(rows):
    totals = pd.DataFrame(rows).groupby("data", sort=False).sum()
    print(pd.concat([totals, totals.sum().to_frame("all").T]).to_string(), end="\n\n")


if __name__ == "__main__":
    show(
        {"data": family.name, **firm_arrows(*disguised(*family.make(*family.rows, *family.seeds), 0))}
        for family in FAMILIES
    )
    show(
        {"data": name, **firm_arrows(*disguised(*models[seed % len(models)](rows, seed), seed))}
        for name, models in PAIRS.items()
        for rows in (100, 300, 1000, 3000)
        for seed in range(100, 200)
    )
    for folder in sys.argv[1:]:
        truths = {True: cnb.Graph(directed=[("x", "y")]), False: cnb.Graph(directed=[("y", "x")])}
        show(
            {"data": "Tübingen", **firm_arrows(pd.DataFrame({"x": x, "y": y}), truths[first], **AS_PAIRS)}
            for x, y, first, _ in read_pairs(Path(folder))
        )
