"""Put labelled boxes in rows on a screen-shaped page: a rough map by stress, then annealing to untangle it.

Layered layouts are the custom for DAGs, but at 200 nodes they come out ten times as wide as they are high.
"""

import numpy as np

ASPECT, ROOM, GAP = 1.4, 2, 20  # the page's shape, its area over the nodes' own, and the least space between two
CANDIDATES, GRAVITY = 40, 0.15
MOST_VISITS, MOST_CHECKS = 750, 1_250_000  # in all sweeps: nodes moved, and edges held against other edges and nodes
OVERLAP, THROUGH, CROSSING, UPWARD, SIDEWAYS = 80, 14, 3, 7, 3  # what each flaw costs, in row-long edges


def place(sizes: np.ndarray, ends: np.ndarray, arrows: int) -> np.ndarray:
    """The centre of each box. The first `arrows` rows of `ends` should point down."""
    count, rng = len(sizes), np.random.default_rng(0)
    pitch = np.array([sizes[:, 0].mean() + 1.5 * GAP, sizes[:, 1].max() + (46 if count <= 15 else 27)])
    cells = count * (ROOM if count > 15 else 2.5)
    rows = max(2, round((cells * pitch[0] / pitch[1] / ASPECT) ** 0.5))
    rows = max(rows, min(_depth(count, ends[:arrows]), max(6, round(1.05 * rows))))
    page = np.array([max(2, cells / rows - 1) * pitch[0], (rows - 1) * pitch[1]])
    ranks = _stress(count, ends, arrows, rng).argsort(axis=0).argsort(axis=0) / count
    step = np.array([pitch[0] / 4, pitch[1]])
    centres = np.column_stack([(ranks[:, 0] * page[0] / step[0]).round(), np.floor(ranks[:, 1] * rows)]) * step
    _spread(centres, sizes)
    if len(ends) and (sweeps := min(30, MOST_VISITS // count, MOST_CHECKS // len(ends) // (len(ends) + count))) >= 2:
        _anneal(centres, sizes, ends, arrows, step, page, sweeps, rng)
        _spread(centres, sizes)
    # Rows that ended up empty close up.
    centres[:, 1] = np.unique(centres[:, 1], return_inverse=True)[1] * pitch[1]
    return centres


def _depth(count: int, arrows: np.ndarray) -> int:
    level = np.ones(count, int)
    for _ in range(min(count, 30)):
        np.maximum.at(level, arrows[:, 1], level[arrows[:, 0]] + 1)
    return int(level.max())


def _stress(count: int, ends: np.ndarray, arrows: int, rng: np.random.Generator) -> np.ndarray:
    """Points whose distances follow the graph's (Gansner, Koren and North, GD 2004), nudged so that arrows fall."""
    from scipy.sparse import csr_matrix
    from scipy.sparse.csgraph import shortest_path

    adjacency = csr_matrix((np.ones(len(ends)), tuple(ends.T.astype(np.int32))), shape=(count, count))
    wanted = shortest_path(adjacency, directed=False, unweighted=True).astype(np.float32)
    wanted[np.isinf(wanted)] = wanted[np.isfinite(wanted)].max() * 0.7 + 1.5
    weight = 1 / np.maximum(wanted, 1) ** 2
    np.fill_diagonal(weight, 0)
    pull, total, (tail, head) = weight * wanted, weight.sum(axis=1, keepdims=True) + 1e-9, ends[:arrows].T
    inertia = np.maximum(4, np.bincount(ends[:arrows].ravel(), minlength=count))  # or a hub would swing ever wider
    centred = wanted**2 - (wanted**2).mean(axis=0)
    centred -= centred.mean(axis=1, keepdims=True)
    points = rng.normal(size=(count, 2)).astype(np.float32)
    for _ in range(15):  # classical scaling, by power iteration, as a start
        points = np.linalg.qr(centred @ points + 1e-3 * points)[0] if count > 2 else points
    points = (points * count**0.5 + rng.normal(0, 0.05, points.shape)).astype(np.float32)
    for _ in range(80 if count <= 300 else 40):
        squares = (points**2).sum(axis=1)
        push = pull / np.sqrt(np.maximum(squares[:, None] + squares - 2 * points @ points.T, 1e-3))
        points = (weight @ points + push.sum(axis=1, keepdims=True) * points - push @ points) / total
        for _ in range(3 if count <= 60 else 1):
            lag = np.maximum(0, 0.7 + points[tail, 1] - points[head, 1])
            points[:, 1] += (np.bincount(head, lag, count) - np.bincount(tail, lag, count)) / inertia
    return points


def _spread(centres: np.ndarray, sizes: np.ndarray) -> None:
    """Slide the boxes of each row apart, as little as will clear them."""
    for y in np.unique(centres[:, 1]):
        row = np.flatnonzero(centres[:, 1] == y)
        row = row[centres[row, 0].argsort(kind="stable")]
        packed = (sizes[row, 0] + GAP).cumsum() - sizes[row, 0] / 2
        slack = centres[row, 0] - packed
        centres[row, 0] = packed + (np.maximum.accumulate(slack) + np.minimum.accumulate(slack[::-1])[::-1]) / 2


def _anneal(
    centres: np.ndarray,
    sizes: np.ndarray,
    ends: np.ndarray,
    arrows: int,
    step: np.ndarray,
    page: np.ndarray,
    sweeps: int,
    rng: np.random.Generator,
) -> None:
    """Offer each node a few other places, again and again, with ever less tolerance for a worse one."""
    fall = np.arange(len(ends)) < arrows
    for heat in np.linspace(2 if sweeps > 15 else 0.5, -0.3, sweeps).clip(0):
        for node in range(len(centres)):
            own = (ends == node).any(axis=1)
            others, sign = ends[own].sum(axis=1) - node, np.where(ends[own, 0] == node, 1, -1) * fall[own]
            anchors = centres[rng.choice([node, *others], CANDIDATES)]
            spots = ((anchors / step + rng.normal(size=(CANDIDATES, 2)) * [4, 1.2]).round() * step).clip(0, page)
            spots[0] = centres[node]
            cost = _cost(node, spots, centres, sizes, others, sign, ends[~own], step[1])
            cost += GRAVITY * np.hypot(*(spots - centres.mean(axis=0)).T) / step[1] * (1 if own.any() else 4)
            centres[node] = spots[(cost - heat * rng.gumbel(size=CANDIDATES)).argmin()]


def _cost(
    node: int,
    spots: np.ndarray,
    centres: np.ndarray,
    sizes: np.ndarray,
    others: np.ndarray,
    sign: np.ndarray,
    rest: np.ndarray,
    row: float,
) -> np.ndarray:
    """The flaws that `node` would bring at each spot. Points are complex numbers here."""
    points, here, half = centres @ [1, 1j], (spots @ [1, 1j])[:, None], sizes @ [0.5, 0.5j] + (4 + 3j)
    apart = points - here
    clear = np.where(apart.imag == 0, np.abs(apart.real) - (sizes[:, 0] + sizes[node, 0]) / 2, np.inf)
    clear[:, node] = np.inf
    spans = apart[:, others]
    drop = spans.imag * sign
    flaws = 0.45 * np.abs(spans / row) ** 1.6 + UPWARD * (drop < 0) + SIDEWAYS * ((drop == 0) & (sign != 0))
    cost = OVERLAP * (clear < GAP).sum(axis=1) + (flaws + THROUGH * (clear[:, others] < 1.6 * GAP)).sum(axis=1)

    bystanders = np.ones(len(points), bool)
    bystanders[[node, *others]] = False
    start, span = points[rest[:, 0]] - here, points[rest[:, 1]] - points[rest[:, 0]]
    cost += THROUGH * _pierces(span, -start, half[node]).sum(axis=1)
    cost += THROUGH * _pierces(spans[:, :, None], apart[:, None, bystanders], half[bystanders]).sum(axis=(1, 2))
    ray, start = spans.conj()[:, :, None], start[:, None]
    straddles = (ray * start).imag * (ray * (start + span)).imag < -1
    reached = (span.conj() * start).imag * (span.conj() * (start - spans[:, :, None])).imag < -1
    fan = spans[:, :, None] * spans[:, None].conj()  # two of its own edges that leave along one line
    cost += THROUGH / 2 * ((np.abs(fan.imag) < 0.15 * fan.real).sum(axis=(1, 2)))
    return cost + CROSSING * (straddles & reached).sum(axis=(1, 2))


def _pierces(span: np.ndarray, box: np.ndarray, half: np.ndarray) -> np.ndarray:
    """Whether the segment from 0 to `span` runs through the box centred on `box`."""
    turned = span.conj() * box
    reach = np.abs(span.imag) * half.real + np.abs(span.real) * half.imag
    return (np.abs(turned.imag) < reach) & (turned.real > 0) & (turned.real < np.abs(span) ** 2)
