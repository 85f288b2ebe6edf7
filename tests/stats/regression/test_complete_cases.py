from itertools import combinations

import numpy as np
import pytest

from causal_nb.stats.regression.basis import Basis
from causal_nb.stats.regression.complete_cases import complete_case_gram
from causal_nb.table import Column, Table

BATCHES = {
    "every pair": list(combinations(range(20), 2)),
    "one column against the rest": [(*sorted([9, other]), 0, 1) for other in range(2, 20) if other != 9],
    "nothing in common": [(at, at + 1, at + 2, at + 4) for at in range(16)],
    "a large set": [tuple(range(19))],
}


@pytest.mark.parametrize("splines", [0, 2])
@pytest.mark.parametrize("batch", BATCHES)
def test_each_question_is_least_squares_on_its_own_complete_rows(batch, splines):
    rng = np.random.default_rng(0)
    values = rng.normal(size=(20, 3000)) + rng.normal(size=3000)
    values[rng.random(values.shape) < 0.07] = np.nan
    columns, questions = list(map(Column, values)), np.array(BATCHES[batch])
    gram = complete_case_gram(Table({f"x{at:02}": column for at, column in enumerate(columns)}), splines)

    def log_squares(effect, causes, rows):
        design = np.vstack([np.ones(3000), *(Basis(columns[cause], splines)() for cause in causes)]).T[rows]
        return np.log(np.linalg.lstsq(design, values[effect, rows])[1].item())

    found = gram.gains(questions[:, 0], questions[:, 1], questions[:, 2:]).drop
    for drop, (cause, effect, *given) in list(zip(found, questions))[:: len(found) // 20 + 1]:
        rows = ~np.isnan(values[[cause, effect, *given]]).any(axis=0)
        expected = log_squares(effect, given, rows) - log_squares(effect, [cause, *given], rows)
        assert drop == pytest.approx(expected, abs=1e-9)
