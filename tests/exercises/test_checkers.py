"""The checkers on the answers that students are likely to give: none that is wrong passes, and the feedback is true."""

from itertools import combinations

import numpy as np
import pytest
from lessons_running import EXERCISES
from scipy import stats

import causal_nb as cnb
from causal_nb.exercises import Lesson


@pytest.mark.parametrize(("number", "name"), EXERCISES)
def test_a_wrong_answer_fails_with_its_own_explanation(number, name):
    lesson = Lesson(number)
    right = lesson.exercises[name].get("answer")
    for wrong in lesson.exercises[name].get("wrong", []):
        if "is" in wrong:
            answer = wrong["is"]
        elif "above" in wrong:
            answer = round(100 * right)
        else:
            answer = [each for each in right if each != wrong.get("lacks")] + [wrong.get("has")] * ("has" in wrong)
        feedback = lesson.check(name, answer)
        assert (feedback.right, feedback.says) == (False, wrong["says"])
    for junk in (None, -77, "<b>", ["<b>"], [("x", "y")], float("nan"), {}, len, cnb.datasets.penguins()):
        feedback = lesson.check(name, junk)
        assert feedback.right is False
        assert "<b>" not in feedback._repr_html_().split("</b>", 1)[1]


def stops_at_once(event):
    raise cnb.Stop


def forgets_to_return(x, y, given=None):
    stats.spearmanr(abs(x), abs(y))


def removing(how):
    """An algorithm that links each node to its blanket, and then calls `how` on each edge."""

    def algorithm(run):
        for x, y in combinations(run.names, 2):
            if run.ask([(x, y, set(run.names) - {x, y})])[0].dependent:
                run.add(x, y)
        for x, y in run.graph.edges:
            how(run, x, y)

    return algorithm


def behind_the_trace(run, x, y):
    if run.ask([(x, y, [])])[0].independent:
        run.graph.remove(x, y)


def by_name(run, x, y):
    if (x, y) == ("Burglary", "Earthquake"):
        run.remove(x, y)


LIKELY = [
    (1, "adjusted", (81 / 87 + 192 / 263) / 2, "plain average"),
    (1, "adjusted", 0.831, "plain average"),
    (1, "adjusted", 0.83, "three decimal places"),
    (1, "adjusted", 83, "percentage"),
    (1, "adjusted", "0.833", "one number"),
    (1, "miracle", 0.5, "too high"),
    (1, "miracle", True, "one number"),
    (2, "block", ["smoke", "either", "dysp"], "does separate them"),
    (2, "block", ["smoking"], "Did you mean 'smoke'"),
    (2, "block", ["smoke", "lung"], "no choice named 'lung'"),
    (2, "open", ["either", "x-ray", "dysp"], "Did you mean 'xray'"),
    (3, "many", 0.05 * 40 * 40 / 2, "not with itself"),
    (3, "many", 0.05 * 40 * 39, "twice"),
    (4, "by hand", [("a", "c"), ("b", "c"), ("c", "e")], "no choice named 'e'"),
    (4, "by hand", [("a", "c", "b")], "a list of arrows"),
    (4, "by hand", ["a -> c"], "a list of arrows"),
    (4, "experiment", [("smoke", "bronchitis")], "Did you mean 'bronc'"),
    (5, "find", ["TPR", "sucA"], "sucA should not be there, and 3 still to find"),
    (8, "danger", ("s", "t"), "a list of arrows"),
    (11, "order", cnb.Knowledge(), "still allows smoking → age"),
    (11, "order", cnb.Knowledge(tiers=[["age", "smoking"], ["tar", "cough"]]), "still allows smoking → age"),
    (11, "order", cnb.Knowledge(tiers=[["cough"], ["tar"], ["smoking"], ["age"]]), "rules out age → smoking"),
    (11, "order", cnb.Knowledge(tiers=[["age"], ["smoke"], ["tar"], ["cough"]]), "Did you mean 'smoking'"),
    (11, "order", cnb.Knowledge(required=[("age", "smoking"), ("smoking", "tar"), ("tar", "cough")]), "requires"),
    (12, "spread", lambda x, y, given: 0.0, "20 of 20 independent pairs"),
    (12, "spread", lambda x, y, given: 1.0, "only 0 of 20"),
    (12, "spread", lambda x, y, given: stats.levene(x, y).pvalue, "independent pairs dependent"),
    (12, "spread", lambda x, y, given: stats.normaltest(y).pvalue, "independent pairs dependent"),
    (12, "spread", lambda x, y, given: stats.pearsonr(x, y).pvalue, "Compare the sizes"),
    (12, "spread", lambda x, y, given: stats.pearsonr(abs(x), abs(y)).statistic, "Return a p-value"),
    (12, "spread", lambda x, y, given: 1 / 0, "division by zero"),
    (12, "spread", forgets_to_return, "`return p_value`"),
    (12, "units", lambda x, y: y.var() - x.var(), "divided by 1000"),
    (12, "units", lambda x, y: 1, "same answer"),
    (12, "units", lambda x, y: stats.skew(x) - stats.skew(y), "in only"),
    (12, "units", lambda x, y: stats.skew(y) - stats.skew(x), "in only"),
    (12, "units", lambda x, y: stats.kurtosis(x) - stats.kurtosis(y), "in only 0 of 20"),
    (12, "units", forgets_to_return, "`return score`"),
    (12, "stop", lambda event: None, "nothing raised"),
    (12, "stop", stops_at_once, "after 0 removals"),
    (12, "divorce", lambda run: run.connect(), "kept Burglary – Earthquake"),
    (12, "divorce", lambda run: None, "lost the true edge"),
    (12, "divorce", removing(behind_the_trace), "run.remove"),
    (12, "divorce", removing(by_name), "kept Pollution – Smoker"),
    (12, "divorce", removing(lambda run, x, y: run.ask((x, y, []))), "a list of questions"),
    (12, "divorce", removing(lambda run, x, y: run.remove(x, y, because=run.ask([(x, y, [])])[0])), "answer.step"),
    (12, "divorce", removing(lambda run, x, y: run.remove(x, y.lower())), "Did you mean"),
]


@pytest.mark.parametrize(("number", "name", "answer", "complaint"), LIKELY)
def test_a_likely_mistake_is_named(number, name, answer, complaint):
    feedback = Lesson(number).check(name, answer)
    assert feedback.right is False
    assert complaint in feedback.says


@pytest.mark.parametrize(
    ("number", "name", "answer"),
    [
        (1, "adjusted", 0.833),
        (1, "adjusted", np.float32(0.832)),
        (1, "pills", " b"),
        (2, "block", ["Smoke"]),
        (2, "block", "smoke"),
        (4, "by hand", {("A", "C"), ("B", "C"), ("C", "D")}),
        (5, "find", ["hr", "strokevolume", "bp", "tpr"]),
        (12, "spread", lambda x, y, given: stats.pearsonr(x**2, y**2).pvalue),
        (12, "units", lambda x, y: bool(stats.kurtosis(x) < stats.kurtosis(y))),
    ],
)
def test_a_right_answer_passes_in_any_reasonable_form(number, name, answer):
    assert Lesson(number).check(name, answer).right


def test_the_feedback_on_every_conditioning_set_agrees_with_d_separation():
    oracle, lesson = cnb.Oracle(cnb.datasets.network("asia")), Lesson(2)
    names = lesson.exercises["block"]["names"]
    for given in (each for size in range(len(names) + 1) for each in combinations(names, size)):
        feedback = lesson.check("block", given)
        assert (feedback.right or "does separate" in feedback.says) == oracle.separated("lung", "bronc", given)


def test_a_teacher_can_bring_questions(tmp_path):
    (path := tmp_path / "mine.toml").write_text(
        '[exercise.sum]\nanswer = 4\notherwise = "Count."\nhint = "2 + 2"\nsolution = "answer = 4"\nwhy = "It is."'
    )
    assert repr(Lesson(path).check("sum", 5)) == "✗ Not yet. 5 is too high. Count."
    with pytest.raises(cnb.DataError, match="Did you mean 'sum'"):
        Lesson(path).check("summ", 4)
