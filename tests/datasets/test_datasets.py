import numpy as np
import pytest
from scipy import stats

import causal_nb as cnb
from causal_nb import datasets

SIZES = {"asia": (8, 8), "cancer": (5, 4), "earthquake": (5, 4), "survey": (6, 6), "sachs": (11, 17)}
SIZES |= {"child": (20, 25), "insurance": (27, 52), "alarm": (37, 46), "ecoli70": (46, 70)}


@pytest.mark.parametrize("name", datasets.NETWORKS)
def test_networks_have_their_published_size_and_a_credit(name):
    network = datasets.network(name)
    assert (len(network.graph.nodes), len(network.graph.directed)) == SIZES[name]
    assert network.sample(50, seed=1).equals(network.sample(50, seed=1))
    assert not network.sample(50, seed=1).equals(network.sample(50, seed=2))
    assert f"`{name}." in datasets.credits()


def test_asia_has_the_marginals_of_lauritzen_and_spiegelhalter():
    shares = (datasets.network("asia").sample(200_000) == "yes").mean()
    published = {"tub": 0.0104, "lung": 0.055, "bronc": 0.45, "either": 0.0648, "xray": 0.1103, "dysp": 0.436}
    assert shares[list(published)].to_dict() == pytest.approx(published, abs=0.004)


def test_an_intervention_moves_effects_and_not_causes():
    table = datasets.network("asia").sample(20_000, do={"lung": "yes"}) == "yes"
    assert table.either.all() and table.smoke.mean() == pytest.approx(0.5, abs=0.02)


def test_ecoli70_follows_its_equations():
    table = datasets.network("ecoli70").sample(50_000)
    fit = stats.linregress(table.fixC, table.yjbO)
    assert (fit.slope, fit.intercept, table.yjbO.var()) == pytest.approx((-0.0706, 1.591, 1.86), abs=0.04)


def test_real_tables():
    assert datasets.penguins().shape == (344, 8)
    assert (datasets.sachs().shape, datasets.sachs(observational=False).shape) == ((853, 11), (7466, 11))
    assert (datasets.sachs_graph().nodes, len(datasets.sachs_graph().directed)) == (sorted(datasets.sachs()), 18)
    assert datasets.sachs_graph().has_arrow("PIP3", "PIP2") and not datasets.sachs_graph().on_cycles()
    table, graph = datasets.light_tunnel(), datasets.light_tunnel_graph()
    assert (table.shape, graph.nodes, len(graph.directed)) == ((10_000, 20), sorted(table), 39)


BIF = """network x { property "made up"; } // a comment
variable a { type discrete [2] {"on", "off"}; property position = (1, 2); }
variable b { type discrete [3] {lo, mid, hi}; }
probability (a) { table 0.5, 0.5; }
probability (b | a) { %s }
"""


@pytest.mark.parametrize(
    "body", ["(on) 1, 0, 0; (off) 0, 0, 1;", "default 0, 0, 1; (on) 1, 0, 0;", "table 1, 0, 0, 0, 0, 1;"]
)
def test_each_way_to_write_a_bif_table(tmp_path, body):
    (tmp_path / "x.bif").write_text(BIF % body)
    table = datasets.read_bif(tmp_path / "x.bif").sample(100)
    assert set(zip(table.a, table.b)) == {("on", "lo"), ("off", "hi")}


@pytest.mark.parametrize("text", [BIF % "(on) 1, 0, 0;", BIF % "(in) 1, 0, 0;", "a,b\n1,2\n"])
def test_a_faulty_bif_is_refused(tmp_path, text):
    (tmp_path / "x.bif").write_text(text)
    with pytest.raises(cnb.DataError, match="x.bif"):
        datasets.read_bif(tmp_path / "x.bif")


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("model", ["linear", "non-gaussian", "additive"])
def test_simulators_have_the_shape_that_they_name(model, seed):
    table = datasets.simulate([("a", "b")], model, seed=seed).sample(5000)
    line, curve = (table.b - np.polyval(np.polyfit(table.a, table.b, degree), table.a) for degree in (1, 7))
    assert (stats.normaltest(table.a).pvalue < 1e-4) == (model == "non-gaussian")
    assert (curve.var() < 0.99 * line.var()) == (model == "additive")


def test_compare_on_an_example_worked_by_hand():
    truth = cnb.Graph("e", [("a", "c"), ("b", "c"), ("c", "d")])
    found = cnb.compare(cnb.Graph("b", [("d", "c"), ("d", "e")], [("a", "c")]), truth)
    assert (found.extra, found.missing) == ([("d", "e")], [("b", "c")])
    assert (found.reversed, found.unoriented, found.shd) == ([("d", "c")], [("a", "c")], 4)
    expected = (8 / 10, 2 / 3, 1 / 7, 2 / 3, (1 / 9 + 1 / 49) ** 0.5)
    assert (found.acc, found.tpr, found.fpr, found.precision, found.ed) == pytest.approx(expected)


def test_equivalent_dags_have_no_class_distance():
    found = cnb.compare([("c", "b"), ("b", "a")], [("a", "b"), ("b", "c")])
    assert (found.shd, found.shd_class) == (2, 0)
