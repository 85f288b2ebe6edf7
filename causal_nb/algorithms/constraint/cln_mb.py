"""CLN-MB: a skeleton from radius-limited neighbourhoods (Liu et al., CMC 80(2), 2024).

A reconstruction from the paper's prose. docs/cln-mb.md lists where it departs from it.
"""

from collections.abc import Iterable, Mapping
from math import log

from causal_nb.algorithms.catalogue import method
from causal_nb.algorithms.constraint.pc import ORDER
from causal_nb.events import Kind, Reason, Role, Stage
from causal_nb.graph import Pair, unshielded
from causal_nb.run import Around, Run
from causal_nb.run.information import Information

Neighbourhoods = Mapping[str, list[str]]

SCREEN = Stage(
    "screen",
    "Screen",
    "Link each column to those that tell most about it: at least {delta_mi} of what its best partner tells.",
    """measure the mutual information (MI) of every pair  # screened-in screened-out
link X – Y if MI(X, Y) ≥ δMI · the largest MI of X, or of Y  # screen
while the graph is in pieces, join two by their highest-MI pair  # repair""",
    role=Role.SCREEN,
)
PRUNE = Stage(
    "prune",
    "Prune within the radius",
    "Try to explain each edge away, using only columns within {radius} steps of its ends.",
    """draw each node's neighbourhood: all within distance r  # radius
for order = 0, 1, … up to the largest allowed:  # order
    test each edge X – Y given that many nodes near X or near Y  # test
    at the first p-value above δCI, remove X – Y  # separated
restore each node's highest-MI edge  # restore
join the pieces again  # repair""",
)
RECOVER = Stage(
    "recover",
    "Recover",
    "The screen may have missed weak edges. Look for them, but only within {radius} steps.",
    """draw each node's neighbourhood again  # radius
for each pair within distance r that is neither linked nor separated:  # order
    run the same low-order tests  # test
    if none separates X and Y, add X – Y  # recovered""",
)
SCAFFOLD = Stage(
    "scaffold",
    "Drop the scaffolding",
    "Repaired and restored edges served the neighbourhoods. Each stays only if no test separates its ends.",
    """for each repaired or restored edge X – Y:  # order
    run the same low-order tests, unless one has separated them already  # test
    if X and Y are separated, remove X – Y  # separated scaffold""",
)
BLANKETS = Stage(
    "blankets",
    "Markov blankets",
    "A node's blanket is its neighbours and its spouses: the other causes of its effects.",
    """for each X – Z – Y where a set S without Z separates X and Y:  # order
    test X against Y given S and Z  # test
    if Z makes them dependent, X and Y are spouses  # spouse
a node's blanket is its neighbours and its spouses  # blanket
leave the edges without arrows  # undirected""",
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
    information = Information(run)
    near = skeleton(run, information, delta_mi, delta_ci, max_order, radius, connected)
    blankets(run, near, max_order)


def skeleton(
    run: Run,
    information: Information,
    delta_mi: float = 0.35,
    delta_ci: float = 0.075,
    max_order: int = 2,
    radius: float | None = None,
    connected: bool = False,
) -> Neighbourhoods:
    """The paper's three stages. Returns the last neighbourhoods drawn."""
    graph, run.alpha = run.graph, delta_ci
    with run.stage(SCREEN, delta_mi=delta_mi):
        for x, y in information.screen(delta_mi, PASSES, FAILS):
            run.add(x, y, LINK, information.step(x, y))
        repair(run, information)

    # Equation 8 falls below 2 on small graphs, which would leave nothing to recover.
    radius = radius or max(2, log(len(run.names) + len(graph.edges)) / 2)
    with run.stage(PRUNE, radius=radius):
        survivors(run, graph.edges, neighbourhoods(run, information, radius), max_order)
        pruned = set(graph.edges)
        for node in run.names:
            if not graph.adjacent(node, best := information.partners(node, 1)[0]):
                run.add(node, best, RESTORE, information.step(node, best))
        repair(run, information)
        scaffold = [edge for edge in graph.edges if edge not in pruned]

    with run.stage(RECOVER, radius=radius):
        near = neighbourhoods(run, information, radius)
        close = [(x, y) for x in run.names for y in sorted(set(near[x]).difference(graph.neighbours(x))) if x < y]
        for x, y in survivors(run, unseparated(run, close), near, max_order):
            run.add(x, y, RECOVERED, information.step(x, y))

    if scaffold and not connected:
        with run.stage(SCAFFOLD):
            survivors(run, unseparated(run, scaffold), near, max_order)
            for x, y in scaffold:
                if graph.adjacent(x, y) and (test := run.separator(x, y)):
                    run.remove(x, y, DROPPED, test.step)
    return near


def repair(run: Run, information: Information) -> None:
    for x, y in information.bridges(run.graph):
        run.add(x, y, REPAIR, information.step(x, y))


def neighbourhoods(run: Run, information: Information, radius: float) -> Neighbourhoods:
    """All within the radius of each node, nearest and most informative first."""
    near = information.balls(run.graph, radius)
    for node in run.names:
        run.record(Kind.NEIGHBOURHOOD, RADIUS, node, nodes=near[node], radius=radius)
    return near


def unseparated(run: Run, pairs: Iterable[Pair]) -> list[Pair]:
    return [ends for ends in pairs if not run.separated(*ends)]


def survivors(run: Run, pairs: list[Pair], near: Neighbourhoods, max_order: int) -> list[Pair]:
    """The pairs that no small set from their neighbourhoods separates. The others lose their edge."""
    for order in range(max_order + 1):
        if not pairs:
            break
        with run.stage(ORDER, order=order):
            pool = {end: near[end] for ends in pairs for end in ends} if order else {}
            if order > 1:  # sets from a whole neighbourhood would outnumber PC's, so larger ones use its first ring
                pool = {end: list(filter(set(run.graph.neighbours(end)).__contains__, near[end])) for end in pool}
            pairs = run.separate(Around(pool, pairs), order)
    return pairs


def blankets(run: Run, near: Neighbourhoods, max_order: int) -> None:
    """Our own last step, which turns the skeleton into the moral graph that the paper defines."""
    with run.stage(BLANKETS):
        triples = unshielded(run.graph)
        survivors(run, unseparated(run, sorted({(x, y) for x, _, y in triples})), near, max_order)
        members = {node: set(run.graph.neighbours(node)) for node in run.names}
        suspects = [(x, z, y, test) for x, z, y in triples if (test := run.separator(x, y)) and z not in test.nodes]
        answers = run.ask((x, y, (*test.nodes, z)) for x, z, y, test in suspects)
        for (x, z, y, test), answer in zip(suspects, answers):
            if answer.dependent and y not in members[x]:
                run.record(Kind.NOTE, SPOUSE, x, y, [z], (test.step, answer.step))
                members[x].add(y)
                members[y].add(x)
        for node in run.names:
            run.record(Kind.NEIGHBOURHOOD, BLANKET, node, nodes=sorted(members[node]))
        run.record(Kind.NOTE, NO_ARROWS)
