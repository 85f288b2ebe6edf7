"""Other tools' graphs, each found once in a process of its own and kept on disk."""

import json
import multiprocessing
import os
import subprocess
import time
import warnings
from functools import partial
from hashlib import sha256

import pandas as pd

from causal_nb import Graph, datasets

TABU = """library(bnlearn)
data <- read.csv(file("stdin"), colClasses = "factor")
write.table(arcs(cpdag(tabu(data, score = "{score}"))), quote = FALSE, row.names = FALSE, col.names = FALSE)"""


def from_arcs(nodes, arcs):
    """An arc that is given both ways is an undirected edge."""
    both = {(a, b) for a, b in arcs if (b, a) in arcs}
    return Graph(nodes, arcs - both, both)


def andrey(method, frame, **options):
    import andrey

    labelled = [name for name in frame if frame[name].dtype.kind != "f"]
    if labelled and method == "boss":
        options |= {"categorical": labelled, "max_categories": 100}
    coded = frame.assign(**{name: frame[name].cat.codes for name in labelled})
    arcs = set()
    for a, b, ends in getattr(andrey, method)(coded, **options).structure.to_networkx().edges(data="endpoints"):
        arcs |= {(1, 2): {(a, b)}, (2, 1): {(b, a)}}.get(tuple(ends), {(a, b), (b, a)})
    return from_arcs(frame, arcs)


def tabu(score, frame):
    command = [os.environ.get("RSCRIPT", "Rscript"), "-e", TABU.format(score=score)]
    done = subprocess.run(command, input=frame.to_csv(index=False), capture_output=True, text=True, check=True)
    return from_arcs(frame, {tuple(line.split()) for line in done.stdout.splitlines()})


PEERS = {
    "andrey pc": partial(andrey, "pc", indep_test="gsq"),
    "andrey boss": partial(andrey, "boss"),
    "tabu bic": partial(tabu, "bic"),
    "tabu bde": partial(tabu, "bde"),
}


def warm_up():
    """Load what andrey loads on its first call, so that no case's time includes it."""
    for name in "andrey pc", "andrey boss":
        with warnings.catch_warnings(action="ignore"):
            PEERS[name](datasets.network("asia").sample(1000))


def _write(peer, frame, path):
    warnings.simplefilter("ignore")
    start = time.perf_counter()
    graph = peer(frame)
    seconds = time.perf_counter() - start
    path.write_text(json.dumps([sorted(graph.directed), sorted(graph.undirected), seconds]))


def cached(name, peer, frame, folder, limit):
    """The peer's graph and its seconds, or None if it ran past `limit` seconds."""
    digest = sha256(pd.util.hash_pandas_object(frame).to_numpy().tobytes()).hexdigest()[:16]
    path = folder / f"{name} {digest}.json"
    if not path.exists():
        process = multiprocessing.get_context("fork").Process(target=_write, args=(peer, frame, path))
        process.start()
        process.join(limit)
        if process.is_alive():
            process.kill()
            path.write_text("null")
        elif process.exitcode:
            raise RuntimeError(f"{name} failed")
    found = json.loads(path.read_text())
    return found and (Graph(frame, *found[:2]), found[2])
