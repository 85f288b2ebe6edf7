"""The table that the tests of awkward input start from: a → c ← b, c → d."""

import numpy as np
import pandas as pd
import pytest

import causal_nb as cnb

EDGES = [("a", "c"), ("b", "c"), ("c", "d")]

every_method = pytest.mark.parametrize("learn", [cnb.discover, cnb.pc, cnb.cln_mb])


def base(rows=2000):
    a, b, noise_c, noise_d = np.random.default_rng(1).random((4, rows))
    return pd.DataFrame({"a": a, "b": b, "c": a + b + noise_c, "d": a + b + noise_c + noise_d})


def thirds():
    """The same columns, each cut into the levels 0, 1 and 2."""
    return base().apply(lambda column: pd.qcut(column, 3, labels=False))


def noted(result, *words):
    return any(all(word in note for word in words) for note in result.notes)
