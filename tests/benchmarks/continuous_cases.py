"""The benchmark's families of continuous and mixed tables, each with the peers that suit it."""

import numeric_models
from cases import Family

BOSS = ("andrey boss", "andrey boss, penalty 2")
PEERS = {
    "gaussian": BOSS,
    "distorted": BOSS,
    "outliers": BOSS,
    "mixed": ("andrey boss", "andrey boss, degenerate", "tabu cg"),
}
CURVED = ("additive", "interacting")


def families(models, held_out):
    for kind, group in models.items():
        # Where arrows beyond the equivalence class cannot be known, classes are compared.
        peers, measure = (PEERS[kind], "shd_class") if kind in PEERS else ((*BOSS, "andrey lingam"), "shd")
        for model in group.values():
            for rows, seed in (200, 20), (1000, 21), (5000, 22):
                resit = kind in CURVED and rows * model.columns <= 12_000  # beyond that it takes minutes
                yield Family(kind, model, peers + ("resit",) * resit, (rows,), (seed,), held_out, measure)


FAMILIES = [*families(numeric_models.FAMILIES, False), *families(numeric_models.HELD_OUT, True)]
