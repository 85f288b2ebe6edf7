"""Claims about ancestry when some causes are hidden, beside andrey's FCI and GFCI.

python tests/benchmarks/hidden.py [CASE or FOLDER ...]

An arrowhead claims "not an ancestor" and a tail "an ancestor". Both are judged against the true DAG.
A FOLDER holds real tables, and a tiers.json with the order in time of their columns.
"""

import json
import sys
from collections import Counter
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from timing import LIMIT, seconds

import causal_nb as cnb

sys.path.insert(0, str(Path(__file__).parents[1]))
from hidden_causes import linear_table, pag_of_andrey


def linear(seen, hidden, rows, seed, labelled=0.0):
    dag = cnb.datasets.random_dag(seen + hidden, 4, seed, hidden)
    return linear_table(dag, rows, seed, labelled), dag


def categorical(seed):
    dag = cnb.datasets.random_dag(24, 3, seed, hidden=4)
    return cnb.datasets.simulate(dag, "categorical", seed=seed).sample(5000), dag


CASES = {  # how to make one, and how many
    "linear": (partial(linear, 20, 4, 1000), 20),
    "no-hidden": (partial(linear, 20, 0, 1000), 20),
    "long": (partial(linear, 20, 4, 10_000), 10),
    "wide": (partial(linear, 100, 20, 1000), 3),
    "categorical": (categorical, 10),
    "mixed": (partial(linear, 20, 4, 2000, labelled=0.3), 10),
}


def andrey(method, table):
    import andrey

    labelled = [name for name in table if table[name].dtype.kind != "f"]
    options = {"alpha": 0.01}
    if labelled:
        mixed = len(labelled) < table.shape[1]
        options |= {"indep_test": "degen_gauss", "categorical": labelled} if mixed else {"indep_test": "gsq"}
        if method == "gfci":
            options |= {"score_func": "local_score_degen_gauss" if mixed else "local_score_BIC_categorical"}
    coded = table.assign(**{name: table[name].cat.codes for name in labelled})
    return pag_of_andrey(getattr(andrey, method)(coded, **options), list(table))


METHODS = {
    "hidden=True": lambda table: cnb.discover(table, hidden=True, progress=False).graph,
    "fci": lambda table: cnb.fci(table, progress=False).graph,
    "andrey GFCI": partial(andrey, "gfci"),
    "andrey FCI": partial(andrey, "fci"),
}


def tally(graph, dag):
    found, both = cnb.compare(graph, dag), [(a, b) for a, link, b in graph.marked if link == "<->"]
    return {
        "true": len(found.right_marks),
        "false": len(found.wrong_marks),
        "↔": len(both),
        "↔ right": sum(a not in dag.ancestors(b) and b not in dag.ancestors(a) for a, b in both),
        "precision": found.precision,
        "recall": found.recall,
    }


def race(make, count):
    rows = []
    for table, dag in map(make, range(count)):
        for name, method in METHODS.items():
            graphs = []
            took = seconds(lambda: graphs.append(method(table)), limit=3 * LIMIT)
            rows.append({"method": name, "seconds": took, "finished": len(graphs[:1])})
            if graphs:
                rows[-1] |= tally(graphs[0], dag)
                if name == "hidden=True":
                    rows.append({"method": "its best guess", **tally(graphs[0].best_guess, dag)})
    groups = pd.DataFrame(rows).groupby("method", sort=False)
    totals = groups[["finished", "true", "false", "↔", "↔ right"]].sum().astype(int)
    totals.insert(3, "% false", 100 * totals["false"] / np.maximum(totals["true"] + totals["false"], 1))
    return totals.join(groups[["precision", "recall", "seconds"]].mean()).round(3)


def real_tables(folder):
    """Of the edges between two tiers, how many of each kind point forward in time."""
    counts = Counter()
    for name, about in json.loads((folder / "tiers.json").read_text()).items():
        tier_of = {column: place for place, tier in enumerate(about["tiers"]) for column in tier}
        run = partial(cnb.discover, folder / f"{name}.csv.gz", independent_rows=True, progress=False)
        graphs = {"hidden=True": (graph := run(hidden=True).graph), "its best guess": graph.best_guess}
        for method, graph in (graphs | {"fci": run("fci").graph}).items():
            for a, link, b in graph.marked:
                counts[method, link, "edges"] += 1
                if link in ("->", "o->") and {a, b} <= tier_of.keys() and tier_of[a] != tier_of[b]:
                    counts[method, link, "forward" if tier_of[a] < tier_of[b] else "backward"] += 1
    return pd.Series(counts).unstack(fill_value=0)


if __name__ == "__main__":
    for case in sys.argv[1:] or CASES:
        found = race(*CASES[case]) if case in CASES else real_tables(Path(case))
        print(case, found.to_string(), sep="\n", flush=True)
