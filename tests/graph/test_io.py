"""Graphs go out to other tools, and come back, whole."""

import csv
import io
import json
import shutil
import subprocess
from pathlib import Path

import networkx as nx
import pytest

from causal_nb import DataError, Graph, datasets

NAMES = ["3", "p44/42", "größe", "x<y & z", "</script>", "$a_b^$", "=1+1", 'say "hi"', "a\\b", "a,b;c", "'q", "[x]"]
AWKWARD = Graph([*NAMES, "alone"], directed=zip(NAMES[:7], NAMES[1:]), undirected=zip(NAMES[7:], NAMES[8:]))
SMALL = Graph(["alone"], directed=[("b", "a")], undirected=[("b", "c")])

PAG = Graph(marked=zip(NAMES, ["o->", "<->", "o-o", "--o", "<-o", "->", "--"], NAMES[1:]))
HIDDEN = Graph(["far away"], [("u", "a"), ("u", "b")], marked=[("b", "<->", "c")], hidden=["u", "v w"])

FILES = Path(__file__).parents[1] / "fixtures" / "graph_files"
ARROWS = [("age", "blood pressure"), ("diet", "blood pressure"), ("blood pressure", "stroke")]
THEIR_CLASS = Graph(["alone"], ARROWS, [("diet", "weight")])
CIRCLES = [("age", "o->", "blood pressure"), ("diet", "o->", "blood pressure"), ("diet", "o-o", "weight")]
THEIR_PAG = Graph(["alone"], ARROWS[2:], marked=[*CIRCLES, ("sleep", "<->", "stroke")])

pytestmark = pytest.mark.filterwarnings("ignore:'setParseAction' deprecated")  # inside pydot


@pytest.mark.parametrize("suffix", ["csv", "txt", "dot", "gv", "gml", "dagitty", "CSV"])
@pytest.mark.parametrize("graph", [AWKWARD, Graph(["a"]), Graph(["a b", "c,d"]), SMALL.to_dag(), PAG, HIDDEN])
def test_every_format_keeps_names_marks_and_unconnected_nodes(tmp_path, suffix, graph):
    graph.write(tmp_path / f"graph.{suffix}")
    assert Graph.read(tmp_path / f"graph.{suffix}") == graph


def test_tetrads_text_both_ways(tmp_path):
    graph = Graph(["z"], [("u", "a")], [("a", "e")], [("a", "o->", "b"), ("b", "<->", "c"), ("d", "o-o", "c")], ["u"])
    assert graph.to_tetrad().splitlines() == [
        *("Graph Nodes:", "a;b;c;d;e;(u);z", "", "Graph Edges:"),
        *("1. u --> a", "2. a --- e", "3. a o-> b", "4. b <-> c", "5. c o-o d"),
    ]
    for name, more in ("g.tetrad", ""), ("g.txt", "\nGraph Attributes:\nScore: -12.5\n"):
        (tmp_path / name).write_text(graph.to_tetrad().replace("--> a", "--> a dd nl") + more)
        assert Graph.read(tmp_path / name) == graph
    with pytest.raises(DataError, match="Tetrad cannot read the name 'blood pressure'"):
        THEIR_CLASS.to_tetrad()


@pytest.mark.parametrize(
    "path",
    [path for path in sorted(FILES.iterdir()) if path.stem not in ("record", "dagitty_roles")],
    ids=lambda p: p.name,
)
def test_what_other_tools_really_write(path):
    if path.suffix == ".bif":
        network = datasets.read_bif(path)
        assert network.graph.parents("age") == ["blood pressure", "stroke"]
        assert network.mechanisms["stroke"].states == ("not yet", "yes")
        assert network.mechanisms["age"].table[1, 0].tolist() == pytest.approx([17 / 18, 1 / 18])
        return
    expected = THEIR_PAG if "pag" in path.stem else THEIR_CLASS
    if "numbered" in path.stem:
        name = {node: f"x{place}" for place, node in enumerate(expected.nodes)}
        expected = Graph(name.values(), marked=[(name[a], link, name[b]) for a, link, b in expected.marked])
    if "arcs" in path.stem or "edges" in path.stem:
        expected = Graph(marked=expected.marked)
    assert Graph.read(path) == expected


def test_dagittys_roles_are_kept(tmp_path):
    graph = Graph.read(FILES / "dagitty_roles.dagitty")
    assert (graph.hidden, graph.exposures, graph.outcomes) == ({"U", "U(m, y)"}, {"x"}, {"y"})
    assert graph.parents("y") == ["U", "U(m, y)", "m"] and graph.link("x", "z") == "<->" and not graph.is_pag
    graph.write(tmp_path / "g.dagitty")
    again = Graph.read(tmp_path / "g.dagitty")
    assert again == graph and (again.exposures, again.outcomes) == ({"x"}, {"y"})


DOTS = {
    'DiGraph { NODE [shape=box] a:e -> b:p:w [dir=back]; "b":n -> "c:d" }': "b -> a, b -> c:d",
    'digraph { subgraph s { EDGE [dir=none] a->b } b->c; edge [dir="both"] c->d }': "a -- b, b -> c, c <-> d",
    "digraph { a -> {b c -> d} [arrowhead=none]; nodes -> edges }": "a -- b, a -- c, a -- d, c -> d, nodes -> edges",
    "graph { a -- b; b -- c [dir=forward]; c -- d [style=invis] }": "a -- b, b -> c",
    r'digraph { node [label="<\N>"] 3->1->2; 2 [label="a\nb"]; 3 [label="R&amp;D"] }': "<1> -> a b, R&D -> <1>",
    "digraph { a [label=<<b>x</b><sub>1</sub>>]; a -> b [arrowtail=odot] }": "x1 -> b",
}


@pytest.mark.parametrize("text", DOTS)
def test_dot_is_read_as_graphviz_draws_it(tmp_path, text):
    (tmp_path / "g.dot").write_text(text)
    assert ", ".join(Graph.read(tmp_path / "g.dot").lines) == DOTS[text]


@pytest.mark.skipif(not shutil.which("dot"), reason="needs Graphviz")
def test_graphviz_draws_our_names_and_marks():
    drawn = json.loads(subprocess.check_output(["dot", "-Tjson"], input=PAG.to_dot().encode()))
    names = [next(step["text"] for step in node["_ldraw_"] if "text" in step) for node in drawn["objects"]]
    assert names == PAG.nodes and len(drawn["edges"]) == len(PAG.edges)
    for edge in drawn["edges"]:
        a, b = names[edge["tail"]], names[edge["head"]]
        for end, mark in ("_tdraw_", PAG.mark(b, a)), ("_hdraw_", PAG.mark(a, b)):
            shape = edge[end][-1]["op"] if end in edge else ""
            assert shape == {"tail": "", "arrow": "P", "circle": "e"}[mark]


def test_what_cannot_hold_a_pag_says_so():
    with pytest.raises(DataError, match="cannot hold a PAG"):
        PAG.to_adjacency()
    for refuse in PAG.to_dag, HIDDEN.to_dag:
        with pytest.raises(DataError, match="hidden causes"):
            refuse()


def test_networkx_both_ways():
    assert Graph.from_networkx(PAG.to_networkx()) == PAG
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
        ("g.csv", "Cause,Effect,Score\na,c,1\nb , c,1\n\nc,e,1\nd\n"),
        ("g.txt", "dag { {a b} -> c -> e; d }"),
        ("g.txt", "a c\nb c 0.5\nc e \nd e 0\n"),
        ("g.txt", "a b c d e\n0 0 1 0 0\n0 0 1 0 0\n0 0 0 0 1\n0 0 0 0 0\n0 0 0 0 0\n"),
        ("g.csv", "Id,Target,Source,Type,Weight\n0,c,a,Directed,1\n1,c,b,Directed,2\n2,e,c,Directed,1\n3,d,d,,0.0\n"),
        ("g.txt", "a -> c\r\nb  ->  c\n\nc -> e\nd"),
    ],
)
def test_files_written_by_hand_or_by_other_tools(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    assert Graph.read(tmp_path / name) == Graph("d", directed=[("a", "c"), ("b", "c"), ("c", "e")])


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("g.dagitty", "dag { a => b }", "cannot be read"),
        ("g.dagitty", "dag { a -> { b }", "is missing"),
        ("g.dagitty", "dag { a -> }", "cannot be read"),
        ("g.dot", "a -> b", "Line 1 is not valid DOT"),
        ("g.csv", "a,b\nb,c\n", "header"),
        ("g.csv", "from,to,kind\na,b,maybe\n", "Line 2"),
        ("g.txt", "a -> b\nb->c", "Line 2"),
        ("g.txt", "a b c\nb c\n", "Line 1 is not an edge"),
        ("g.txt", "0 -1\n1 0\n", "holds -1"),
        ("g.txt", "a o-> b\na -> b", "both -> and o->"),
        ("g.txt", "Graph Nodes:\na;b\n\nGraph Edges:\n1. a --> c", "no edge between two of the listed"),
        ("g.csv", "from,to,strength,direction\na,b,0.1,0.5\n", "bootstrap"),
        ("g.dot", "digraph { a [label=x]; b [label=x] }", "Two nodes have the label 'x'"),
        ("g.dot", "digraph { a -> b } c -> d", "not valid DOT"),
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


def test_gephis_type_column_marks_undirected_edges(tmp_path):
    (tmp_path / "g.csv").write_text("Source,Target,Type,Id,Label,Weight\nb,a,Directed,0,,1\nb,c,Undirected,1,,1")
    assert str(Graph.read(tmp_path / "g.csv")) == str(SMALL)


def test_a_bad_path_is_refused(tmp_path):
    with pytest.raises(DataError, match=r"\.dagitty"):
        SMALL.write(tmp_path / "graph.xyz")
    for use in (SMALL.write, Graph.read):
        with pytest.raises(DataError, match=r"g\.dot"):
            use(tmp_path / "nowhere" / "g.dot")
