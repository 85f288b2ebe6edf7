"""The player in a report, in a real browser."""

import re

import numpy as np
import pytest
from driving import PLAYER, expect, go, node, open_page
from scipy.special import chdtri

import causal_nb as cnb
from causal_nb.algorithms.catalogue import catalogue
from causal_nb.graph.separation import DRAWN
from causal_nb.views.evidence import Evidence
from causal_nb.views.looks import leans
from causal_nb.views.scene import Scenes

AWKWARD = ["</script><img src=x onerror=alert(1)>", "x<y & z", "$a_b^$", '{a} "q" \\n', "__proto__"]
DAG = [("a", "c"), ("b", "c"), ("c", "d"), ("c", "e")]


@pytest.fixture(scope="module")
def quake():
    network = cnb.datasets.network("earthquake")
    return cnb.pc(network.sample(5000))


def test_buttons_step_through_the_run(page, show, quake):
    player, trace = show(quake), quake.trace
    expect(player).to_have_attribute("data-step", str(len(trace) - 1))
    removal, stages = trace.steps("remove")[0], trace.steps("begin")
    page.get_by_text("Replay the search").click()
    for label, step in [
        ("Step forward", 1),
        ("First step", 0),
        ("Step forward", 1),
        ("Next change", removal),
        ("Step back", removal - 1),
        ("Next stage", stages[stages > removal][0]),
        ("Previous change", trace.steps("remove")[trace.steps("remove") < stages[stages > removal][0]][-1]),
    ]:
        page.get_by_label(label).click()
        expect(player).to_have_attribute("data-step", str(step))
        expect(page.locator(".sentence")).to_have_text(str(trace[step]))


def test_keys_play_pause_and_scrub(page, show, quake):
    player, last = show(quake), len(quake.trace) - 1
    for key, step in [
        ("ArrowLeft", last - 1),
        ("Home", 0),
        ("ArrowRight", 1),
        ("s", 2),
        ("ArrowLeft", 1),
        ("End", last),
    ]:
        page.keyboard.press(key)
        expect(player).to_have_attribute("data-step", str(step))
    page.keyboard.press("Space")
    expect(player).to_have_attribute("data-step", re.compile(f"^(?!(0|{last})$)"))
    page.get_by_label("Pause").click()
    expect(page.get_by_label("Play", exact=True)).to_be_visible()
    page.get_by_label("Steps a second").select_option("500")
    page.get_by_label("Play", exact=True).click()
    expect(player).to_have_attribute("data-step", str(last))
    page.get_by_label("Timeline").click(position={"x": 200, "y": 10})
    expect(page.locator(".where")).to_contain_text("Skeleton")


def test_clicking_an_edge_or_two_nodes_says_why(page, show, quake):
    player, why = show(quake), quake.why("Burglary", "Alarm")
    box = page.locator('[data-edge="Burglary → Alarm"] .line').bounding_box()
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    expect(page.locator(".why h4")).to_contain_text(why.headline)
    expect(page.locator(".why > ul li")).to_contain_text([line.text for line in why.lines])
    page.locator(".why .link").nth(1).click()
    expect(player).to_have_attribute("data-step", str(why.steps[1]))
    expect(page.locator(".counts")).to_be_visible()

    node(page, "JohnCalls").click()
    node(page, "MaryCalls").click()
    expect(page.locator(".why h4")).to_contain_text("No edge between JohnCalls and MaryCalls.")
    page.get_by_text("Replay their").click()
    for step in quake.trace.steps(about=["JohnCalls", "MaryCalls"])[:3]:
        expect(player).to_have_attribute("data-step", str(step))
        page.keyboard.press("ArrowRight")


def test_a_test_shows_its_pair_set_counts_threshold_and_line(page, show, quake):
    show(quake)
    test = quake.trace.find("test", key="independent", about=["JohnCalls", "MaryCalls"])[0]
    go(page, test.step)
    expect(page.locator(".canvas .focus title")).to_have_text(["JohnCalls", "MaryCalls"])
    expect(page.locator(".canvas .given title")).to_have_text(["Alarm"])
    assert sum(map(int, page.locator(".stratum td b").all_inner_texts())) == 5000
    expect(page.locator(".verdict .pill")).to_have_text("independent")
    expect(page.locator(".null")).to_contain_text(f"threshold {chdtri(test.numbers['df'], 0.05):.3g}")
    expect(page.locator(".code .on")).to_contain_text("test X against Y given")


def test_neighbourhoods_and_mistakes(page, show, alarm, alarm_rows):
    result = cnb.cln_mb(alarm_rows)
    player = show(result, truth=alarm)
    wrong = cnb.compare(result, alarm)
    expect(page.locator(".edge.missing")).to_have_count(len(wrong.missing))
    expect(page.locator(".edge.extra")).to_have_count(len(wrong.extra))
    page.get_by_role("tab", name="Mistakes").click()
    page.locator(".notes .link").first.click()
    assert int(player.get_attribute("data-step")) in result.trace.steps(about=wrong.extra[0])

    ring = result.trace.find("neighbourhood", key="radius", about=["HR"])[-1]
    go(page, ring.step)
    distances = result.trace.replay(ring.step).distances("HR", 2)
    for role, distance in (("near", 1), ("far", 2)):
        names = page.locator(f".canvas .{role} title").all_text_contents()
        assert set(names) == {name for name in distances if distances[name] == distance}
    expect(page.locator(".canvas .node.dim")).to_have_count(36 - len(distances))
    expect(page.locator(".tests b")).to_have_text(f"{(result.trace.tests.index <= ring.step).sum():,}")
    go(page, result.trace.find("neighbourhood", key="blanket", about=["LVFAILURE"])[0].step)
    spouses = result.blankets["LVFAILURE"] - set(result.graph.neighbours("LVFAILURE"))
    assert set(page.locator(".canvas .spouse title").all_text_contents()) == spouses != set()
    go(page, 5)
    expect(page.locator(".matrix")).to_be_visible()


def test_a_blanket_found_before_its_edges_still_tells_neighbours_from_spouses(page, show):
    result = cnb.markov_blanket(cnb.Oracle(cnb.Graph(directed=DAG)), "a", method="iamb")
    show(result)
    go(page, result.trace.steps("neighbourhood", key="blanket", about=["a"])[-1])
    expect(page.locator(".rings .neighbour title")).to_have_text(["c"])
    expect(page.locator(".rings .spouse title")).to_have_text(["b"])


def test_peeling_shows_fits_and_layers(page, show):
    network = cnb.datasets.simulate(DAG, "non-gaussian")
    result = cnb.af(network.sample(600), network.graph.skeleton(), "likelihood")
    show(result)
    go(page, result.trace.steps("score", key="direction")[-1])
    expect(page.locator(".cloud")).to_have_count(4)
    go(page, result.trace.steps("peel")[-1])
    expect(page.locator(".list .layer")).to_have_text(["1ab", "2c", "3de"])


def test_find_zoom_and_pan(page, show):
    graph = cnb.datasets.random_dag(200)
    show(cnb.discover(cnb.Oracle(graph), lambda run: [run.orient(*arrow) for arrow in sorted(graph.directed)]))
    small = node(page, "x124").bounding_box()["width"]
    page.get_by_label("Find a column").fill("x123")
    page.keyboard.press("Enter")
    expect(page.locator(".canvas .picked title")).to_have_text("x123")
    assert node(page, "x124").bounding_box()["width"] > 1.2 * small
    before = node(page, "x123").bounding_box()
    page.mouse.move(200, 300)
    page.mouse.down()
    page.mouse.move(260, 300, steps=3)
    page.mouse.up()
    assert node(page, "x123").bounding_box()["x"] == pytest.approx(before["x"] + 60, abs=1)
    page.get_by_label("Show the whole graph").click()
    assert node(page, "x124").bounding_box()["width"] == pytest.approx(small, abs=1)


def sweep(page, result, truth=None):
    """Draw every step, backwards, and hold the browser's sentences, marks and lights against Python's."""
    seen = page.evaluate(
        """() => { const player = PLAYER, seen = [];
        const all = (selector, read) => [...player.element.querySelectorAll(`.canvas ${selector}`)].map(read);
        const look = (element) => element.classList[1] ?? "";
        const ends = (edge) => ['.head', 'circle', '.lean'].map((part) => edge.querySelectorAll(part).length);
        for (let step = player.trace.length - 1; step >= 0; step--) {
          player.go(step);
          seen.unshift([
            player.trace.sentence(step),
            all('.edge.present', (edge) => [edge.dataset.edge, ...ends(edge)]),
            all('.node', (node) => [node.dataset.name, look(node)]).filter(([, look]) => look),
            all('.edge', look).filter((look) => !['present', 'dim'].includes(look)),
            /NaN|undefined/.test(player.element.innerHTML),
          ]);
        }
        return seen }""".replace("PLAYER", PLAYER)
    )
    scenes = Scenes(result.explainer, truth)
    for event, (sentence, edges, nodes, lit, broken) in zip(result.trace, seen):
        graph, guess = (result.trace.replay(event.step, best_guess) for best_guess in (False, True))
        drawn = [
            [f"{a} {DRAWN[link]} {b}", link.count(">") + link.count("<"), link.count("o"), sum(leaning)]
            for a, link, b in graph.marked
            for leaning in [(leans(graph, guess, a, b), leans(graph, guess, b, a))]
        ]
        scene = scenes.at(event.step)
        assert (sentence, sorted(edges), broken) == (str(event), sorted(drawn), False), result.method
        assert dict(nodes) == {name: light.look for name, light in scene.nodes.items()}, event
        assert sorted(lit) == sorted(light.look for light in scene.edges.values()), event


def test_every_kind_of_step_of_every_method_matches_python(page, show):
    """The views know an event only by its kind and role, so a method with no new ones is passed over."""
    seen = set()
    tables = {"continuous": "non-gaussian", "categorical": "categorical"}
    for name, method in catalogue().items():
        table = cnb.datasets.simulate(DAG, tables[next(kind for kind in tables if kind in method.tables)]).sample(120)
        result = cnb.discover(table, name, time_limit=0.2)
        if new := {(form.kind, form.role) for form in result.trace.forms} - seen:
            seen |= new
            show(result, include_rows=True)
            sweep(page, result)


def test_unusual_runs_play(page, show):
    def own_method(run):
        run.add("a", "b")
        run.record(cnb.Kind.CONFLICT, "Unsure of {a} and {b}.", "a", "b")
        run.record(cnb.Kind.NEIGHBOURHOOD, "Nothing near {a}.", "a")
        run.orient("c", "d")
        run.lean("c", "d", "{a} only leans to {b}.")
        for end, mark in [("ab", "arrow"), ("ba", "circle"), ("ba", "arrow")]:
            run.mark(*end, mark, "Mark {b}'s end.")

    def stop(event):
        if event.step == 20:
            raise cnb.Stop

    table = cnb.datasets.simulate(DAG).sample(100)
    for result in [
        cnb.pc(cnb.Oracle(cnb.Graph(directed=DAG))),
        cnb.pc(cnb.datasets.penguins().iloc[::9]),
        cnb.pc(table, test=lambda x, y, given: None if given.size else 0.01),
        cnb.pc(table, test="hsic", on_step=stop),
        cnb.discover(table, own_method),
        cnb.discover(cnb.Oracle(cnb.Graph(directed=["da", "ba", "ac", "bc"])), "fci"),
        cnb.discover(table, lambda run: None),
        cnb.bootstrap(table, runs=4, method="pc"),
    ]:
        show(result, include_rows=len(result.trace) % 2)
        sweep(page, result)
    asia = cnb.datasets.network("asia")
    determined = cnb.pc(asia.sample(2000), keep_redundant=True)
    assert determined.trace.find("test", key="determined")
    show(determined, truth=asia)
    sweep(page, determined, asia.graph)


def test_charts_from_rows_match_pythons(page, show):
    result = cnb.pc(cnb.datasets.penguins())
    show(result, include_rows=True)
    for test in result.trace.find("test")[::7]:
        go(page, test.step)
        wanted = Evidence(result.table, include_rows=True).charts(test)
        if wanted[0]["type"] == "cloud":
            assert page.locator(".cloud .note").all_inner_texts() == [c["note"] for c in wanted if c["note"]]
        elif all(result.table[name].categorical for name in test.nodes):
            counts = np.ravel([stratum["observed"] for stratum in wanted[0]["strata"]])
            assert page.locator(".stratum td b").all_inner_texts() == list(map(str, counts))


def test_names_stay_text(page, show):
    table = cnb.datasets.simulate(DAG, "categorical").sample(2000).set_axis(AWKWARD, axis=1)
    result = cnb.pc(table)
    show(result, title=AWKWARD[0])
    assert sorted(page.locator(".canvas .node title").all_text_contents()) == sorted(AWKWARD)
    assert page.title() == AWKWARD[0]
    sweep(page, result)
    page.locator("[data-pair]").first.click()
    expect(page.locator(".why h4")).to_contain_text(result.why(*result.edges.iloc[0, :2]).headline)
    expect(page.locator("img[src=x]")).to_have_count(0)


def test_the_theme_follows_the_system_and_the_page_reads_without_script(browser, quake, tmp_path):
    if browser.browser_type.name == "firefox":
        pytest.skip("Playwright cannot set an ordinary Firefox's colour scheme.")
    address = quake.to_html(tmp_path / "report.html").as_uri()
    dark = open_page(browser, color_scheme="dark")
    dark.goto(address)
    expect(dark.locator(".player")).to_have_css("background-color", "rgb(20, 24, 31)")
    dark.get_by_label("Light or dark").click()
    expect(dark.locator(".player")).to_have_css("background-color", "rgb(255, 255, 255)")
    still = open_page(browser, java_script_enabled=False)
    still.goto(address)
    expect(still.locator("#player img")).to_be_visible()
    expect(still.locator("table").first).to_contain_text("Burglary")
    for page in (dark, still):
        page.context.close()


def test_frequencies_do_not_cover_each_other_and_why_has_room_at_the_end(page, show):
    show(cnb.bootstrap(cnb.datasets.penguins(), runs=3))
    spots = page.locator(".edge text").evaluate_all("all => all.map(t => [+t.getAttribute('x'), +t.getAttribute('y')])")
    assert len(spots) > 10
    assert all(abs(x - u) > 30 or abs(y - v) > 12 for at, (x, y) in enumerate(spots) for u, v in spots[:at])
    page.locator("[data-pair]").first.click()
    assert page.locator(".notes").bounding_box()["height"] > 0.9 * page.locator(".side").bounding_box()["height"]
