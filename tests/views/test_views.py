"""Layouts, evidence, stills and the report, as far as they need no browser."""

import base64
import json
import re
import tracemalloc
import zlib
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib.text import Text
from scipy.stats.contingency import expected_freq

import causal_nb as cnb
from causal_nb.events import Role, Stage
from causal_nb.views.edges import mistakes
from causal_nb.views.evidence import FEWEST_IN_BIN, MOST_ROWS, Evidence
from causal_nb.views.layout import labels_of, lay_out
from causal_nb.views.payload import script
from causal_nb.views.scene import Scenes

DAG = [("a", "c"), ("b", "c"), ("c", "d")]


def evidence(table, x, y, given=(), include_rows=False):
    test = cnb.ci_test(table, x, y, given)
    return Evidence(test.table, include_rows).charts(test.trace[test.step])


def words(still):
    return "\n".join(text.get_text() for text in still.findobj(Text))


def packed(path):
    """The JSON that a report hands its player."""
    block = zlib.decompress(base64.b64decode(re.search(r'id="run">([^<]*)', path.read_text(encoding="utf-8"))[1]))
    numbers, cells, links, _ = np.frombuffer(block, "<u4", 4).tolist()
    return json.loads(block[16 + 8 * numbers + 4 * (cells + links) :])


@pytest.mark.parametrize("nodes", [1, 2, 5, 37, 120, 500])
def test_nodes_never_overlap_and_fit_a_screen(nodes):
    layout = lay_out(cnb.datasets.random_dag(nodes, 2.5))
    gaps = np.abs(layout.centres[:, None] - layout.centres) - (layout.sizes[:, None] + layout.sizes) / 2
    assert (gaps.max(axis=2) > 0)[~np.eye(nodes, dtype=bool)].all()
    assert nodes < 37 or 0.7 < layout.box[2] / layout.box[3] < 2.2


@pytest.mark.filterwarnings("error")
def test_many_arrows_at_one_node_do_not_throw_the_layout():
    lags = [(f"{a}[t-{lag}]", b) for a in "abc" for b in "abc" for lag in range(1, 13)]
    for graph in cnb.Graph(directed=lags), cnb.datasets.random_dag(50, 49):
        assert np.isfinite(lay_out(graph).box).all()


def test_most_arrows_point_down(alarm):
    layout = lay_out(alarm.graph)
    height = dict(zip(layout.names, layout.centres[:, 1]))
    assert np.mean([height[a] < height[b] for a, b in alarm.graph.directed]) > 0.75


def test_long_names_keep_what_tells_them_apart():
    names = [
        f"In the last year how often did you visit the {place} with your family or friends?"
        for place in ("zoo", "gym", "sea")
    ]
    labels = labels_of([*names, "x" * 80, "line\nbreak", " "])
    assert all(len(lines) <= 4 and max(map(len, lines)) <= 19 for lines in labels)
    assert all(one != other for one, other in combinations(labels, 2))


def test_counts_match_a_crosstab(alarm_rows):
    (chart,) = evidence(alarm_rows, "BP", "HR", ["CO"])
    assert len(chart["strata"]) == 3
    for stratum in chart["strata"]:
        rows = alarm_rows[alarm_rows["CO"] == stratum["levels"][0]]
        seen = pd.crosstab(rows["BP"], rows["HR"]).loc[tuple(chart["levels"])]
        assert stratum["observed"] == seen.to_numpy().tolist()
        assert np.allclose(stratum["expected"], expected_freq(seen), atol=0.051)


def test_the_scatter_after_conditioning_shows_the_partial_correlation():
    table = cnb.datasets.simulate(DAG).sample(2000)
    precision = np.linalg.inv(table[["a", "b", "c"]].corr())
    before, after = evidence(table, "a", "b", ["c"])
    assert before["note"] == f"r = {table['a'].corr(table['b']):.2f}"
    assert after["note"] == f"r = {-precision[0, 1] / np.sqrt(precision[0, 0] * precision[1, 1]):.2f}"


@pytest.mark.parametrize("include_rows", [False, True])
def test_evidence_ignores_row_order(include_rows):
    table = cnb.datasets.penguins()
    for question in [("sex", "island", ["species"]), ("sex", "body_mass_g"), ("bill_depth_mm", "body_mass_g")]:
        assert evidence(table, *question, include_rows=include_rows) == evidence(
            table[::-1], *question, include_rows=include_rows
        )


def test_a_scatter_does_not_depend_on_the_units():
    table = cnb.datasets.simulate(DAG).sample(300)
    plain, scaled = (evidence(rows, "a", "d", ["c"]) for rows in (table, table * [1e200, 1, 1e200, 1e-200]))
    assert [(chart["note"], chart["dots"]) for chart in plain] == [(chart["note"], chart["dots"]) for chart in scaled]


def test_a_report_holds_no_rows_unless_asked(tmp_path):
    table = cnb.datasets.simulate(DAG).sample(400)
    table["town"] = np.where(table["d"] > 0, "north", "south")
    table.loc[0, ["a", "town"]] = 987.654, "Only Me"
    result = cnb.pc(table)
    private, full = (packed(result.to_html(tmp_path / f"{rows}.html", rows)) for rows in (False, True))
    for secret in ("987.654", "Only Me"):
        assert secret not in json.dumps(private) + (tmp_path / "False.html").read_text(encoding="utf-8")
    assert "987.654" in json.dumps(full)
    dots = [dot for found in private["charts"].values() for chart in found for dot in chart.get("dots", [])]
    assert min(rows for *_, rows in dots) >= FEWEST_IN_BIN


def test_a_report_explains_every_pair_and_draws_what_it_cites(alarm_rows, tmp_path):
    result = cnb.pc(alarm_rows)
    path = result.to_html(tmp_path / "alarm.html")
    about = packed(path)
    assert len(about["whys"]) == 37 * 36 / 2
    assert {str(removal.because[0]) for removal in result.trace.find("remove")} <= set(about["charts"])
    assert path.stat().st_size < 2_000_000
    assert all(f'<h2 id="{name}">' in path.read_text(encoding="utf-8") for name in ("edges", "columns", "settings"))


def test_a_report_explains_just_the_columns_that_it_shows(tmp_path):
    table = cnb.datasets.simulate(DAG).sample(500)
    page = cnb.bootstrap(table, runs=2, method="pc").to_html(tmp_path / "r.html").read_text("utf-8")
    assert "<b>edge found</b>" in page and "<b>edge's gain</b>" not in page and "o hidden common causes" in page
    page = (
        cnb.pc(table[["a", "b"]], knowledge=cnb.Knowledge(tiers="ab")).to_html(tmp_path / "r.html").read_text("utf-8")
    )
    assert "No edges were found" in page and "time order: a, then b" in page


def test_a_report_that_cannot_be_written_says_so(tmp_path):
    with pytest.raises(cnb.DataError, match="Cannot write"):
        cnb.pc(cnb.Oracle(cnb.Graph(directed=DAG))).to_html(tmp_path / "nowhere" / "report.html")


def test_the_joined_script_declares_each_name_once():
    names = re.findall(r"^(?:export )?(?:const|class|function|async function) (\w+)", script("page.js"), re.MULTILINE)
    assert len(names) == len(set(names)) > 30


def test_each_mistake_points_at_the_step_that_made_it():
    result = cnb.pc(cnb.Oracle(cnb.Graph(directed=DAG)))
    found = mistakes(result.explainer, cnb.Graph(directed=[("a", "c"), ("d", "c"), ("b", "d")]))
    assert [(m.kind, m.a, m.b, result.trace[m.step].kind) for m in found] == [
        ("extra", "b", "c", "test"),
        ("missing", "b", "d", "remove"),
        ("reversed", "c", "d", "orient"),
    ]


def test_stills_of_each_view_say_what_the_trace_says(alarm):
    quake = cnb.cln_mb(cnb.datasets.network("earthquake").sample(5000))
    model = cnb.datasets.simulate(DAG, "non-gaussian")
    peeled = cnb.af(model.sample(500), model.graph.skeleton(), "likelihood")
    for result, view, about, wanted in [
        (quake, "test", ("JohnCalls", "MaryCalls"), "G² = "),
        (quake, "screen", None, "Mutual information"),
        (quake, "neighbourhood", "Burglary", "distance 2"),
        (quake, "blanket", "Burglary", "spouses"),
        (peeled, "direction", ("c", "d"), "If c → d  ✓"),
        (peeled, "peeling", None, "Layer 3"),
    ]:
        assert wanted in words(result.plot(view=view, about=about))
    assert "1 missing" in words(cnb.plot_graph(DAG[:2], truth=DAG))


def test_a_blanket_found_before_its_edges_still_tells_neighbours_from_spouses():
    result = cnb.markov_blanket(cnb.Oracle(cnb.Graph(directed=DAG)), "a", method="iamb")
    blanket = result.trace.find("neighbourhood", key="blanket", about=["a"])[-1]
    assert {ring.look: ring.nodes for ring in Scenes(result.explainer).rings(blanket)} == {
        "neighbour": ["c"],
        "spouse": ["b"],
    }


def test_every_step_of_awkward_runs_can_be_drawn():
    oracle, gappy = cnb.pc(cnb.Oracle(cnb.Graph(directed=DAG))), cnb.cln_mb(cnb.datasets.penguins().iloc[3::25])
    own = cnb.pc(cnb.datasets.simulate(DAG).sample(6), test=lambda x, y, given: None)
    for result in (oracle, gappy, own):
        for step in {event.form: event.step for event in result.trace}.values():
            assert result.plot(step).caption == f"step {step}: {result.trace[step]}"


def test_names_are_literal_in_stills_and_reprs(tmp_path):
    names = ["$a_b^$", "x<y & z", "</script>", "$\\nope$"]
    result = cnb.pc(cnb.datasets.simulate(DAG, "categorical").sample(1000).set_axis(names, axis=1))
    for still in (result.plot(), result.plot(view="test")):
        still.savefig(tmp_path / "still.pdf")  # mathtext would refuse these names
        assert all(name in words(still) for name in names)
    assert "</script>" not in result._repr_html_()


def test_a_bootstrap_shows_its_frequencies():
    result = cnb.bootstrap(cnb.datasets.simulate(DAG).sample(500), runs=4, method="pc")
    assert "100% (100%)" in words(result.plot())
    assert ("only in resamples" in words(result.plot())) == (~result.frequencies["in_graph"]).any()


def test_a_partial_result_and_a_draft_say_so():
    def drafting(run):
        with run.stage(Stage("first", "First", role=Role.DRAFT)):
            run.add("a", "b")
        raise cnb.Stop

    result = cnb.discover(cnb.datasets.simulate(DAG).sample(50), drafting)
    assert "Partial result" in words(result.plot()) and "a draft" in words(result.plot(1))
    assert "a draft" not in words(result.plot(-1))


def test_a_picture_uses_the_model_of_its_step():
    rng = np.random.default_rng(0)
    t = rng.uniform(0, 30, 1000)
    table = pd.DataFrame({"t": t, **{name: (t - 15) ** 2 + rng.normal(0, 20, 1000) for name in "xy"}})
    for test, note in ("fisher-z", "r = 0.9"), ("rcot", "R² = 0.0"):
        answer = cnb.ci_test(table, "x", "y", ["t"], test)
        assert Evidence(answer.table).charts(answer.trace[answer.step])[1]["note"].startswith(note)
    result = cnb.discover(table)
    given = Evidence(result.table).charts(result.trace[result.why("x", "y").steps[0]])[1]
    assert abs(float(given["note"].split()[-1])) < 0.1


def test_a_long_table_is_drawn_from_a_fair_sample_and_says_so():
    table = cnb.datasets.simulate([("x", "y")]).sample(4 * MOST_ROWS)
    (chart,) = evidence(table.sort_values("y"), "x", "y")
    assert [chart] == evidence(table, "x", "y") and "5,000 rows" in chart["title"]
    assert float(chart["note"].split()[-1]) == pytest.approx(table["x"].corr(table["y"]), abs=0.03)


def test_a_picture_has_a_key_for_each_kind_of_edge_that_needs_one():
    graph = cnb.Graph(directed=["ab", "cb", "bd"], undirected=["de"])
    assert "direction open" not in words(cnb.plot_graph(graph))
    graph.lean("b", "d", "tail")
    assert {"causes", "direction open", "only leans this way"} <= set(words(cnb.plot_graph(graph)).splitlines())
    pag = words(cnb.plot_graph(cnb.Graph(marked=[("a", "o->", "b"), ("b", "<->", "c")]))).splitlines()
    assert {"causes, or shares a hidden cause", "shares a hidden cause"} <= set(pag) and "causes" not in pag


def test_a_report_shows_no_knowledge_that_was_not_given_and_no_test_that_did_not_decide(tmp_path):
    steps = np.random.default_rng(0).normal(size=(400, 2))
    table = pd.DataFrame({"a": steps[:, 0] + np.arange(400) / 50, "b": steps.sum(axis=1)})
    result = cnb.discover(table, lags=1)
    page = result.to_html(tmp_path / "series.html").read_text("utf-8")
    assert result.table.clocks and "Your knowledge," not in page and "<th>edge's p-value" not in page
    assert "<th>edge's p-value" in cnb.pc(table, lags=1).to_html(tmp_path / "pc.html").read_text("utf-8")


def test_earlier_values_sit_with_their_column():
    columns = [f"x{at}" for at in range(12)]
    lags = [(f"{name}[t-{lag}]", columns[(at + lag - 1) % 12]) for at, name in enumerate(columns) for lag in (1, 2, 3)]
    layout = lay_out(cnb.Graph(directed=lags))
    gaps = np.abs(layout.centres[:, None] - layout.centres) - (layout.sizes[:, None] + layout.sizes) / 2
    assert (gaps.max(axis=2) > 0)[~np.eye(48, dtype=bool)].all()
    for corner, size in layout.series.reshape(-1, 2, 2):
        held = np.array(layout.names)[((layout.centres > corner) & (layout.centres < corner + size)).all(axis=1)]
        assert held.tolist() == [held[0], *(f"{held[0]}[t-{lag}]" for lag in (1, 2, 3))]
    assert len(layout.series) == 12


def test_a_dense_graph_is_laid_out_and_reported_in_bounded_memory(tmp_path):
    result = cnb.discover(cnb.datasets.simulate(cnb.datasets.random_dag(200)).sample(300), lambda run: run.connect())
    tracemalloc.start()
    lay_out(result.graph)
    assert tracemalloc.get_traced_memory()[1] < 200e6
    tracemalloc.stop()
    assert "19,900 edges are too many" in result.to_html(tmp_path / "dense.html").read_text("utf-8")


def test_views_know_no_key_of_an_algorithm():
    package = Path(cnb.__file__).parent
    algorithms = "".join(path.read_text("utf-8") for path in (package / "algorithms").rglob("*.py"))
    keys = set(re.findall(r'(?:Reason|Stage)\(\s*"([^"]+)"', algorithms))
    views = "".join(path.read_text("utf-8") for path in (package / "views").rglob("*.[pj][ys]"))
    compared = set(re.findall(r'key(?:=| [=!]==? )"([^"]+)"', views)) - {"undecided"}  # which is a test's verdict too
    assert len(keys) > 50 and compared and not keys & compared


def test_a_still_is_small_and_has_a_stable_repr(alarm):
    data, _ = cnb.plot_graph(alarm)._repr_mimebundle_()
    assert data["text/plain"] == "<Picture: Graph(37 nodes, 46 arrows, 0 undirected edges)>"
    assert len(data["image/png"]) < 90_000


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"step": 10_000}, "from 0 to"),
        ({"view": "peeling"}, "no 'peeling' view. It has: test"),
        ({"view": "tests"}, "'test'"),
        ({"about": "z"}, "'z'"),
        ({"about": ("a", "b", "c")}, "one column or a pair"),
    ],
)
def test_a_moment_that_is_not_there_is_refused(asked, message):
    result = cnb.pc(cnb.Oracle(cnb.Graph(directed=DAG)))
    for show in (result.plot, result.play):
        with pytest.raises(cnb.DataError, match=message):
            show(**asked)
