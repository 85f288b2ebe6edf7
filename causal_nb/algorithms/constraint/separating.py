"""The exhaustive search for separating sets, with which SGS, REC and the blanket methods prune their edges."""

from collections.abc import Mapping, Sequence

from causal_nb.algorithms.constraint.pc import ORDER
from causal_nb.graph import Pair
from causal_nb.run import Run

USUAL_ORDER = 3


def remove_separated(run: Run, pools: Mapping[Pair, Sequence[Sequence[str]]], max_order: int | None) -> None:
    """Remove each of these edges that a subset of one of its pools separates, trying small sets first."""
    edges = list(pools)
    for order in range(len(run.names) if max_order is None else max_order + 1):
        edges = [(x, y) for x, y in edges if any(len({*pool} - {x, y}) >= order for pool in pools[x, y])]
        if not edges:
            break
        with run.stage(ORDER, order=order):
            edges = run.separate({edge: pools[edge] for edge in edges}, order)


def largest_set(run: Run, max_order: int | None) -> int:
    """How large a subset to try: what the user asks, or else 3, or any size for an oracle, which never tires."""
    if max_order is not None:
        return max_order
    return len(run.names) if run.test.name == "oracle" else USUAL_ORDER
