"""A report as its reader meets it: on a laptop, on a phone and on paper."""

import re

import pytest
from driving import PLAYER, expect, go, inside, node, open_page

import causal_nb as cnb
from causal_nb.events import Kind, Reason, Role, Stage

DAG = [("a", "c"), ("b", "c"), ("c", "d"), ("c", "e")]
LONG = "How satisfied were you with the {} at your last visit?"
# The left edge of each of some words, where they first stand in an element's text.
PLACES = """(element, words) => words.map((word) => {
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT), range = new Range();
  while (!walker.nextNode().data.includes(word));
  const at = walker.currentNode.data.indexOf(word);
  range.setStart(walker.currentNode, at);
  range.setEnd(walker.currentNode, at + word.length);
  return range.getBoundingClientRect().x })"""


def graded(run):
    with run.stage(Stage("draft", "Draft", role=Role.DRAFT)):
        run.add("c", "e")
    for cause, effect in DAG[:3]:
        run.orient(cause, effect)
    for cause in "ab":
        run.record(Kind.NOTE, Reason("firm", "{a} → {b} is firm.", role=Role.FIRM), cause, "c")
    run.lean("c", "d", "{a} → {b} only leans.")


@pytest.fixture(scope="module")
def table():
    return cnb.datasets.simulate(DAG).sample(500)


@pytest.fixture(scope="module")
def wide(alarm_rows):
    return cnb.cln_mb(alarm_rows)


def test_a_report_opens_on_the_answer_and_a_column_lists_its_links(page, show, table):
    result = cnb.discover(table.assign(lab="A"), graded)
    effect = result.effect("a", "c")
    player = show(result)
    expect(page.locator(".key .entry")).to_have_text(["firm arrow", "direction open", "only leans this way"])
    for words in "Firm arrows: 2", "only lean one way: 1", "time order is known", "'lab'", str(effect).split("\n")[0]:
        expect(page.locator(".why")).to_contain_text(words)
    expect(page.locator(".timeline")).to_be_hidden()
    head, lean = (
        page.locator(f".canvas {part}").first.evaluate("e => e.getTotalLength()") for part in (".head", ".lean")
    )
    assert lean < head / 2

    node(page, "c").click()
    expect(page.locator(".why :is(h5, .chip)")).to_contain_text(
        ["Causes", "a", "b", "May be effects", "d", "open", "e"]
    )
    expect(page.locator(".canvas .related")).to_have_count(4)
    page.locator(".why .chip").first.click()
    expect(page.locator(".why .meaning")).to_contain_text("The arrow is firm")
    expect(page.get_by_text("Point a → c.")).to_be_hidden()
    page.get_by_text("More from the search").click()
    expect(page.get_by_text("Point a → c.")).to_be_visible()

    page.get_by_text("Overview").click()
    page.get_by_text("Replay the search").click()
    expect(player).to_have_attribute("data-step", "0")
    expect(page.locator(".draft")).to_be_visible()
    page.get_by_text("Show the answer").click()
    expect(page.locator(".draft")).to_have_count(0)


def test_arrows_between_hebrew_names_read_from_cause_to_effect(page, show, table):
    rain, hose, wet = names = ["גשם", "צינור", "רטוב"]
    result = cnb.pc(table[list("abc")].set_axis(names, axis=1))
    show(result)
    page.locator("[data-pair]").first.click()
    go(page, result.trace.steps("orient", about=[rain])[0])
    for part in ".why h4", ".why li", ".sentence", "#edges + table td":
        places = page.locator(part).first.evaluate(PLACES, [rain, "→", wet])
        assert places == sorted(places), part


def test_a_bootstrap_gives_an_arrow_its_own_share_and_the_edge_asked_about_stands_out(page, show):
    result = cnb.bootstrap(cnb.datasets.network("sachs").sample(1000), runs=4, method="pc")
    show(result)
    arrows = result.edges.query("directed")
    assert (arrows["frequency"] != arrows["arrow_frequency"]).any()
    for edge in arrows.itertuples():
        label = page.locator(f'[data-edge="{edge.source} → {edge.target}"] text')
        expect(label).to_have_text(f"{edge.frequency:.0%} ({edge.arrow_frequency:.0%})")
    page.locator("[data-pair]").first.click()
    expect(page.locator(".edge.chosen .line")).to_have_css("stroke", "rgb(28, 36, 51)")
    expect(page.locator("#edges ~ ul").first).to_contain_text("It says nothing of direction")


def test_no_repair_edge_outlasts_the_run_and_a_missing_picture_says_how_to_get_it(page, show):
    result = cnb.cln_mb(cnb.datasets.simulate(["ab", "cd"]).sample(300), connected=True)
    show(result)
    expect(page.locator(".canvas .scaffold")).to_have_count(0)
    go(page, result.trace.steps("add", key="repair")[0] + 1)
    expect(page.locator(".canvas .scaffold")).to_have_count(1)
    page.evaluate(f"{PLAYER}.evidence.charts.clear()")
    go(page, result.trace.steps("test")[0])
    expect(page.locator(".evidence")).to_contain_text("include_rows=True")


def test_a_winners_losers_are_not_painted_as_candidates(page, show):
    result = cnb.af(cnb.Oracle(cnb.Graph(directed=DAG)), DAG)
    show(result)
    go(page, result.trace.steps("propose")[0])
    expect(page.locator(".canvas .candidate title")).to_have_text(["a"])
    fills = [node(page, name).locator("rect").evaluate("rect => getComputedStyle(rect).fill") for name in "ac"]
    assert fills[0] != fills[1]


def test_the_player_lights_a_discriminating_path(page, show):
    result = cnb.discover(cnb.Oracle(cnb.Graph(directed=["da", "ba", "ac", "bc"])), "fci")
    show(result)
    go(page, result.trace.steps("mark", key="rule-4")[0])
    expect(page.locator(".canvas .edge:is(.path, .lit)")).to_have_count(3)
    expect(page.locator(".key")).to_contain_text("causes, or shares a hidden cause")


def test_find_takes_the_best_match_gives_the_keys_back_and_shows_a_pair(page, show, wide):
    show(wide)
    for _ in range(4):
        page.get_by_label("Zoom in").click()
    for typed in "co", "press":
        page.keyboard.press("/")
        page.keyboard.type(typed)
        page.keyboard.press("Enter")
    assert sorted(page.locator(".canvas .picked title").all_text_contents()) == ["CO", "PRESS"]
    assert all(inside(node(page, name), page.locator(".graph")) for name in ("CO", "PRESS"))


def test_long_names_long_sentences_and_bowed_edges_are_whole(page, show):
    names = [LONG.format(what) for what in ("food", "staff", "price", "room", "view")]
    chain = cnb.Graph(directed=[(a, b) for at, a in enumerate(names) for b in names[at + 1 :]])
    result = cnb.pc(cnb.Oracle(chain))
    show(result)
    assert " ".join(node(page, names[0]).locator("text").all_text_contents()).strip() == names[0]
    assert all(inside(part, page.locator(".graph")) for part in page.locator(".canvas :is(.line, .node)").all())
    go(page, result.trace.steps("test")[-1])
    assert inside(page.locator(".sentence p"), page.locator(".sentence"))


def test_an_arrowhead_stays_outside_a_wide_box_that_stands_close(page, show):
    show(cnb.discover(cnb.Oracle(cnb.Graph(directed=["ab"])), lambda run: run.orient("a", "b")))
    close = "Object.assign(player.trace, { centres: [[0, 0], [120, 0]], sizes: [[30, 25], [140, 25]] })"
    head = page.evaluate(f"player = {PLAYER}, {close}, player.graph.makeEdge(1, ['']).element.innerHTML")
    assert max(map(float, re.findall(r"[ML]([\d.]+),", head))) < 50


def test_paper_gets_the_whole_graph_and_every_number(page, show, wide):
    show(wide)
    page.get_by_label("Zoom in").click()
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    page.set_viewport_size({"width": 680, "height": 1000})  # A4 within its margins
    page.emulate_media(media="print")
    assert all(inside(part, page.locator(".graph")) for part in page.locator(".canvas .node").all())
    assert page.evaluate("document.documentElement.scrollWidth") <= 680


def test_a_phone_has_search_names_pinch_and_a_table_that_fits(browser, wide, tmp_path):
    phone = open_page(browser, has_touch=True)
    phone.set_viewport_size({"width": 375, "height": 700})
    phone.goto(wide.to_html(tmp_path / "report.html").as_uri())
    expect(phone.get_by_label("Find a column")).to_be_visible()
    expect(node(phone, "CO").locator("text").first).to_be_visible()
    assert phone.evaluate("document.documentElement.scrollWidth") <= 375
    if browser.browser_type.name == "chromium":  # the only one to which Playwright can send two fingers
        before, screen = node(phone, "CO").bounding_box()["width"], phone.context.new_cdp_session(phone)
        for kind, apart in ("touchStart", 30), ("touchMove", 60), ("touchMove", 90):
            fingers = [{"x": 187 + side * apart, "y": 300} for side in (-1, 1)]
            screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
        phone.wait_for_function(f"() => {PLAYER}.graph.moved")
        screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        assert node(phone, "CO").bounding_box()["width"] > 1.8 * before
    phone.context.close()
