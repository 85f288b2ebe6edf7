"""How many arrows are possible on real tables, whose columns have a known order in time.

python tests/benchmarks/real_tables.py FOLDER

The folder holds NAME.csv.gz, and a tiers.json that gives each name its "tiers". No method is told the tiers. An arrow
can be checked if it joins two tiers, and is possible if it points forward. Seconds are the best of a few runs. A peer
that takes 10 s on a table is stopped, and draws nothing there.
"""

import json
import sys
import tempfile
import warnings
from collections import Counter, defaultdict
from functools import partial
from pathlib import Path

import andrey
import pandas as pd
import peers
from hidden import andrey as andrey_pag
from timing import seconds

import causal_nb as cnb

LIMIT = 10
discover = partial(cnb.discover, progress=False, independent_rows=True)


def for_peers(frame):
    """Labels as categories and numbers as floats, without the incomplete rows that a peer cannot take."""
    frame = frame.dropna()
    frame = frame.loc[:, frame.nunique() > 1]
    return frame.astype({name: float if frame[name].dtype.kind in "iuf" else "category" for name in frame})


def coded(frame):
    return frame.apply(lambda column: column if column.dtype.kind == "f" else column.cat.codes).astype(float)


def pc(frame):
    labelled = [name for name in frame if frame[name].dtype.kind != "f"]
    return peers.andrey("pc", frame, **({"indep_test": "degen_gauss", "categorical": labelled} if labelled else {}))


PEERS = {
    "andrey pc": pc,
    "andrey fci": partial(andrey_pag, "fci"),
    "andrey lingam": lambda frame: peers.andrey("direct_lingam", coded(frame)),
}


def graphs(frame, cache):
    result, took = discover(frame), seconds(discover, frame)
    yield "firm", result.graph, took
    yield "best guess", result.best_guess, took
    find_series = partial(discover, frame, independent_rows=False)
    yield "no options", find_series().graph, seconds(find_series)
    yield "hidden=True", discover(frame, hidden=True).graph, seconds(discover, frame, hidden=True)
    complete, score = for_peers(frame), {"score_func": "local_score_degen_gauss"}
    labelled = {"categorical": list(complete.select_dtypes("category")) or None, "max_categories": 100}
    # In this process, since a new one would add its own start to so short a time.
    took = seconds(andrey.boss, coded(complete), **score, **labelled)
    yield "andrey boss", peers.andrey("boss", complete, **score), took
    for name, peer in PEERS.items():
        yield name, *(peers.cached(name, peer, complete, cache, LIMIT) or (cnb.Graph(), LIMIT))


def lost_to_tiers(frame, tiers, tier):
    """Columns that the true tiers cut off from all earlier ones, though they plainly depend on one of those."""
    graph = discover(frame, knowledge=cnb.Knowledge(tiers=tiers)).graph
    strength = coded(for_peers(frame)).corr("spearman").abs() * len(frame) ** 0.5
    for later in set(tier) & set(strength) & set(graph.nodes):
        earlier = [name for name in strength if tier.get(name, len(tiers)) < tier[later]]
        linked = graph.distances(later)  # by way of its own tier, too
        if earlier and strength.loc[earlier, later].max() > 6 and set(linked).isdisjoint(earlier):
            yield later


def main(folder, cache):
    peers.warm_up()
    discover(cnb.datasets.penguins())
    totals, lost = defaultdict(Counter), []
    for name, about in json.loads((folder / "tiers.json").read_text(encoding="utf-8")).items():
        frame = pd.read_csv(folder / f"{name}.csv.gz")
        tier = {column: place for place, some in enumerate(about["tiers"]) for column in some}
        for method, graph, took in graphs(frame, cache):
            steps = [tier[b] - tier[a] for a, b in graph.directed if a in tier and b in tier and tier[a] != tier[b]]
            totals[method].update(checkable=len(steps), possible=sum(step > 0 for step in steps), seconds=took)
            totals[method]["longest"] = max(totals[method]["longest"], took)
        print(name, end=" ", file=sys.stderr, flush=True)
        lost += [f"{name}: {column}" for column in lost_to_tiers(frame, about["tiers"], tier)]
    table = pd.DataFrame(totals).T
    print(table.assign(share=table["possible"] / table["checkable"]).round(2).to_string())
    print("Cut off from the earlier tiers when those are given:", lost or "none")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as cache:
        main(Path(sys.argv[1]), Path(cache))
