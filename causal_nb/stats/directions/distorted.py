"""Methods for noise that is not simply added: it is bent afterwards, or its spread follows the cause."""

import numpy as np
from scipy.special import digamma

from causal_nb.stats.kernels import Kernel, hsic
from causal_nb.stats.regression.basis import Basis, place_knots, ranked, spline_features
from causal_nb.stats.regression.fit import Variable
from causal_nb.stats.samples import rescale, standardise
from causal_nb.table import Column

PNL_SPLINES = 8
NEIGHBOURS = 10


def pnl(cause: np.ndarray, effect: np.ndarray) -> float:
    """The dependence left by g(effect) = f(cause) + noise, with g increasing (Zhang and Hyvärinen, UAI 2009).

    A simplified form: f and g are splines and the fit assumes Gaussian noise, which makes the problem convex.
    """
    from scipy.optimize import minimize

    cause, effect = (ranked(Column(values + Variable(values).jitter)).values for values in (cause, effect))
    knots = place_knots(effect, PNL_SPLINES, natural=True)
    hinges = [
        np.vstack([line, spline_features(effect, knots, True, order)])
        for order, line in enumerate((effect, np.ones(len(effect))))
    ]
    ramps, slopes = (-np.diff(each, axis=0, append=0) for each in hinges)
    inputs = np.vstack([np.ones(len(cause)), Basis(Column(cause), PNL_SPLINES)()])
    unexplained = ramps - np.linalg.lstsq(inputs.T, ramps.T)[0].T @ inputs
    covariance = unexplained @ unexplained.T / len(cause)

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        slope, pull = weights @ slopes, covariance @ weights
        return weights @ pull / 2 - np.log(slope).mean(), pull - slopes @ (1 / slope) / len(cause)

    best = minimize(loss, np.ones(len(ramps)), jac=True, method="L-BFGS-B", bounds=[(1e-6, 1e9)] * len(ramps))
    return hsic(Kernel(cause), Kernel(best.x @ unexplained))


def grci(cause: np.ndarray, effect: np.ndarray) -> float:
    """The dependence left by effect = m(cause) + s(cause) · noise (Strobl and Lasko, J. Comput. Sci. 2023)."""
    position = rescale(cause)
    centre, errors = _broken_line(position, effect)
    spread, _ = _broken_line(position, np.abs(errors), floor=0.05)
    return _mutual_information(standardise(cause), standardise((effect - centre) / spread))


def _broken_line(position: np.ndarray, target: np.ndarray, floor: float = -np.inf) -> tuple[np.ndarray, np.ndarray]:
    """The fitted values and leave-one-out errors of the evenly jointed line with the least such error."""
    rows, scale = len(target), target.std() or 1.0
    target, fits = target / scale, []
    for joints in [1, *np.unique(np.linspace(2, max(2, min(200, (rows / 10) ** 0.5)), 10).round().astype(int))]:
        basis = np.vstack([np.ones(rows), np.maximum(position - np.linspace(0, 1, joints)[:-1, None], 0)])
        solved = np.linalg.inv(basis @ basis.T + 1e-8 * np.eye(joints)) @ basis
        fitted, leverage = np.maximum(solved @ target @ basis, floor), np.einsum("ij,ij->j", basis, solved)
        fits.append((fitted * scale, (target - fitted) / np.maximum(1 - leverage, 1e-12) * scale))
    return min(fits, key=lambda fit: fit[1] @ fit[1])


def _mutual_information(x: np.ndarray, y: np.ndarray) -> float:
    """From nearest neighbours (Kraskov et al., Phys. Rev. E 2004). Counts take in the boundary, as ties are common."""
    from scipy.spatial import KDTree

    points, neighbours = np.column_stack([x, y]), min(NEIGHBOURS, len(x) // 2)
    radius = KDTree(points).query(points, [neighbours + 1], p=np.inf)[0][:, 0] * (1 + 1e-9)

    def within(values: np.ndarray) -> np.ndarray:
        ranked = np.sort(values)
        return ranked.searchsorted(values + radius, side="right") - ranked.searchsorted(values - radius)

    return float(digamma(len(x)) + digamma(neighbours + 1) - (digamma(within(x)) + digamma(within(y))).mean())
