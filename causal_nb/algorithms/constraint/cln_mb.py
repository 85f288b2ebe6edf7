"""CLN-MB: a skeleton from radius-limited neighbourhoods (Liu et al., CMC 80(2), 2024).

A reconstruction from the paper's prose. docs/cln-mb.md lists where it departs from it.
"""

from collections.abc import Iterable, Mapping
from math import log

from causal_nb.algorithms.catalogue import method
from causal_nb.algorithms.constraint.pc import ORDER
from causal_nb.events import Kind, Reason, Role, Stage
from causal_nb.graph import Pair, unshielded
from causal_nb.run import Around, CITests, Run
from causal_nb.run.information import Information

Neighbourhoods = Mapping[str, list[str]]

SCREEN = Stage(
    "screen",
    "Screen",
    "Link each column to those that tell most about it: at least {delta_mi} of what its best partner tells.",
    role=Role.SCREEN,
)
PRUNE = Stage(
    "prune",
    "Prune within the radius",
    "Try to explain each edge away, using only columns within {radius} steps of its ends.",
)
RECOVER = Stage(
    "recover", "Recover", "The screen may have missed weak edges. Look for them, but only within {radius} steps."
)
SCAFFOLD = Stage(
    "scaffold",
    "Drop the scaffolding",
    "Repaired and restored edges served the neighbourhoods. Each stays only if no test separates its ends.",
)
BLANKETS = Stage(
    "blankets",
    "Markov blankets",
    "A node's blanket is its neighbours and its spouses: the other causes of its effects.",
)
PASSES = Reason(
    "screened-in",
    "{a} and {b} share {mi} nats of information, which reaches the screen's cut of {cut}.",
    role=Role.SCREEN,
)
FAILS = Reason(
    "screened-out", "{a} and {b} share {mi} nats of information, under the screen's cut of {cut}.", role=Role.SCREEN
)
LINK = Reason("screen", "Link {a} – {b}: they passed the screen.")
REPAIR = Reason(
    "repair",
    "Link {a} – {b} for now: it is the most informative way to join two pieces of the graph.",
    role=Role.SCAFFOLD,
)
RESTORE = Reason("restore", "Link {a} – {b} for now: no column tells more about {a} than {b} does.", role=Role.SCAFFOLD)
RADIUS = Reason(
    "radius",
    "Within {radius} steps of {a}: {nodes}.",
    outside="{b} was more than {radius} steps from {a}, too far to be tested as its neighbour.",
    role=Role.RADIUS,
)
RECOVERED = Reason("recovered", "Add {a} – {b}: they are close, and no set of nearby columns separates them.")
DROPPED = Reason("scaffold", "Remove {a} – {b}: it only held the graph together, and a test separates its ends.")
SPOUSE = Reason("spouse", "{a} and {b} are spouses: separated at first, they become dependent given {0}.")
NO_ARROWS = Reason(
    "undirected",
    "This method finds edges and blankets, and does not ask which way an edge points.",
    role=Role.UNDIRECTED,
)
BLANKET = Reason("blanket", "The Markov blanket of {a}: {nodes}.", role=Role.BLANKET)


@method(
    "cln-mb",
    returns="skeleton",
    summary="Screens pairs by mutual information, then asks only low-order tests within a radius of each node.",
    assumes="no hidden common causes; faithfulness; no very weak edges",
    source="Liu et al., CMC 80(2), 2024",
    caveat="Reconstructed from the paper's prose.",
)
def cln_mb(
    run: Run,
    delta_mi: float = 0.35,
    delta_ci: float = 0.075,
    max_order: int = 2,
    radius: float | None = None,
    connected: bool = False,
) -> None:
    tests = run.tests(delta_ci)
    near = skeleton(run, tests, Information(tests), delta_mi, max_order, radius, connected)
    blankets(run, tests, near, max_order)


def skeleton(
    run: Run,
    tests: CITests,
    information: Information,
    delta_mi: float = 0.35,
    max_order: int = 2,
    radius: float | None = None,
    connected: bool = False,
) -> Neighbourhoods:
    """The paper's three stages. Returns the last neighbourhoods drawn."""
    graph = run.graph
    with run.stage(SCREEN, delta_mi=delta_mi):
        #: measure the mutual information (MI) of every pair  # screened-in screened-out
        for x, y in information.screen(delta_mi, PASSES, FAILS):
            #: link X – Y if MI(X, Y) ≥ δMI · the largest MI of X, or of Y  # screen
            run.add(x, y, LINK, information.step(x, y))
        repair(run, information)

    # Equation 8 falls below 2 on small graphs, which would leave nothing to recover.
    radius = radius or max(2, log(len(run.names) + len(graph.edges)) / 2)
    with run.stage(PRUNE, radius=radius):
        near = neighbourhoods(run, information, radius)
        #: take the pairs X, Y that have an edge
        edges = graph.edges
        survivors(run, tests, edges, near, max_order)
        pruned = set(graph.edges)
        #: link each node to the one that tells most about it, if they have no edge now  # restore
        for node in run.names:
            if not graph.adjacent(node, best := information.partners(node, 1)[0]):
                run.add(node, best, RESTORE, information.step(node, best))
        repair(run, information)
        scaffold = [edge for edge in graph.edges if edge not in pruned]

    with run.stage(RECOVER, radius=radius):
        near = neighbourhoods(run, information, radius)
        #: take the pairs X, Y within distance r that are neither linked nor separated
        close = [(x, y) for x in run.names for y in sorted(set(near[x]).difference(graph.neighbours(x))) if x < y]
        recovered = survivors(run, tests, unseparated(tests, close), near, max_order)
        #: add an edge for each pair that stayed dependent  # recovered
        for x, y in recovered:
            run.add(x, y, RECOVERED)

    if scaffold and not connected:
        with run.stage(SCAFFOLD):
            #: take the pairs X, Y whose edge was a repair or a restoration, and which no set has separated yet
            untried = unseparated(tests, scaffold)
            survivors(run, tests, untried, near, max_order)
            #: remove the other such edges, whose ends a test had separated before  # scaffold
            for x, y in scaffold:
                if graph.adjacent(x, y) and (test := tests.sepset(x, y)):
                    run.remove(x, y, DROPPED, test.step)
    return near


def repair(run: Run, information: Information) -> None:
    #: while the graph is in pieces, link two of them by their highest-MI pair  # repair
    for x, y in information.bridges(run.graph):
        run.add(x, y, REPAIR, information.step(x, y))


def neighbourhoods(run: Run, information: Information, radius: float) -> Neighbourhoods:
    """Nearest and most informative first."""
    near = information.neighbourhoods(run.graph, radius)
    #: find each node's neighbourhood: all within distance r  # radius
    for node in run.names:
        run.record(Kind.NEIGHBOURHOOD, RADIUS, node, nodes=near[node], radius=radius)
    return near


def unseparated(tests: CITests, pairs: Iterable[Pair]) -> list[Pair]:
    return [ends for ends in pairs if not tests.separated(*ends)]


def survivors(run: Run, tests: CITests, pairs: list[Pair], near: Neighbourhoods, max_order: int) -> list[Pair]:
    """The pairs that no small set from their neighbourhoods separates. The others lose their edge."""
    #: for order = 0, 1, … up to the largest allowed:  # order
    for order in range(max_order + 1):
        if not pairs:
            break
        with run.substage(ORDER, order=order):
            #: a node's pool is its neighbourhood or, from order 2 on, just the neighbours in it
            pool = {end: near[end] for ends in pairs for end in ends} if order else {}
            if order > 1:  # sets from a whole neighbourhood would outnumber PC's
                pool = {end: list(filter(set(run.graph.neighbours(end)).__contains__, near[end])) for end in pool}
            #: test X against Y given each set of that many from the pool of X or of Y  # test
            #: at the first p-value above δCI, they are separated: remove any edge X – Y  # separated
            pairs = tests.separate(Around(pool, pairs), order)
    return pairs


def blankets(run: Run, tests: CITests, near: Neighbourhoods, max_order: int) -> None:
    """Our own last step, which turns the skeleton into the moral graph that the paper defines."""
    triples, members = unshielded(run.graph), {node: set(run.graph.neighbours(node)) for node in run.names}
    with run.stage(BLANKETS):
        #: take the pairs X, Y that have a shared neighbour, no edge and no separating set yet
        untried = unseparated(tests, sorted({(x, y) for x, _, y in triples}))
        survivors(run, tests, untried, near, max_order)
        #: for each X – Z – Y where a set S without Z separates X and Y:
        suspects = [(x, z, y, test) for x, z, y in triples if (test := tests.sepset(x, y)) and z not in test.nodes]
        #:     test X against Y given S and Z  # test
        answers = tests.ask((x, y, (*test.nodes, z)) for x, z, y, test in suspects)
        for (x, z, y, test), answer in zip(suspects, answers):
            #: if Z makes them dependent, X and Y are spouses  # spouse
            if answer.dependent and y not in members[x]:
                run.record(Kind.NOTE, SPOUSE, x, y, [z], (test.step, answer.step))
                members[x].add(y)
                members[y].add(x)
        #: a node's blanket is its neighbours and its spouses  # blanket
        for node in run.names:
            run.record(Kind.NEIGHBOURHOOD, BLANKET, node, nodes=sorted(members[node]))
        #: leave the edges without arrows  # undirected
        run.record(Kind.NOTE, NO_ARROWS)
