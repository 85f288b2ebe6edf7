"""The figures of docs/effects.md: python tests/benchmarks/effects.py coverage [GRAPHS] | real FOLDER

`coverage` puts DoWhy beside us if it is installed. `real` needs a folder with real/nhefs.csv.gz, real/nsw.csv.gz,
real/tiers.json, studies/nsw_cps_controls.csv.gz and chamber/effects.csv (cause, effect, experimental_slope, se).
"""

import json
import logging
import sys
import warnings
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import stdtrit

import causal_nb as cnb

NODES, DEGREE, ROWS, PAIRS, TRUTH_ROWS = 10, 3, 1000, 6, 50_000


def regression(table, x, y, others, levels, chance_of):
    """Least squares with straight lines or indicators, and its textbook interval."""
    target = (table[y] if chance_of is None else table[y] == chance_of).to_numpy(float)
    if chance_of is None:
        cause = (table[[x]] / (levels[1] - levels[0] if levels else 1)).to_numpy()
    else:
        rest = [level for level in table[x].cat.categories if level not in levels]
        cause = np.column_stack([table[x] == level for level in (levels[1], *rest)])
    held = pd.get_dummies(table[others], drop_first=True) if others else np.empty((len(table), 0))
    inputs = np.column_stack([cause, np.ones(len(table)), held]).astype(float)
    inverse, freedom = np.linalg.pinv(inputs.T @ inputs), len(table) - inputs.shape[1]
    weights = inverse @ inputs.T @ target
    reach = stdtrit(freedom, 0.975) * np.sqrt(((target - inputs @ weights) ** 2).sum() / freedom * inverse[0, 0])
    return weights[0] - reach, weights[0] + reach


def dowhy(table, result, x, y):
    from dowhy import CausalModel

    model = CausalModel(table, x, y, graph=result.to_dag().to_networkx(), effect_modifiers=[])
    estimand = model.identify_effect(proceed_when_unidentifiable=True)
    if estimand.no_directed_path or not estimand.estimands.get("backdoor"):
        return 0, 0
    found = model.estimate_effect(estimand, method_name="backdoor.linear_regression", effect_modifiers=[])
    return tuple(np.ravel(found.get_confidence_intervals()))


def questions(model, seed):
    """Half of the pairs are a cause and one of its effects, and half are any two columns."""
    network, rng = (
        cnb.datasets.simulate(cnb.datasets.random_dag(NODES, DEGREE, seed), model, seed=seed),
        np.random.default_rng(seed),
    )
    table, dag = network.sample(ROWS, seed), network.graph
    free, ordered = (
        cnb.discover(table),
        cnb.discover(table, knowledge=cnb.Knowledge(tiers=[[n] for n in network.order])),
    )
    anything = [(x, y) for x in dag.nodes for y in dag.nodes if x != y]
    for turn in range(PAIRS):
        x, y = rng.choice([(x, y) for x, y in anything if turn % 2 or x in dag.ancestors(y)]).tolist()
        levels, chance_of = table[x].quantile([0.25, 0.75]).tolist() if model == "additive" else None, None
        if model == "categorical":
            levels, chance_of = table[x].value_counts().index[:2].tolist(), table[y].mode()[0]
            if min(table[x].value_counts().iloc[1], table[y].value_counts().iloc[1]) < 5:
                continue
        worlds = [network.sample(TRUTH_ROWS, 1, do={x: value})[y] for value in levels or (0, 1)]
        before, after = ((world if chance_of is None else world == chance_of).mean() for world in worlds)
        ours = [result.effect(x, y, levels=levels, chance_of=chance_of) for result in (free, ordered)]
        parents = dag.parents(x)
        intervals = {
            "no knowledge": ours[0].interval,
            "true order": ours[1].interval,
            "true parents": (0, 0) if y in parents else regression(table, x, y, parents, levels, chance_of),
            "all columns": regression(table, x, y, [n for n in dag.nodes if n not in (x, y)], levels, chance_of),
        }
        if model == "additive" and y not in parents:  # straight lines would not be valid, so they set no standard
            star = [(parent, x) for parent in parents] + [(x, y)]
            intervals["true parents"] = cnb.effect(table, star, x, y, levels=levels).interval
        if model in ("linear", "non-gaussian") and find_spec("dowhy"):
            intervals["DoWhy"] = dowhy(table, free, x, y)
        usual = np.ptp(intervals["true parents"])
        for way, (low, high) in intervals.items():
            width = (high - low) / usual if network.order.index(x) < network.order.index(y) else np.nan
            settled = ours[0].estimate is not None if way == "no knowledge" else np.nan
            yield model, way, low - 1e-9 <= after - before <= high + 1e-9, width, settled


def coverage(graphs=40, *models):
    logging.disable()
    warnings.simplefilter("ignore")
    models = models or cnb.datasets.simulators.MODELS
    rows = [row for model in models for seed in range(int(graphs)) for row in questions(model, seed)]
    found = pd.DataFrame(rows, columns=["model", "way", "covers", "width", "settled"]).astype({"settled": float})
    by_way = found.groupby(["model", "way"], sort=False)
    print(by_way.agg({"covers": ["size", "mean"], "width": ["median", "mean"], "settled": "mean"}).round(3))


def real(folder):
    folder = Path(folder)
    tiers = json.loads((folder / "real/tiers.json").read_text())
    for name, file, x, y in [
        ("nhefs", "real/nhefs", "qsmk", "wt82_71"),
        ("nsw", "real/nsw", "treat", "re78"),
        ("nsw", "studies/nsw_cps_controls", "treat", "re78"),
    ]:
        for knowledge in cnb.Knowledge(tiers=tiers[name]["tiers"]), None:
            found = cnb.discover(folder / f"{file}.csv.gz", knowledge=knowledge).effect(x, y)
            print(file, "with tiers:" if knowledge else "alone:", str(found).splitlines()[0], *found.notes)
    table, slopes = cnb.datasets.light_tunnel(), pd.read_csv(folder / "chamber/effects.csv")
    settings = [name for name in table if not cnb.datasets.light_tunnel_graph().parents(name)]
    for knowledge in cnb.Knowledge(exogenous=settings), None:
        result = cnb.discover(table, knowledge=knowledge)
        found = [result.effect(x, y) for x, y in zip(slopes.cause, slopes.effect)]
        estimates, (low, high) = (
            np.array([each.estimate for each in found], float),
            np.array([e.interval for e in found]).T,
        )
        error, slope = np.abs(estimates / slopes.experimental_slope - 1), slopes.experimental_slope
        inside, meets = (
            (low <= slope) & (slope <= high),
            (low <= slope + 1.96 * slopes.se) & (slope - 1.96 * slopes.se <= high),
        )
        print(
            f"light tunnel, {'exogenous' if knowledge else 'alone'}: {error.count()} of {len(slopes)} settled, "
            f"median error {error.median():.1%}, worst {error.max():.1%}, {inside.sum()} inside, {meets.sum()} meet"
        )


if __name__ == "__main__":
    {"coverage": coverage, "real": real}[sys.argv[1]](*sys.argv[2:])
