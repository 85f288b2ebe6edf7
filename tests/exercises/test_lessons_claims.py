"""What the prose says of pictures, of widgets and of `discover`, which a comparison of text outputs cannot see."""

from types import SimpleNamespace

import pytest
from lessons_running import variables

import causal_nb as cnb


def lesson(number):
    return SimpleNamespace(**variables(number))


def moved(explorer, **values):
    for name, value in values.items():
        explorer.controls[name].value = value
    return explorer.result


def trends(table, x, y, by):
    return table[x].corr(table[y]), {level: rows[x].corr(rows[y]) for level, rows in table.groupby(by)}


def test_1_the_penguins_trend_turns_round_within_species():
    overall, within = trends(lesson(1).penguins, "bill_length_mm", "bill_depth_mm", "species")
    assert overall < 0 < min(within.values())


def test_2_forks_and_chains_close_and_a_collider_opens():
    it = lesson(2)
    for overall, within in (
        trends(it.days, "ice cream", "sunburn", "season"),
        trends(it.students, "study", "salary", "exam"),
    ):
        assert overall > 0.5
        assert max(map(abs, within.values())) < 0.1
    overall, within = trends(it.actors, "talent", "looks", "famous")
    assert abs(overall) < 0.05
    assert within["yes"] < -0.5
    held = ([], ["either"], ["dysp"], ["dysp", "lung", "bronc"])
    assert [cnb.Oracle(it.clinic).separated("tub", "smoke", given) for given in held] == [True, False, False, True]


def test_3_the_three_things_to_try():
    explorer = lesson(3).explorer
    tries = [(("smoke",), 2000), ((), 200), (("dysp", "smoke"), 2000)]
    verdicts = [moved(explorer, given=given, rows=rows).trace.tests["independent"].item() for given, rows in tries]
    assert verdicts == [True, True, False]


def test_4_three_edges_of_the_clinic_stay_plain():
    plain = cnb.pc(cnb.Oracle(lesson(4).clinic)).graph.undirected
    assert plain == {("asia", "tub"), ("bronc", "smoke"), ("lung", "smoke")}


def test_5_the_blanket_is_the_true_one_and_the_rest_are_echoes():
    it = lesson(5)
    assert it.blanket == cnb.moral_graph(it.coli.graph).neighbours("atpD")
    assert it.found.graph.neighbours("atpD") == ["ygcE", "yheI"]  # so sucA is drawn as a spouse
    assert set(it.ranking.index[1:4]) <= set(it.coli.graph.children("yheI"))


def test_6_false_edges_are_short_and_the_sliders_trade_as_said():
    it = lesson(6)
    extra = cnb.compare(it.result.trace.replay(it.ends["screen"]), it.alarm).extra
    assert sum(it.alarm.graph.distances(a)[b] == 2 for a, b in extra) > len(extra) / 2
    assert it.alarm.graph.adjacent("INTUBATION", "VENTLUNG")
    assert it.alarm.graph.adjacent("SAO2", "SHUNT")
    assert [it.result.trace.replay(it.ends[stage]).distances("SAO2")["SHUNT"] > 2 for stage in it.ends] == [0, 1, 1]
    levels = [level for _, level in it.explorer.controls["delta_ci"].options]
    assert len({len(cnb.compare(moved(it.explorer, delta_ci=level), it.alarm).missing) for level in levels}) == 1
    narrow, wide = (moved(it.explorer, radius=radius) for radius in (1, 4))
    assert narrow.trace.counts["consulted"] < wide.trace.counts["consulted"]
    assert len(cnb.compare(narrow, it.alarm).missing) > len(cnb.compare(wide, it.alarm).missing)


@pytest.mark.parametrize(
    ("mechanism", "noise", "verdict"),
    [
        ("linear", "gaussian", "cannot tell"),
        ("linear", "uniform", "is right"),
        ("cubic", "gaussian", "is right"),
        ("multiplicative", "gaussian", "is wrong"),
    ],
)
def test_7_one_change_solves_the_unsolvable_case(mechanism, noise, verdict):
    moved(explorer := lesson(7).explorer, mechanism=mechanism, noise=noise)
    assert verdict in explorer.status.value


def test_8_af_is_right_until_it_is_strained():
    it = lesson(8)
    explorer, truth = it.explorer, it.explorer.players[0].truth
    assert (it.result.graph, explorer.result.graph) == (it.truth, truth)
    assert cnb.compare(moved(explorer, rows=50), truth).reversed
    assert "guesses" in moved(explorer, rows=500, model="linear").notes[0]


def test_9_scoring_helps_and_the_proteins_are_half_found():
    it = lesson(9)
    assert it.errors.sum().idxmin() == "discover"
    assert (it.errors["discover"] / it.errors["cln-mb"]).idxmin() == "alarm"
    draft = it.result.trace.replay(it.search_begins)
    assert set(it.result.graph.edges) - set(draft.edges), "the search adds an edge that the draft lacked"
    assert 7 <= 18 - len(it.wrong.missing) < 9
    assert len(it.wrong.extra) <= 3
    assert it.silent == it.wrong.missing
    assert cnb.datasets.network("sachs").graph.has_arrow("Erk", "Akt")
    for noise, arrows in ("gaussian", set()), ("uniform", {("a", "b"), ("b", "c")}):
        chain = cnb.datasets.simulate([("a", "b"), ("b", "c")], noise=noise).sample(1000)
        assert cnb.discover(chain).graph.directed == arrows


def test_10_each_broken_assumption_does_its_damage():
    it = lesson(10)
    assert cnb.discover(it.people).graph.directed == {("smoking", "yellow fingers"), ("smoking", "lung damage")}
    assert cnb.discover(it.people.drop(columns="smoking")).graph.directed == {("yellow fingers", "lung damage")}
    assert it.pag.graph.directed == {("pressure", "stroke")}
    assert [it.pag.graph.link(x, "pressure") for x in ("weight", "salt")] == ["<->", "o->"]
    assert [len(cnb.discover(table).graph.edges) for table in (it.town, it.ward)] == [0, 1]
    assert cnb.pc(it.gym).graph.directed == {("exercise", "appetite"), ("weight", "appetite")}


def test_11_the_penguins_graph_is_as_described():
    it = lesson(11)
    graph = it.first.graph
    assert {("species", "body_mass_g"), ("sex", "body_mass_g")} <= graph.directed
    assert not any(cause in it.body and effect not in it.body for cause, effect in graph.directed)
    assert graph.is_undirected("species", "island")
    assert any(set(edge) <= set(it.body) for edge in graph.edges)
    assert graph.neighbours("year")
    assert it.informed.graph.has_arrow("species", "island")
    assert it.edges["frequency"].min() < 0.6


def test_12_ranks_survive_the_typo():
    it = lesson(12)
    assert cnb.pc(it.typo, test=it.rank_test).graph == it.truth
    assert not cnb.pc(it.typo).graph.neighbours("height")
    assert it.mine.trace.counts["consulted"] == 6


def test_13_arrows_fail_on_the_device_until_the_settings_are_known():
    it = lesson(13)
    assert len(it.by_pc.graph.directed & it.wiring.directed) < len(it.by_pc.graph.directed) / 2
    assert it.proteins.best_guess.directed - it.accepted.directed
    false = it.tunnel.graph.directed - it.wiring.directed
    assert 0 < len(false) < len(it.tunnel.graph.directed) / 3
    assert any(not set(arrow) & set(it.settings) for arrow in false)
    assert set(zip(it.stable["source"], it.stable["target"])) - it.wiring.directed
    assert set(zip(it.known["source"], it.known["target"])) <= it.wiring.directed
    assert not any(it.informed.graph.neighbours(name) for name in it.settings if name.startswith("l_"))
    extra = cnb.compare(it.informed, it.wiring).extra
    assert not {end for edge in extra for end in edge} & set(it.settings)
    assert it.gym(100_000, 0).corr().loc["exercise", "weight"] == pytest.approx(-0.09, abs=0.005)


def test_14_the_effect_is_right_with_the_graph_and_open_without():
    it = lesson(14)
    assert it.learned.graph == cnb.equivalence_class(cnb.Graph(directed=it.arrows))
    assert it.unsure.estimate is None
    for effect in it.effect, it.settled:
        assert effect.interval[0] < -2 < effect.interval[1]


def test_15_lags_and_groups_leave_only_the_true_edges():
    it = lesson(15)
    assert it.strangers.graph == cnb.Graph(directed=[(f"{name}[t-1]", name) for name in "abcd"])
    both = ("adverts", "sales")
    assert it.loop.graph.directed == {(f"{cause}[t-1]", effect) for cause in both for effect in both}
    low, high = it.loop.effect("adverts[t-1]", "sales").interval
    assert low < 0.3 < high
    assert cnb.discover(it.diary, independent_rows=True).graph.adjacent("coffee", "output")
    assert it.within.graph.edges == [("coffee", "sleep")]
