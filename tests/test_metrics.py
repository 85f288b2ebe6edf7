"""Comparing graphs that allow for hidden causes."""

import causal_nb as cnb
from causal_nb.graph.zhang import partial_ancestral_graph

TRUTH = cnb.Graph(directed=["ab", "ub", "uc", "dc", "ce"], hidden="u")


def test_the_true_pag_makes_no_error():
    for seed in range(30):
        dag = cnb.datasets.random_dag(9, 3, seed, hidden=2)
        pag = partial_ancestral_graph(dag)
        for truth in dag, cnb.Graph(dag.nodes, dag.directed) if pag.edges else dag:
            found = cnb.compare(pag, truth)
            assert (found.shd_class, found.skeleton_errors, found.wrong_marks, found.reversed) == (0, 0, [], [])
        assert cnb.compare(dag, dag).shd == cnb.compare(pag, pag).shd == 0


def test_each_mark_is_a_claim_about_ancestry():
    pag = cnb.Graph(marked=[("a", "o->", "b"), ("b", "->", "c"), ("d", "o-o", "c"), ("e", "o->", "c")])
    found = cnb.compare(pag, TRUTH)
    assert found.wrong_marks == [("c", "b", "tail"), ("e", "c", "arrow")] and len(found.right_marks) == 2
    assert (found.reversed, found.unoriented, found.shd_class) == ([("e", "c")], [("d", "c")], 3)
    assert "2 of 4 claims about ancestry are false" in str(found)


def test_an_edge_that_a_hidden_cause_explains_is_not_extra():
    assert cnb.compare(cnb.pc(cnb.Oracle(TRUTH)), TRUTH).skeleton_errors == 0
