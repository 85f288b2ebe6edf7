"""Adjustment sets, against DAGitty's recorded answers and against every DAG that a graph allows."""

import json
import re
from itertools import combinations, product
from pathlib import Path

import networkx as nx
import numpy as np
import pytest

from causal_nb import DataError, Graph, adjustment_sets, datasets, equivalence_class
from causal_nb.graph import colliders
from causal_nb.graph.adjustment import with_arrows
from causal_nb.graph.io import dagitty

RECORDED = json.loads((Path(__file__).parents[1] / "fixtures" / "dagitty_sets.json").read_text())


@pytest.mark.parametrize("kind", RECORDED)
def test_the_sets_are_dagittys(kind):
    differ = 0
    for code, x, y, theirs in RECORDED[kind]:
        sets = adjustment_sets(graph := Graph(**vars(dagitty.read(code))), x, y)
        assert bool(sets) != bool(sets.why)
        if sorted("{" + "".join(sorted(members)) + "}" for members in sets) != theirs:
            # DAGitty takes x – a – b → y for possibly causal even where a known b → x rules that out.
            assert not theirs and set(map(frozenset, sets)) == minimal_in_every_dag(graph, x, y)
            differ += 1
    assert differ == 3 * (kind == "knowledge")


def orientations(graph):
    edges = sorted(graph.undirected)
    for flips in product((1, -1), repeat=len(edges)):
        dag = Graph(graph.nodes, [*graph.directed, *(edge[::flip] for edge, flip in zip(edges, flips))])
        if not dag.on_cycles():
            yield dag


def valid_sets(dag, x, y):
    """Shpitser's criterion, by networkx."""
    theirs = dag.to_networkx()
    causal = nx.descendants(theirs, x) & (nx.ancestors(theirs, y) | {y})
    free = set(dag.nodes) - {x, y} - causal.union(*(nx.descendants(theirs, node) for node in causal))
    theirs.remove_edges_from([(x, node) for node in causal])
    sets = (frozenset(members) for size in range(len(free) + 1) for members in combinations(free, size))
    return {members for members in sets if nx.is_d_separator(theirs, x, y, members)}


def minimal_in_every_dag(graph, x, y):
    members = [dag for dag in orientations(graph) if colliders(dag) == colliders(graph)]
    valid = set.intersection(*(valid_sets(dag, x, y) for dag in members))
    return {one for one in valid if not any(other < one for other in valid)}


def test_in_a_class_with_knowledge_the_sets_are_those_that_serve_all_its_dags():
    for seed in range(150):
        dag, rng = datasets.random_dag(6, 2.8, seed), np.random.default_rng(seed)
        graph = with_arrows(equivalence_class(dag), [a for a in sorted(dag.directed) if rng.random() < 0.3], ())
        x, y = rng.choice(dag.nodes, 2, replace=False).tolist()
        assert set(map(frozenset, adjustment_sets(graph, x, y))) == minimal_in_every_dag(graph, x, y)


def test_a_set_serves_whichever_way_the_leaning_edges_point():
    found = 0
    for seed in range(150):
        graph, rng = datasets.random_dag(6, 2.4, seed), np.random.default_rng(seed)
        x, y = rng.choice(sorted(graph.directed)).tolist()
        for a, b in sorted(graph.directed):
            if rng.random() < 0.35:
                graph.lean(a, b, "tail")
        sets = set(map(frozenset, adjustment_sets(graph, x, y)))
        assert all(sets <= valid_sets(dag, x, y) for dag in orientations(graph))
        assert sets or graph.undirected_neighbours(x)
        found += bool(sets)
    assert found > 50


@pytest.mark.parametrize(
    ("graph", "blame"),
    [
        (Graph(directed=["my"], undirected=["xm", "xy"]), "x – m may point either way, and it starts .* x – m → y"),
        (Graph(directed=["xy", "ux", "uy"], hidden="u"), "path x ← u → y cannot be blocked. u is hidden"),
        (Graph(marked=[("x", "o->", "y")]), "x o→ y may hide a common cause"),
        (Graph(directed=["xy"], is_pag=True), "x → y may hide a common cause"),
        (Graph(directed=["yx"]), "path x ← y cannot be blocked"),
    ],
)
def test_where_no_set_exists_the_edge_or_the_path_is_named(graph, blame):
    sets = adjustment_sets(graph, "x", "y")
    assert sets == [] and re.search(blame, str(sets))


def test_the_question_comes_from_dagittys_roles_or_is_refused():
    graph = Graph(directed=["xy", "zx", "zy", "uz"], hidden="u", exposures="x", outcomes="y")
    assert adjustment_sets(graph) == [{"z"}]
    for names, message in [("xx", "two different"), ("uy", "is hidden"), ("xq", "no node named 'q'")]:
        with pytest.raises(DataError, match=message):
            adjustment_sets(graph, *names)
    with pytest.raises(DataError, match="Name the cause"):
        adjustment_sets([("x", "y")])
