"""Stopping, options and explanations."""

import signal

import numpy as np
import pandas as pd
import pytest

import causal_nb as cnb
from causal_nb import launch
from causal_nb.table import files

COLLIDER = cnb.Oracle(cnb.Graph(directed=[("a", "c"), ("b", "c"), ("c", "d")]))


def test_an_interrupt_returns_what_there_is(alarm_rows):
    def interrupt(event):
        if event.kind == "remove":
            raise KeyboardInterrupt

    result = cnb.pc(alarm_rows, on_step=interrupt)
    assert result.partial and result.interrupted and result.graph == result.trace.replay()


@pytest.mark.parametrize(("limit", "cause"), [({"time_limit": 1e-9}, "time limit"), ({"max_tests": 700}, "700 tests")])
def test_a_limit_gives_a_partial_result_that_says_so(alarm_rows, limit, cause):
    result = cnb.pc(alarm_rows, **limit)
    assert result.partial and cause in result.notes[0] and cause in str(result.why("HR", "CO"))


def test_a_limit_that_passes_during_the_reading_is_refused_by_name(monkeypatch, tmp_path, alarm_rows):
    monkeypatch.setattr(launch, "GRACE", 0)
    alarm_rows.to_csv(path := tmp_path / "alarm.csv", index=False)
    for source in alarm_rows, path:
        with pytest.raises(cnb.DataError, match="^The time limit passed while the table was being read"):
            cnb.pc(source, time_limit=1e-9)


def test_an_interrupt_inside_the_parser_is_no_fault_of_the_file(monkeypatch, tmp_path, alarm_rows):
    def parse(text, **options):
        monkeypatch.setattr(files, "tick", lambda: signal.raise_signal(signal.SIGINT))
        return read_csv(text, **options)

    read_csv = pd.read_csv
    monkeypatch.setattr(pd, "read_csv", parse)
    alarm_rows.to_csv(path := tmp_path / "alarm.csv", index=False)
    with pytest.raises(KeyboardInterrupt):
        cnb.pc(path)


def test_events_are_read_only():
    event = cnb.pc(COLLIDER).trace.find("test")[0]
    with pytest.raises(AttributeError):
        event.a = "z"
    with pytest.raises(TypeError):
        event.numbers["p_value"] = 1


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda t: cnb.discover("no-such-file.csv"), "no-such-file.csv"),
        (lambda t: cnb.discover(pd.DataFrame()), "0 rows"),
        (lambda t: cnb.discover(t, method="cln_mb"), "no method named 'cln_mb'. Did you mean 'cln-mb'"),
        (lambda t: cnb.pc(t, test="gsq"), "no test named 'gsq'"),
        (lambda t: cnb.pc(t, alpha=5), "alpha must be a number between 0 and 1"),
        (lambda t: cnb.pc(t, maxorder=2), "Did you mean 'max_order'"),
        (lambda t: cnb.pc(t).why("Smoker", "cancer"), "Did you mean 'Cancer'"),
        (lambda t: cnb.pc(t).why("Smoker", "Smoker"), "two different"),
        (lambda t: cnb.pc(t).blankets, "no Markov blankets"),
        (lambda t: cnb.markov_blanket(t, "Nothing"), "no column named 'Nothing'"),
        (lambda t: cnb.ci_test(t, "Smoker", "Cancer", ["Smoker"]), "different columns"),
        (lambda t: cnb.pc(t, knowledge=cnb.Knowledge([("Smokr", "Cancer")])), "Smokr"),
        (lambda t: cnb.Knowledge([("a", "b")], [("a", "b")]), "both requires and forbids"),
        (lambda t: cnb.Oracle(cnb.Graph(directed=["ab", "bc", "ca"])), "form a cycle"),
    ],
)
def test_bad_input_is_refused_with_its_cause(call, message):
    with pytest.raises(cnb.DataError, match=message):
        call(cnb.datasets.network("cancer").sample(500))


def test_why_follows_an_arrow_back_to_the_test_under_it():
    result = cnb.pc(COLLIDER)
    chain = [result.trace[step] for step in result.why("d", "c").steps]
    assert [event.key for event in chain[:3]] == ["meek-1", "collider", "independent"]
    assert (chain[2].a, chain[2].b, chain[2].nodes) == ("a", "b", ())


def test_why_quotes_the_separator_and_the_weakest_test(alarm_rows):
    result = cnb.pc(alarm_rows)
    for (x, y), tests in result.trace.tests.groupby(["x", "y"]):
        if result.graph.adjacent(x, y):
            assert tests.p_value[tests.index.isin(result.why(x, y).steps)].max() == tests.p_value.max()
        else:
            assert tests.index[tests.independent.fillna(False)][0] in result.why(x, y).steps


def test_why_names_the_screen_and_the_radius_for_a_pair_that_was_never_tested(alarm_rows):
    text = str(cnb.cln_mb(alarm_rows).why("HISTORY", "PAP"))
    assert "under the screen's cut" in text and "steps from" in text


def test_names_stay_text_in_an_explanation():
    table = cnb.datasets.simulate([("{b}", "<script>")]).sample(100)
    why = cnb.pc(table).why("{b}", "<script>")
    assert "<script> and {b} are dependent" in str(why) and "<script>" not in why._repr_html_()


def test_a_learners_own_algorithm_is_traced():
    def correlation_graph(run):
        with run.stage("Link what is dependent"):
            for x, y in [("a", "b"), ("a", "c")]:
                (answer,) = run.ask([(x, y, [])])
                if answer.dependent:
                    run.add(x, y, "{a} and {b} move together.", because=answer.step)

    result = cnb.discover(COLLIDER, correlation_graph)
    assert result.graph.edges == [("a", "c")] and "a and c move together" in str(result.why("c", "a"))
    assert result.trace.tests.stage.tolist() == ["Link what is dependent"] * 2


def test_forbidding_the_ends_of_a_chain_invents_no_collider():
    chain = cnb.datasets.simulate([("x", "y"), ("y", "z")]).sample(2000)
    for method in ("pc", "discover"):
        result = cnb.discover(chain, method, knowledge=cnb.Knowledge(forbidden=[("x", "z"), ("z", "x")]))
        assert result.graph == cnb.Graph(undirected=[("x", "y"), ("y", "z")])
        assert "knowledge" in str(result.why("x", "z"))


def test_knowledge_that_forces_a_cycle_loses_an_edge():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(2000, 4)) @ np.vstack([np.eye(3), np.ones(3)]))
    result = cnb.pc(table, knowledge=cnb.Knowledge(forbidden=[(1, 0), (2, 1), (0, 2)]))
    assert len(result.graph.directed) == len(result.graph.edges) == 2


def test_marks_and_leans_keep_within_the_knowledge():
    run = cnb.Run(COLLIDER.table(), knowledge=cnb.Knowledge(required=[("c", "d")], forbidden=[("c", "a")]))
    for cause, effect in ("a", "c"), ("b", "c"), ("c", "d"):
        run.orient(cause, effect)
        run.lean(cause, effect, "Not firm.")
    assert run.graph == cnb.Graph(directed=[("a", "c"), ("c", "d")], undirected=[("b", "c")])
    run.mark("c", "a", "circle", "Something hidden may cause both.")
    run.mark("d", "c", "circle", "Something hidden may cause both.")
    assert (run.graph.mark("c", "a"), run.graph.mark("d", "c")) == ("circle", "tail")
    assert [event.kind for event in run.trace][1::2] == ["conflict", "lean", "conflict", "conflict"]


@pytest.mark.parametrize(
    ("slip", "message"),
    [
        (lambda run: run.ask(("a", "b", [])), "a list of questions"),
        (lambda run: run.ask("a", "b", []), "a list of questions"),
        (lambda run: run.ask([("a", "b")]), "a list of questions"),
        (lambda run: run.ask([("a", "b", "c")]), "a list of questions"),
        (lambda run: run.ask([("a", "b", ["a"])]), "different columns"),
        (lambda run: run.ask([("a", "b", ["cc"])]), "no column named 'cc'"),
        (lambda run: run.orient("a", "B"), "no column named 'B'"),
        (lambda run: run.add("a", "b", because=run.ask([("a", "b", [])])[0]), "because=answer.step"),
        (lambda run: run.add("a", "b", because="they move together"), "because=answer.step"),
        (lambda run: run.remove("a", "b", 0), "The reason is a sentence"),
    ],
)
def test_a_slip_in_a_learners_algorithm_is_shown_the_right_form(slip, message):
    with pytest.raises(cnb.DataError, match=message):
        cnb.discover(COLLIDER, slip)
