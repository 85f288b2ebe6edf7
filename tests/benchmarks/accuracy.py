"""The default method's errors beside those of the best peer on each case, as a Markdown table."""

import argparse
import re
import time
from itertools import product
from pathlib import Path

import categorical_cases
import continuous_cases
import continuous_peers
import numpy as np
import pandas as pd
import peers
from cases import disguised

import causal_nb as cnb

MEASURES = {"skeleton_errors": "Skeleton errors", "shd": "SHD", "shd_class": "Class SHD"}


def measure(family, rows, seed, runners, options):
    frame, truth = disguised(*family.make(rows, seed), seed)
    found = {name: peers.cached(name, runners[name], frame, options.cache, options.limit) for name in family.peers}
    theirs = [cnb.compare(graph, truth) for graph, _ in filter(None, found.values())]
    start = time.perf_counter()
    result = cnb.discover(frame, progress=False)
    seconds, ours = time.perf_counter() - start, cnb.compare(result.best_guess, truth)
    case = {"family": family.name + " *" * family.held_out, "measure": family.measure, "rows": rows}
    for name, what in ("errors", family.measure), ("class", "shd_class"):
        case |= {name: getattr(ours, what), f"peer {name}": min(getattr(each, what) for each in theirs)}
    boss = found.get("andrey boss")
    return case | {"seconds": seconds, "speed": boss[1] / seconds if boss else np.nan}


def summary(cases):
    """Ratios are geometric means over cases, with one added to both counts, as either may be zero."""
    found = {}
    for name in "errors", "class":
        ours, theirs = cases[name], cases[f"peer {name}"]
        found[name] = f"{ours.mean():.1f} / {theirs.mean():.1f}"
        found[f"{name} ratio"] = f"{np.exp(np.log((ours + 1) / (theirs + 1)).mean()):.2f}"
    return found | {"speed": f"{np.exp(np.log(cases['speed']).mean()):.1f}".replace("nan", "")}


def report(cases):
    for what, part in cases.groupby("measure", sort=False):
        print(f"\n| Family | Cases | {MEASURES[what]}: ours / peer | Ratio | Class SHD | Ratio | Speed over BOSS |")
        print("|---" * 7 + "|")
        held_out = part[part["family"].str.endswith("*")]
        for name, group in [*part.groupby("family", sort=False), ("**Held out**", held_out), ("**All**", part)]:
            if len(group):
                print("|", " | ".join([name, str(len(group)), *summary(group).values()]), "|")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--reference", type=Path, help="a folder with tiled/ and lucas/")
    parser.add_argument("--networks", type=Path, help="a folder of the bnlearn repository's BIF files, gzipped")
    parser.add_argument("--cache", type=Path, default=Path.home() / ".cache" / "causal-nb-peers")
    parser.add_argument("--kind", choices=["categorical", "continuous"])
    parser.add_argument("--only", default="", help="a pattern for the families' names")
    parser.add_argument("--held-out", action="store_true", help="include the families kept for the final figure")
    parser.add_argument("--limit", type=float, default=300, help="seconds that a peer may take on a case")
    options = parser.parse_args()
    options.cache.mkdir(parents=True, exist_ok=True)
    peers.warm_up()
    families, runners = [], peers.PEERS | continuous_peers.PEERS
    if options.kind != "continuous":
        families += categorical_cases.families(options.reference, options.networks)
    if options.kind != "categorical":
        families += continuous_cases.FAMILIES
    cases = [
        measure(family, rows, seed, runners, options)
        for family in families
        if re.search(options.only, family.name) and (options.held_out or not family.held_out)
        for rows, seed in product(family.rows, family.seeds)
    ]
    report(pd.DataFrame(cases))


if __name__ == "__main__":
    main()
