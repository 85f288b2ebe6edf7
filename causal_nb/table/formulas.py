"""Columns that were worked out from others, and perhaps rounded: products, ratios, powers, logarithms and sums.

Among logarithms, a product of powers is a sum with small whole weights. A regression on some of the rows proposes the
weights, and they stand only if rounding accounts for all that they leave over, in nearly every row of the table.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from causal_nb.clock import ticking
from causal_nb.table.model import Column

MOST_COLUMNS = 300  # a wider table is not searched
MOST_SUSPECTS, MOST_MEMBERS, HIGHEST_POWER = 30, 5, 4
SAMPLE, SPARE_ROWS = 150, 20  # rows beyond the number of columns: those to take, and the fewest that will do
SLIPS = 0.03  # the share of rows that may break a formula
BLUR = 0.03  # what a formula leaves over, as a share of the variance of its smallest term, at most
DIGITS = 5e-6  # programs often write six significant digits


@dataclass
class Term:
    """A column or its logarithm, and how far rounding can have moved each value."""

    name: str
    values: np.ndarray
    slack: np.ndarray
    digits: int  # 0 for whole numbers or levels, 1 for a few decimals, 2 if it shows no rounding


def formulas(columns: Mapping[str, Column]) -> dict[str, str]:
    """The columns to set aside so that none is a formula of others, each with its reason."""
    if all(column.categorical for column in columns.values()):
        return {}
    names = sorted(name for name, column in columns.items() if column.numeric and len(column.levels) != 2)
    if not 2 <= len(names) <= MOST_COLUMNS:
        return {}

    def spread_rows(count: int) -> np.ndarray:
        rows = slice(None, None, max(1, len(columns[names[0]].values) // count))
        return np.array([columns[name].numbers(rows) for name in names])

    few = spread_rows(40)
    steps = _steps(few) * [not columns[name].categorical for name in names]  # levels are exact
    if not steps.any() and (few < 0).any(axis=1).all():  # standard scores, say: centring has undone any product
        return {}
    sample = spread_rows(SAMPLE + len(names))

    def term(at: int, log: bool) -> Term:
        column, step = columns[names[at]], steps[at]
        values, slack = _measured(column.numbers()[None], steps[[at]], log)
        return Term(names[at], values[0], slack[0], 0 if column.categorical or step == 1 else 1 if step else 2)

    found: dict[str, str] = {}
    for at, of, weight in _logarithms(few[:, :15], _measured(few[:, :15], steps, True)[0]):
        pair = [term(at, False), term(of, True)]
        if names[of] not in found and _holds(pair, np.array([1, -weight])):
            found[names[at]] = f"it is the logarithm of {names[of]!r}"
    for log in [True, False][: 1 + any(steps % 1)]:  # sums that no rounding blurs have been found already
        values, slack = _measured(sample, steps, log)
        # A formula may show only once another, which shares its columns, is out of the way.
        for _ in ticking(names):
            proposals = _proposals(values, slack, [name not in found for name in names])
            tried = (([term(at, log) for at in members], weights) for members, weights in proposals)
            if not (formula := next((formula for formula in tried if _holds(*formula)), None)):
                break
            found |= _derived(*formula, log)
    return found


def _steps(few: np.ndarray) -> np.ndarray:
    """The last decimal place that each column uses, or 0 if it shows no rounding."""
    steps, rounded = np.zeros(len(few)), np.arange(len(few))
    for step in 10.0 ** np.arange(-6, 1):
        scaled = few[rounded] / step
        even = ~(np.abs(scaled - np.rint(scaled)) > 1e-3).any(axis=1) & (np.abs(scaled) > 0.5).any(axis=1)
        if not len(rounded := rounded[even]):
            break
        steps[rounded] = step
    return steps


def _measured(values: np.ndarray, steps: np.ndarray, log: bool) -> tuple[np.ndarray, np.ndarray]:
    """The values or their logarithms, and the slack of each. In a sum, whole numbers are counts, and so exact."""
    size = np.abs(values)
    width = np.fmax.reduce(values, axis=1) - np.fmin.reduce(values, axis=1)
    slack = (steps * (log | (steps < 1)))[:, None] / 2 + DIGITS * np.fmin(size, width[:, None])
    if not log:
        return values, slack
    size[size == 0] = np.nan
    return np.log(size), slack / size


def _logarithms(plain: np.ndarray, logged: np.ndarray) -> Iterator[tuple[int, int, float]]:
    """Each column that equals the logarithm of another in most of a few rows, and the factor for its base."""
    positive = np.flatnonzero(~(plain < 0).any(axis=1))
    for factor in 1 / np.log([np.e, 2, 10]):
        near = (np.abs(plain[:, None] - factor * logged[positive]) < 0.06) & (logged[positive] != 0)
        for at, of in np.argwhere(near.sum(axis=2) > 7).tolist():
            yield at, positive[of], factor


def _proposals(values: np.ndarray, slack: np.ndarray, open_: list[bool]) -> Iterator[tuple[list[int], np.ndarray]]:
    """Sets of columns that nearly add up to a constant, each with whole weights to try."""
    present = ~np.isnan(values)
    kept = np.flatnonzero(open_)
    kept = kept[np.argsort(-present[kept].sum(axis=1), kind="stable")]
    complete = np.logical_and.accumulate(present[kept])  # the columns with most gaps go, until enough rows are left
    kept = kept[complete.sum(axis=1) >= np.arange(len(kept)) + SPARE_ROWS]
    if len(kept) < 2:
        return
    values, slack = (matrix[kept][:, complete[len(kept) - 1]] for matrix in (values, slack))
    standard, _, precision = _standardised(values)
    leverage = ((precision @ standard) * standard).sum(axis=0)  # a row that breaks a formula stands out here
    usual = leverage.argsort()[: len(leverage) - int(SLIPS * len(leverage))]
    standard, scale, precision = _standardised(values[:, usual])
    left, rounding = 1 / precision.diagonal(), np.mean(slack[:, usual] ** 2, axis=1) / scale**2
    suspects = np.flatnonzero((left < BLUR) & (left < (precision * left[:, None]) ** 2 @ rounding + 1e-9))
    suspects = suspects[left[suspects].argsort()[:MOST_SUSPECTS]]
    tried = set()
    for target in suspects if len(suspects) > 1 else ():
        members, weights = _fewest(standard, [target, *suspects[suspects != target]])
        if frozenset(members) not in tried:
            tried.add(frozenset(members))
            weights = weights / scale[members]
            for least in 1, 2:
                whole = np.rint(least * weights / max(np.abs(weights).min(), 1e-300))
                copy = len(whole) == 2 and whole.sum() == 0  # a near copy may be a close effect
                if np.abs(whole).min() and np.abs(whole).max() <= HIGHEST_POWER and not copy:
                    yield kept[members].tolist(), whole


def _standardised(values: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Standard scores, their unit, and the inverse of their correlations."""
    scale = np.maximum(values.std(axis=1), 1e-100)
    standard = (values - values.mean(axis=1, keepdims=True)) / scale[:, None]
    correlations = standard @ standard.T / values.shape[1]
    np.fill_diagonal(correlations, 1 + 1e-11)
    return standard, scale, np.linalg.inv(correlations)


def _fewest(standard: np.ndarray, members: list[int]) -> tuple[list[int], np.ndarray]:
    """Regress the first member on the others, dropping the least useful until each one halves what is left over."""
    precision = _standardised(standard[members])[2]
    while len(members) > 2:
        shares = precision[0, 1:] ** 2 / precision.diagonal()[1:] / precision[0, 0]
        if len(members) <= MOST_MEMBERS and shares.min() > 0.9:
            break
        del members[1 + shares.argmin()]
        precision = _standardised(standard[members])[2]
    return members, precision[0]


def _misfit(terms: list[Term], weights: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """In the complete rows: each weighted term, its slack, and how far their sum is from a constant."""
    values = np.array([term.values for term in terms]) * weights[:, None]
    rows = ~np.isnan(total := values.sum(axis=0))
    slack = np.array([term.slack for term in terms]) * np.abs(weights)[:, None]
    return values[:, rows], slack[:, rows], np.abs(total[rows] - np.median(total[rows]))


def _holds(terms: list[Term], weights: np.ndarray) -> bool:
    values, slack, misfit = _misfit(terms, weights)
    fits = misfit <= 1.2 * slack.sum(axis=0)
    if fits.sum() < max(SPARE_ROWS, (1 - SLIPS) * len(fits)):
        return False
    spreads = np.diff(np.quantile(values[:, fits], [0.1, 0.9], axis=1), axis=0) / 2.56  # robust standard deviations
    return bool(np.mean(misfit[fits] ** 2) < BLUR * spreads.min() ** 2)


def _derived(terms: list[Term], weights: np.ndarray, log: bool) -> dict[str, str]:
    """A formula can be solved for any of its members. Pick the one that was most likely worked out from the rest."""
    values, slack, misfit = _misfit(terms, weights)
    correlations = np.abs(np.triu(np.corrcoef(values), 1))

    def signs_of_it(at: int) -> tuple:
        rest = [other for other in range(len(terms)) if other != at]
        powers = -weights[rest] / weights[at]
        return (
            not log or not (powers % 1).any(),  # no roots
            np.mean(misfit <= slack[at]) > 0.9,  # the others give it back to its last digit
            all(terms[at].digits > terms[other].digits for other in rest),  # what is measured has fewer digits
            powers.max() <= 1,  # an index divides by a power of size
            correlations[np.ix_(rest, rest)].max() < 3 / len(misfit) ** 0.5,  # the others are unrelated
            powers.min() > 0,  # a product or a total
            terms[at].name,
        )

    at = max(range(len(terms)), key=signs_of_it)
    powers = {term.name: -weight / weights[at] for term, weight in zip(terms, weights) if term is not terms[at]}
    if not log:
        return {terms[at].name: f"it is a sum, perhaps weighted or rounded, of {', '.join(map(repr, sorted(powers)))}"}
    factors = [
        f" {'×' if power > 0 else '/'} {name!r}" + f"^{abs(power):.3g}" * bool(abs(power) != 1)
        for name, power in sorted(powers.items(), key=lambda factor: (factor[1] < 0, factor[0]))
    ]
    formula = ("1" + "".join(factors)).removeprefix("1 × ")
    return {terms[at].name: f"it is the formula {formula}, perhaps rounded or in other units"}
