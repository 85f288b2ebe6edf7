"""The pseudocode says what its code does: each event lights the line that was running, and fits that line's words."""

import inspect
import linecache
import re
import runpy
import sys
from collections import Counter
from functools import cache, partial
from importlib import import_module
from itertools import islice
from pathlib import Path
from traceback import walk_stack
from typing import NamedTuple

import numpy as np
import pytest
from hidden_causes import EXACT_ALPHA, exact_table, random_case

import causal_nb as cnb
from causal_nb.algorithms.catalogue import catalogue
from causal_nb.datasets import random_dag, simulate
from causal_nb.events import Form, Reason, Stage
from causal_nb.pseudocode import COMMENT, OPENS_STAGE, Line, lit_line, read, tags
from causal_nb.run.recorder import Recorder
from causal_nb.trace import Trace

PACKAGE = Path(cnb.__file__).parent
MAY_LIGHT_NOTHING = {"begin", "notice", "forbidden", "required", "overruled"}  # any line can meet the knowledge
VERBS = {  # a line has one of these words if, and only if, it causes such events
    "test": "test",
    "add": "add|link",
    "remove": "remove",
    "orient": "point|draw|redraw|reverse",
    "unorient": "rub|redraw",
}
NOT_EVENTS = {"gave-way"}  # it takes the arrow or the whole edge, as the knowledge allows


class Sighting(NamedTuple):
    """An event as it was made, with the line that it lights and the innermost tagged lines that were running."""

    form: Form
    lit: Line | None
    running: list[Line]
    evidence: set[str]  # the verdicts of the tests that it cites


@cache
def statement(file, first):
    """The rows of the statement or clause that starts at this one."""
    source = linecache.getlines(file)
    deeper = re.compile(rf"\s*$| {{{len(source[first - 1]) - len(source[first - 1].lstrip())}}}[ )\]}}]")
    return range(
        first, next((row for row, text in enumerate(source[first:], first + 1) if not deeper.match(text)), 10**6)
    )


def sight(run, form, because, stack):
    codes = [run.trace.forms[run.trace.rows[7 * step]].code for step, _ in run._stages]
    evidence = run.trace, because
    if not (found := lit_line(codes, form)):
        return Sighting(form, None, [], evidence)
    lines = run._stages[found[0]][1].lines
    for file, row in stack:
        if around := [x for x in lines if tags(x.text) and x.file == file and row in statement(file, x.rows[0])]:
            return Sighting(form, lines[found[1]], [x for x in around if x.rows is around[-1].rows], evidence)
    return Sighting(form, lines[found[1]], [], evidence)


def watch(*runs):
    """The events of these runs, seen one at a time or a batch at a time as their rows are made."""
    seen, recorders, counts = [], [], Counter()
    start, add, prepare = Recorder.__init__, Trace.add, Trace.prepare

    def started(run, *arguments, **options):
        start(run, *arguments, **options)
        recorders.append(run)

    def see(trace, form, because):
        stack = tuple((frame.f_code.co_filename, row) for frame, row in islice(walk_stack(sys._getframe()), 20))
        counts[form, stack] += 1
        if form.kind != "end" and counts[form, stack] <= 5:  # the rest would be much the same
            seen.append(sight(next(run for run in recorders[::-1] if run.trace is trace), form, because, stack))

    def added(trace, form, a, b, nodes, because, numbers):
        see(trace, trace.forms[form], because)
        return add(trace, form, a, b, nodes, because, numbers)

    def prepared(trace, forms, ends, nodes, because, numbers):
        for form in set(np.broadcast_to(forms, len(ends)).tolist()):
            see(trace, trace.forms[form], because.ravel().tolist())
        return prepare(trace, forms, ends, nodes, because, numbers)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Recorder, "__init__", started)
        patch.setattr(Trace, "add", added)
        patch.setattr(Trace, "prepare", prepared)
        for run in runs:
            run()
    return [sighting._replace(evidence=verdicts(*sighting.evidence)) for sighting in seen]


def verdicts(trace, steps):
    """Read after the run, since a batch cites tests that are recorded with it."""
    return {event.key for event in map(trace.event, steps) if event.kind == "test"}


def cases(name):
    """Small noisy runs of a method, with and without knowledge, so that its rarer lines have their turn."""
    method, slow = catalogue()[name], name in ("cgnn", "bf1", "bf2", "resit")
    dag = random_dag(4, 2, seed=1) if slow else random_dag(9, 3, seed=1)
    numbers = simulate(dag, "non-gaussian", seed=1).sample(300)
    knowledge = cnb.Knowledge(required=[("x0", "x1")], forbidden=[("x1", "x2"), ("x2", "x1"), ("x3", "x2")])
    yield numbers, {"steps": 5} if name == "cgnn" else {}
    if name in ("af", "bm-hsic"):  # with no skeleton they would only repeat the default method
        yield numbers, {"skeleton": cnb.equivalence_class(dag)}
        yield simulate(dag, "additive", seed=2).sample(100), {"skeleton": dag.skeleton()}
        return
    if not slow:
        yield numbers, {"knowledge": knowledge}
        yield numbers, {"knowledge": cnb.Knowledge(forbidden=sorted(dag.directed)[::2])}
        yield numbers, {"knowledge": cnb.Knowledge(tiers=[dag.nodes[1:4], dag.nodes[4:]], exogenous=dag.nodes[:1])}
        yield simulate(random_dag(10, 4, seed=2), "additive", seed=2).sample(200), {}
        yield cnb.datasets.network("sachs").sample(300) if "categorical" in method.tables else numbers[:40], {}
    if name == "fci":
        yield from ((exact_table(*random_case(seed)), {"alpha": EXACT_ALPHA}) for seed in (1, 5, 7, 10, 85))
    if name == "discover":
        yield simulate(random_dag(12, 9, seed=1), seed=1).sample(150), {}  # crowded with borderline pairs
        yield simulate(["ab", "ub", "uc", "dc"], hidden="u").sample(2000), {"hidden": True}
        yield simulate(["da", "ba", "ac", "bc"]).sample(2000), {"hidden": True}
        yield numbers, {"hidden": True}
        yield cnb.datasets.network("alarm").sample(300), {}
        yield cnb.datasets.network("insurance").sample(300), {}
        labels = cnb.datasets.network("asia").sample(500)
        yield labels.mask(np.random.default_rng(0).random(labels.shape) < 0.05), {}


@cache
def sightings(name):
    runs = [partial(cnb.discover, table, name, **options) for table, options in cases(name)]
    if name == "eamb":  # with one target, the other columns' searches are still to do
        runs.append(partial(cnb.markov_blanket, cnb.datasets.network("child").sample(1000), "Disease", name, k=1))
    if name == "pc":
        runs.append(partial(cnb.bootstrap, runs[0].args[0], runs=1, method=name))
    return watch(*runs)


def words(line):
    return line.text.partition("  # ")[0].lower()


def says(line, verbs):
    return bool(re.search(rf"(^|[,:;] |\b(and|or|may|then|but|so) )({verbs})\b", words(line)))


def faults(seen):
    for form, lit, running, evidence in seen:
        about = f"{form.kind} {form.key!r}"
        if not lit:
            yield from [f"no line has a tag for {about}"] * MAY_LIGHT_NOTHING.isdisjoint((form.key, form.kind))
            continue
        if not form.code and not any(lit is line for line in running):  # a new stage shows its own code
            yield f"{about} lights {lit.text!r}, but came from {[line.text for line in running]}"
        if form.kind in VERBS and form.key not in NOT_EVENTS and not says(lit, VERBS[form.kind]):
            yield f"{lit.text!r} does not say {VERBS[form.kind]!r}, but caused {about}"
        for verdict, opposite in ("independent", "dependent"), ("dependent", "independent"):
            if evidence == {opposite} and re.search(rf"\b{verdict}\b", words(lit)):
                yield f"{lit.text!r} says {verdict}, but the tests behind {about} found the opposite"


@pytest.mark.parametrize("name", catalogue())
def test_each_event_lights_the_line_that_caused_it_and_fits_its_words(name):
    found = sorted(set(faults(sightings(name))))
    assert not found, "\n".join(found)


def sources():
    for path in sorted(PACKAGE.rglob("*.py")):
        if "#: " in (text := path.read_text(encoding="utf-8")) or ".stage(" in text:
            module = ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts)
            yield str(path), text.splitlines(), vars(import_module(module))


def test_every_line_is_in_a_stage_and_every_tag_is_used():
    """A tag counts as used if a run above lit it, or if its own statement names a reason or a stage of that key."""
    written, shown, namespaces = set(), {}, {}
    for file, rows, names in sources():
        namespaces[file] = names
        written |= {(file, text[found.end() :]) for text in rows if (found := COMMENT.match(text))}
        assert not [stage.key for stage in names.values() if isinstance(stage, Stage) and stage.code], file
        for row in (row for row, text in enumerate(rows, 1) if OPENS_STAGE.match(text)):
            lines = list(read(file, row, names, set()))
            assert lines, f"the stage at {file}:{row} has no pseudocode"
            shown |= {(line.file, line.text): line for line in lines}
    assert written == set(shown)

    seen = [sighting for name in catalogue() for sighting in sightings(name) if sighting.lit]
    used = {(lit.file, lit.text, tag) for form, lit, *_ in seen for tag in (form.key, form.kind)}
    unused = []
    for (file, text), line in shown.items():
        keys = keys_named(
            "".join(linecache.getline(file, row) for row in statement(file, line.rows[0])), namespaces[file]
        )
        unused += [(text, tag) for tag in tags(text) if tag not in keys and (file, text, tag) not in used]
    assert not unused, "\n".join(map(str, unused))


def keys_named(code, names, depth=2):
    """The keys of the reasons and stages that some code names, itself or in the package's functions that it calls."""
    keys = set()
    for found in map(names.get, set(re.findall(r"\w+", re.sub("#.*", "", code)))):
        keys |= {
            x.key for x in (found.values() if isinstance(found, dict) else [found]) if isinstance(x, Reason | Stage)
        }
        if depth and inspect.isfunction(found) and found.__module__.startswith("causal_nb"):
            keys |= keys_named(inspect.getsource(found), found.__globals__, depth - 1)
    return keys


def test_a_line_promises_no_change_that_its_code_never_makes():
    caused = {}
    for form, lit, *_ in (sighting for name in catalogue() for sighting in sightings(name) if sighting.lit):
        caused.setdefault(lit.text, (lit, set()))[1].add(form.kind)
    promised = [
        (line.text, kind)
        for line, kinds in caused.values()
        for kind in ("add", "remove")
        if kind not in kinds and says(line, VERBS[kind]) and not kinds <= {"note"}
    ]
    assert not promised


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ("if they are independent, remove X – Y", "if they are DEPENDENT, add an arrow", "does not say 'remove'"),
        ("if they are independent", "if they are dependent", "found the opposite"),
        ("batch.remove(batch.independent", "batch.remove(batch.dependent", "found the opposite"),
        ("  # separated", "", "no line has a tag"),
        ("every pair  # connect", "every pair  # connect separated", "but came from"),
    ],
)
def test_a_drift_in_pc_is_caught(old, new, fault, tmp_path):
    source = (PACKAGE / "algorithms/constraint/pc.py").read_text(encoding="utf-8")
    source = source[: source.index("@method")] + source[source.index("def pc") :].replace(old, new)
    (path := tmp_path / "drifted.py").write_text(source, encoding="utf-8")
    drifted = runpy.run_path(str(path))["pc"]
    seen = watch(lambda: cnb.discover(cnb.Oracle(random_dag(5, 2)), drifted))
    assert any(fault in found for found in faults(seen))


def link_the_dependent(run):
    with run.stage("Link"):
        #: for each pair X, Y:
        for x, y in ("a", "b"), ("a", "c"):
            link_if_dependent(run, x, y)
        #: stop


def link_if_dependent(run, x, y):
    #: test X against Y  # test
    (answer,) = run.ask([(x, y, [])])
    #: if they are dependent:
    if answer.dependent:
        #: link them  # add
        run.add(x, y)


def test_a_users_comments_become_pseudocode_too():
    result = cnb.discover(cnb.Oracle(cnb.Graph("abc", [("a", "c")])), link_the_dependent)
    assert result.trace[0].form.code.splitlines() == [
        "for each pair X, Y:",
        "    test X against Y  # test",
        "    if they are dependent:",
        "        link them  # add",
        "stop",
    ]
