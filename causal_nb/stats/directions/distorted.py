"""Methods for noise that is not simply added: it is distorted afterwards, or its spread follows the cause."""

import numpy as np
from scipy.special import digamma

from causal_nb.stats.directions.question import Question, Verdict
from causal_nb.stats.regression.basis import Basis, place_knots, ranked, spline_features
from causal_nb.stats.regression.fit import Fit, Variable
from causal_nb.stats.samples import rescale, standardise
from causal_nb.table import Column

PNL_SPLINES = 5
NEIGHBOURS = 10


def pnl(question: Question) -> Verdict:
    """The cost of x → y is minus the mutual information that a post-nonlinear model of y finds, in nats a row."""
    x, y = (values + Variable(values).jitter for values in question.residuals)
    forward, backward = _post_nonlinear(x, y), _post_nonlinear(y, x)
    lead, error = (forward - backward).mean(), (forward - backward).std() / question.rows**0.5
    return Verdict(lead, (-forward.mean(), -backward.mean()), {"z": abs(lead) / (error + 1e-12)})


def _post_nonlinear(cause: np.ndarray, effect: np.ndarray) -> np.ndarray:
    """What g(effect) = f(cause) + noise adds to each row's log likelihood (Zhang and Hyvärinen, UAI 2009).

    f and g are splines. g increases, and reads the effect's ranks, so no distortion is too strong for it. The noise
    has a skew and a tail weight of its own (Jones and Pewsey's sinh-arcsinh family, Biometrika 2009).
    """
    from scipy.optimize import minimize

    effect, rows = ranked(Column(effect)).values, len(effect)
    knots = place_knots(effect, PNL_SPLINES, natural=True)
    # Differences of hinges are ramps, so positive weights make g increase.
    ramps = -np.diff([effect, *spline_features(effect, knots, True)], axis=0, append=0)
    slopes = -np.diff([np.ones(rows), *spline_features(effect, knots, True, derivative=1)], axis=0, append=0)
    inputs = np.vstack([np.ones(rows), Basis(Column(cause), PNL_SPLINES)()])
    features = np.vstack([[Fit(ramp, [inputs[1:]]).residual for ramp in ramps], inputs])

    def likelihoods(weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each row's, and the gradient of their mean."""
        noise, slope, (tail, skew) = weights[:-2] @ features, weights[: len(ramps)] @ slopes, weights[-2:]
        squashed, hypotenuse = np.arcsinh(noise), np.hypot(1, noise)
        angle = np.clip(tail * squashed - skew, -20, 20)
        normal, stretch = np.sinh(angle), np.cosh(angle)
        pull = normal / stretch - normal * stretch
        by_noise = (pull * tail - noise / hypotenuse) / hypotenuse
        gradient = np.append(features @ by_noise, [pull @ squashed + rows / tail, -pull.sum()])
        gradient[: len(ramps)] += slopes @ (1 / slope)
        return np.log(slope * tail * stretch / hypotenuse) + (effect**2 - normal**2) / 2, gradient / rows

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        each, gradient = likelihoods(weights)
        return -each.mean(), -gradient

    scale = 1 / max(features[: len(ramps)].sum(axis=0).std(), 1e-3)
    start = [scale] * len(ramps) + [0] * len(inputs) + [1, 0]
    bounds = [(1e-6, 1e4)] * len(ramps) + [(None, None)] * len(inputs) + [(0.2, 5), (-3, 3)]
    return likelihoods(minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds, options={"maxiter": 80}).x)[0]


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
