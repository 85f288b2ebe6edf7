"""Graphs go out to other tools, and come back, whole."""

import csv
import io
from itertools import combinations

import networkx as nx
import numpy as np
import pytest

from causal_nb import DataError, Graph, equivalence_class

NAMES = ["3", "p44/42", "größe", "x<y & z", "</script>", "$a_b^$", "=1+1", 'say "hi"', "a\\b", "a,b;c", "'q", "[x]"]
AWKWARD = Graph([*NAMES, "alone"], directed=zip(NAMES[:7], NAMES[1:]), undirected=zip(NAMES[7:], NAMES[8:]))
SMALL = Graph(["alone"], directed=[("b", "a")], undirected=[("b", "c")])


def random_dag(seed):
    rng = np.random.default_rng(seed)
    nodes = rng.permutation(list("abcdefgh")).tolist()
    return Graph(nodes, directed=[arrow for arrow in combinations(nodes, 2) if rng.random() < 0.3])


@pytest.mark.parametrize("suffix", ["csv", "txt", "dot", "gv", "gml", "dagitty", "CSV"])
@pytest.mark.parametrize("graph", [AWKWARD, Graph(["a"]), SMALL.to_dag()])
def test_every_format_keeps_names_marks_and_unconnected_nodes(tmp_path, suffix, graph):
    graph.write(tmp_path / f"graph.{suffix}")
    assert Graph.read(tmp_path / f"graph.{suffix}") == graph


def test_networkx_both_ways():
    assert Graph.from_networkx(AWKWARD.to_networkx()) == AWKWARD
    assert Graph.from_networkx(nx.path_graph(3)).undirected == {("0", "1"), ("1", "2")}
    assert str(Graph.from_networkx(nx.DiGraph([("b", "a"), ("b", "c"), ("c", "b")]))) == "b -- c\nb -> a"
    with pytest.raises(DataError, match="'a' to itself"):
        Graph.from_networkx(nx.DiGraph([("a", "a")]))
    with pytest.raises(DataError, match="same name"):
        Graph.from_networkx(nx.DiGraph([(1, "1")]))


def test_networkx_reads_the_gml():
    parsed = nx.parse_gml(AWKWARD.to_gml())
    assert sorted(parsed) == AWKWARD.nodes
    assert {(a, b) for a, b, arrow in parsed.edges(data="directed") if arrow} == AWKWARD.directed


def test_in_the_adjacency_the_row_causes_the_column():
    matrix = SMALL.to_adjacency()
    assert list(matrix.index) == list(matrix.columns) == ["a", "alone", "b", "c"]
    assert matrix.to_numpy().tolist() == [[0, 0, 0, 0], [0, 0, 0, 0], [1, 0, 0, 1], [0, 0, 1, 0]]


def test_names_stay_text_in_a_spreadsheet():
    names = ["=1+1", "+a", "-b", "@c", "007", "TRUE", "\tx"]
    rows = list(csv.reader(io.StringIO(Graph([*names, "p44/42"]).to_csv())))
    assert {row[0] for row in rows[1:]} == {"p44/42", *(f"'{name}" for name in names)}


def test_the_text_that_graphviz_and_dagitty_get():
    assert " ".join(SMALL.to_dot().split()) == 'digraph { "a"; "alone"; "b"; "c"; "b" -> "a"; "b" -> "c" [dir=none]; }'
    assert " ".join(SMALL.to_dagitty().split()) == 'pdag { "a" "alone" "b" "c" "b" -> "a" "b" -- "c" }'
    assert SMALL.to_dag().to_dagitty().startswith("dag {")
    assert '[label="&amp;lt;"]' in Graph(["&lt;"]).to_dot()
    with pytest.raises(DataError, match="DAGitty cannot read the name 'node'"):
        Graph(["node"]).to_dagitty()


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("g.dagitty", 'dag {\nbb="0,0,1,1"\na [exposure,pos="-0.1,2"]\nd\n{a b} -> c [pos="1,2"]; e <- c\n}'),
        ("g.dot", "strict digraph G { // mine\n rankdir=LR; node [shape=box]; a->c->e; b -> c; d }"),
        ("g.csv", "Cause,Effect,Score\na,c,1\nb, c,1\n\nc,e,1\nd\n"),
        ("g.txt", "a -> c\r\nb  ->  c\n\nc -> e\nd"),
    ],
)
def test_files_written_by_hand_or_by_other_tools(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    assert Graph.read(tmp_path / name) == Graph("d", directed=[("a", "c"), ("b", "c"), ("c", "e")])


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("g.dagitty", "dag { a <-> b }", "'<->' cannot be read"),
        ("g.dagitty", "dag { a -> { b }", "is missing"),
        ("g.dagitty", "dag { a -> }", "cannot be read"),
        ("g.dot", "a -> b", "between"),
        ("g.csv", "a,b\nb,c\n", "header"),
        ("g.csv", "from,to,kind\na,b,maybe\n", "Line 2"),
        ("g.txt", "a -> b\nb->c", "Line 2"),
        ("g.gml", "graph [", "not valid"),
        ("g.png", "", "end with"),
    ],
)
def test_a_bad_graph_file_is_refused(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(DataError, match=message):
        Graph.read(tmp_path / name)


def test_a_results_edge_table_reads_as_a_graph(tmp_path):
    (tmp_path / "g.csv").write_text("source,target,directed,strength\nb,a,True,0.5\nb,c,False,0.1")
    assert str(Graph.read(tmp_path / "g.csv")) == str(SMALL)


def test_a_bad_path_is_refused(tmp_path):
    with pytest.raises(DataError, match=r"\.dagitty"):
        SMALL.write(tmp_path / "graph.xyz")
    for use in (SMALL.write, Graph.read):
        with pytest.raises(DataError, match=r"g\.dot"):
            use(tmp_path / "nowhere" / "g.dot")


def test_to_dag_stays_in_the_class_and_lists_its_choices():
    for seed in range(100):
        graph = equivalence_class(random_dag(seed))
        dag = graph.to_dag()
        assert nx.is_directed_acyclic_graph(dag.to_networkx())
        assert equivalence_class(dag) == graph
        assert {tuple(sorted(arrow)) for arrow in dag.chosen} == graph.undirected
        assert str(dag).count("chosen") == len(graph.undirected)
        assert not dag.new_colliders


def test_to_dag_says_when_the_class_has_no_member():
    dag = Graph(undirected=["ab", "bc", "cd", "da"]).to_dag()
    assert nx.is_directed_acyclic_graph(dag.to_networkx())
    assert dag.new_colliders == [("a", "d", "c")]
    assert "adds a -> d <- c" in str(dag)
    with pytest.raises(DataError, match="cycle through 'a', 'b', 'c', so"):
        Graph(directed=["ab", "bc", "ca", "cd"]).to_dag()
