"""FCI (Spirtes, Glymour and Scheines 2000), with the complete rules of Zhang (Artificial Intelligence 172, 2008)."""

from causal_nb.algorithms.catalogue import method
from causal_nb.algorithms.constraint.colliders import COLLIDERS, claim_colliders, majority_votes
from causal_nb.algorithms.constraint.pag import COLLIDER, Judge, Verdict, draw_arrowheads, draw_circles, zhang
from causal_nb.algorithms.constraint.pc import skeleton
from causal_nb.algorithms.constraint.sgs import remove_separated
from causal_nb.events import Kind, Reason, Stage
from causal_nb.graph import Graph, Pair, unshielded
from causal_nb.graph.equivalence import Triple
from causal_nb.run import CITests, Run
from causal_nb.run.ci_tests import Vote

LARGEST_POOL = 10  # on data: it has a thousand subsets, and each is one more chance to lose a true edge

POSSIBLE_D_SEP = Stage(
    "possible-d-sep",
    "Possible-D-Sep",
    "With hidden causes, the set that separates two columns may need more than the neighbours of either.",
)
POOL = Reason("possible-d-sep", "A set that separates {a} from {b} may need any of {nodes} (their Possible-D-Sep).")


@method(
    "fci",
    returns="partial ancestral graph",
    summary="PC's search, a second one further afield, and then only the marks that hold whatever is hidden.",
    assumes="faithfulness; no cycles",
    source="Spirtes, Glymour and Scheines 2000; Zhang, Artificial Intelligence 172, 2008",
    caveat="Colliders go by the majority rule. Possible-D-Sep keeps only possible ancestors: on data, the nearest 10.",
)
def fci(run: Run, alpha: float = 0.01, max_order: int | None = None) -> None:
    tests = run.tests(alpha)
    skeleton(run, tests, max_order)
    possible_d_sep(run, tests, max_order)
    draw_circles(run)
    zhang(run, colliders(run, tests, max_order))


def possible_d_sep(run: Run, tests: CITests, max_order: int | None) -> None:
    """If any set separates X and Y, D-Sep(X, Y) does, and so does D-Sep(Y, X) (Richardson and Spirtes 2002)."""
    graph, pools = run.graph, {}
    with run.stage(POSSIBLE_D_SEP):
        #: for each X – Z – Y with X and Y not adjacent, and a separating set S that lacks Z:
        sepsets = {(x, z, y): tests.sepset(x, y) for x, z, y in unshielded(graph)}
        suspects = {triple: test.nodes for triple, test in sepsets.items() if test and triple[1] not in test.nodes}
        tried = {triple: given for triple, given in suspects.items() if max_order is None or len(given) < max_order}
        #:     test X against Y given S and Z: if they are dependent, Z is an ancestor of neither  # test
        answers = tests.ask((x, y, (*given, z)) for (x, z, y), given in tried.items())
        heads = {(end, z) for (x, z, y), answer in zip(tried, answers) if answer.dependent for end in (x, y)}
        passing = {triple for triple, test in sepsets.items() if test and triple not in suspects}
        #: for each edge X – Y, from each end:
        for x, y in graph.edges:
            #: follow the paths on which each node is a collider or in a triangle, and may be an ancestor of X or Y
            reach = {a: collider_paths(graph, a, b, heads, passing) for a, b in ((x, y), (y, x))}
            beyond = all(set(nodes).difference(graph.neighbours(end)) for end, nodes in reach.items())
            #: if both ends reach beyond their neighbours, the smaller reach is the edge's pool  # possible-d-sep
            if beyond and not run.knowledge.requires_edge(x, y):
                pool = min(reach.values(), key=len)[: None if tests.are_exact else LARGEST_POOL]
                run.record(Kind.NEIGHBOURHOOD, POOL, x, y, pool)
                pools[x, y] = [pool]
            run.tick()
        remove_separated(run, tests, pools, max_order)


def collider_paths(graph: Graph, x: str, y: str, heads: set[Pair], passing: set[Triple]) -> list[str]:
    """The nodes that may be in D-Sep(x, y), nearest first.

    For (a, b) in `heads`, b is no ancestor of a. The triples in `passing` are no colliders.
    """
    above_y = possible_ancestors(graph, y, heads, avoiding=x)
    above = above_y | possible_ancestors(graph, x, heads, avoiding=y)
    firsts = [node for node in graph.neighbours(x) if node in above]
    steps = [(x, node) for node in firsts if node in above_y]  # with an arrowhead from x, it is no ancestor of x
    seen = set(steps)
    for before, last in steps:
        for node in graph.neighbours(last):
            is_new = node in above and node != before and (last, node) not in seen
            if is_new and (min(before, node), last, max(before, node)) not in passing:
                seen.add((last, node))
                steps.append((last, node))
    return list(dict.fromkeys([*firsts, *(node for _, node in steps)]))


def possible_ancestors(graph: Graph, node: str, heads: set[Pair], avoiding: str) -> set[str]:
    found, waiting = {node, avoiding}, [node]
    for child in waiting:
        waiting += (
            new := [other for other in graph.neighbours(child) if other not in found and (child, other) not in heads]
        )
        found.update(new)
    return found - {node, avoiding}


def colliders(run: Run, tests: CITests, max_order: int | None) -> Judge:
    """Draw the colliders. Returns the judge of any triple whose ends are not adjacent."""
    with run.stage(COLLIDERS):
        votes = majority_votes(run, tests, max_order)
        #: where none separates them, let the set that removed their edge vote alone
        votes |= {
            triple: sepset_vote(tests, *triple) for triple, vote in votes.items() if not vote.within + vote.without
        }
        claims = claim_colliders(run, votes)
        draw_arrowheads(run, {end: claim._replace(reason=COLLIDER) for end, claim in claims.items()})

    def judge(x: str, z: str, y: str) -> Verdict:
        without, within, *firsts = votes.get((x, z, y)) or sepset_vote(tests, x, z, y)
        return Verdict(None) if without == within else Verdict(without > within, (firsts[without < within],))

    return judge


def sepset_vote(tests: CITests, x: str, z: str, y: str) -> Vote:
    if not (test := tests.sepset(x, y)):  # the knowledge took their edge
        return Vote(0, 0, 0, 0)
    return Vote(int(z not in test.nodes), int(z in test.nodes), test.step, test.step)
