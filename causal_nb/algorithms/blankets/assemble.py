"""What the blanket methods share: a way in for one target or for all, and the way from blankets to a skeleton.

That last step is reconstructed from the definition in Margaritis and Thrun, NIPS 1999.
"""

from collections.abc import Callable, Sequence
from inspect import Parameter, signature
from numbers import Real
from typing import Any

from causal_nb.algorithms.blankets.search import Blankets
from causal_nb.algorithms.catalogue import method
from causal_nb.algorithms.constraint.cln_mb import NO_ARROWS
from causal_nb.algorithms.constraint.sgs import remove_separated
from causal_nb.errors import DataError, known
from causal_nb.events import Kind, Reason, Role, Stage
from causal_nb.graph import Graph, pair
from causal_nb.run import Run

Finder = Callable[..., Blankets]

ASSEMBLE = Stage(
    "assemble",
    "From blankets to a skeleton",
    "A blanket holds spouses as well as neighbours. A spouse can be separated from the target; a neighbour cannot.",
)
KNOWN = Reason("known-member", "{b} is in the blanket of {a}: your required arrows make it a neighbour or a spouse.")
EITHER = Reason("either", "{b} joins the blanket of {a} by the OR rule, because {a} is in the blanket of {b}.")
BLANKET = Reason(
    "blanket",
    "The Markov blanket of {a}: {nodes}.",
    outside="{b} is not in the blanket found for {a}.",
    role=Role.BLANKET,
)
MUTUAL = Reason("mutual", "Link {a} – {b}: each is in the other's Markov blanket.")
MEMBER = Reason("member", "Link {a} – {b}: {b} is in the Markov blanket of {a}.")
ONE_SIDED = Reason("one-sided", "{b} is in the blanket found for {a}, but not the reverse, and an edge needs both.")


def blanket_method(name: str, **facts: str) -> Callable[[Finder], Finder]:
    """Register `find(run, tests, targets, max_order, **its own options)` for one target and for the whole graph."""

    def register(find: Finder) -> Finder:
        def one(run: Run, target: str, alpha: float = 0.01, max_order: int | None = None, **own: Any) -> None:
            learn(run, find, [target], alpha, max_order, "and", own)

        def whole(run: Run, alpha: float = 0.01, max_order: int | None = None, rule: str = "and", **own: Any) -> None:
            learn(run, find, run.names, alpha, max_order, known(rule, ("and", "or"), "rule"), own)

        own = [option for option in signature(find).parameters.values() if option.default is not Parameter.empty]
        for function in (one, whole):  # options are read off a method's signature
            shared = list(signature(function).parameters.values())[:-1]
            vars(function).update(__signature__=signature(function).replace(parameters=shared + own))
            function.__doc__ = find.__doc__
        assumes = "no hidden common causes; faithfulness"
        method(name, returns="blankets", assumes=assumes, blanket=one, **facts)(whole)
        return find

    return register


def learn(
    run: Run, find: Finder, targets: Sequence[str], alpha: float, max_order: int | None, rule: str, own: dict[str, Any]
) -> None:
    for option, share in own.items():
        if not isinstance(share, Real) or not 0 <= float(share) <= 1:
            raise DataError(f"{option} must be a number from 0 to 1, not {share!r}.")
    tests = run.tests(alpha)
    max_order = tests.largest_set(max_order)
    if len(targets) > 1:
        tests.expect_pairs()
    blankets = find(run, tests, targets, max_order, **own)
    with run.stage(ASSEMBLE):
        widen(run, blankets, rule)
        #: write down each blanket  # blanket
        for target in targets:
            run.record(Kind.NEIGHBOURHOOD, BLANKET, target, nodes=sorted(blankets[target]))
        link(run, blankets)
        #: the pool of an edge is the smaller of its ends' blankets, to tell spouses from neighbours
        smaller = {edge: min((blankets[end] for end in edge if end in blankets), key=len) for edge in run.graph.edges}
        remove_separated(run, tests, {edge: [sorted(members)] for edge, members in smaller.items()}, max_order)
        #: leave the edges without arrows  # undirected
        run.record(Kind.NOTE, NO_ARROWS)


def widen(run: Run, blankets: Blankets, rule: str) -> None:
    required = Graph(run.names, run.knowledge.required)
    #: put in each blanket what your knowledge puts there  # known-member
    for target, members in blankets.items():
        spouses = [other for child in required.children(target) for other in required.parents(child)]
        for other in sorted({*required.neighbours(target), *spouses} - {target, *members}):
            members[other] = run.record(Kind.NOTE, KNOWN, target, other)
    #: with rule="or", put X in Y's blanket whenever Y is in X's  # either
    for target, members in blankets.items() if rule == "or" else ():
        for other in sorted(members):
            if target not in blankets[other]:
                blankets[other][target] = run.record(Kind.NOTE, EITHER, other, target, because=members[other])


def link(run: Run, blankets: Blankets) -> None:
    #: link X – Y if each is in the other's blanket, as far as both were sought  # mutual member one-sided
    for target, members in blankets.items():
        for other, step in sorted(members.items()):
            if other not in blankets:
                run.add(target, other, MEMBER, step)
            elif target not in blankets[other]:
                run.record(Kind.NOTE, ONE_SIDED, target, other)
            elif (target, other) == pair(target, other):
                run.add(target, other, MUTUAL, (step, blankets[other][target]))
