"""What an exogenous column of experiments adds, on two real tables with a known graph.

python tests/benchmarks/experiments.py FOLDER

FOLDER holds chamber/experiments.csv.gz and chamber/targets.csv (Gamella, Peters and Bühlmann 2025), and
sachs/conditions.csv.gz (Sachs et al. 2005). Edges at the column of experiments are scored apart from the others.
"""

import sys
from pathlib import Path

import pandas as pd

import causal_nb as cnb


def shares(found, true):
    return f"{len(found & true)} of {len(found)} right, of {len(true)} true"


def report(title, frame, truth, label=None):
    result = cnb.discover(frame, knowledge=cnb.Knowledge(exogenous=[label] if label else []), progress=False)
    print(f"{title}, {len(frame)} rows")
    print("  edges:", shares({edge for edge in result.graph.edges if label not in edge}, set(truth.edges)))
    for name, graph in ("firm arrows", result.graph), ("best guess", result.best_guess):
        print(f"  {name}:", shares({arrow for arrow in graph.directed if label not in arrow}, truth.directed))
    return set(result.graph.children(label)) if label else set()


if __name__ == "__main__":
    folder, truth = Path(sys.argv[1]), cnb.datasets.light_tunnel_graph()
    frame, targets = (pd.read_csv(folder / "chamber" / name) for name in ("experiments.csv.gz", "targets.csv"))
    plain = cnb.datasets.light_tunnel()
    report("Light tunnel, no experiments", plain, truth)
    report("All experiments, unlabelled", frame.drop(columns="experiment"), truth)
    changed = report("All experiments", frame, truth, "experiment")
    print("  changed columns:", shares(changed, set(targets["changed_column"])))
    found, true = set(), set(zip(targets["experiment"], targets["changed_column"]))
    for name, rows in frame.groupby("experiment"):
        pair = pd.concat([plain[: len(rows)].assign(experiment="none"), rows], ignore_index=True)
        result = cnb.discover(pair, knowledge=cnb.Knowledge(exogenous=["experiment"]), progress=False)
        found |= {(name, column) for column in result.graph.children("experiment")}
    print("Each experiment beside as many plain rows\n  changed columns:", shares(found, true))

    frame, truth = pd.read_csv(folder / "sachs" / "conditions.csv.gz"), cnb.datasets.sachs_graph()
    report("Sachs, no experiments", cnb.datasets.sachs(), truth)
    report("All conditions, unlabelled", frame.drop(columns="condition"), truth)
    print("  changed columns:", sorted(report("All conditions", frame, truth, "condition")))
