"""A causal generative neural network (Goudet et al., arXiv:1709.05321), small enough for numpy."""

from collections.abc import Mapping, Sequence

import numpy as np

HIDDEN = 20
BANDWIDTHS = (0.005, 0.05, 0.25, 0.5, 1, 5, 50)
BATCH, WAVES = 128, 16  # in one step: generated rows, and random waves for each bandwidth
WAVE_SETS = 10  # that the steps take in turn, and that the final score averages over
TEST_ROWS = 4000
RATE = 0.03


class Discrepancy:
    """The squared maximum mean discrepancy from the data under a sum of Gaussian kernels, by random waves.

    Data are [column, row]. Samples are [run, column, row], and each run has waves of its own.
    """

    def __init__(self, data: np.ndarray, runs: int, count: int, rng: np.random.Generator):
        spreads = np.sqrt(2 * np.repeat(BANDWIDTHS, count))[:, None]
        self.waves = (spreads * rng.normal(size=(runs, len(spreads), len(data)))).astype(data.dtype)
        self.count, angles = count, self.waves @ data
        self.cosine, self.sine = np.cos(angles).mean(axis=2), np.sin(angles).mean(axis=2)

    def __call__(self, sample: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each run's loss, and its gradient by the sample. Pairing a row with itself would bias both, so none is."""
        angles, rows, waves = self.waves @ sample, sample.shape[2], self.waves.mT
        cosines, sines, mean = np.cos(angles), np.sin(angles), np.full(rows, 1 / rows, sample.dtype)
        cosine, sine, fair = cosines @ mean, sines @ mean, rows / (rows - 1)
        loss = (cosine - self.cosine) ** 2 + (sine - self.sine) ** 2 - (1 - cosine**2 - sine**2) / (rows - 1)
        gradient = (waves * (fair * sine - self.sine)[:, None]) @ cosines
        gradient -= (waves * (fair * cosine - self.cosine)[:, None]) @ sines
        return loss.sum(axis=1) / self.count, gradient * (2 / (rows * self.count))


class Generator:
    """Each column is a network with one hidden layer, fed its generated parents and a normal draw of its own.

    `parents` maps column to parents, causes first. The layers' inputs are all the columns, all the draws and a one;
    a mask hides what a column may not see, so that two graphs start from the same random weights.
    """

    def __init__(self, parents: Mapping[int, Sequence[int]], runs: int, rng: np.random.Generator, dtype: type):
        size, self.order = len(parents), list(parents)
        self.mask: np.ndarray = np.zeros((size, 1, 1, 2 * size + 1), dtype)
        for column, causes in parents.items():
            self.mask[column, ..., [*causes, size + column, -1]] = 1
        first = rng.normal(0, 0.5, (size, runs, HIDDEN, 2 * size + 1)) * self.mask
        second = rng.normal(0, 0.2, (size, runs, 1, HIDDEN))
        self.weights: list[np.ndarray] = [part.astype(dtype) for part in (first, second, np.zeros((size, runs, 1, 1)))]

    def forward(self, noise: np.ndarray) -> np.ndarray:
        first, second, offset = self.weights
        self.inputs = np.concatenate([np.zeros_like(noise), noise, np.ones_like(noise[:, :1])], axis=1)
        self.hidden = np.empty((*first.shape[:3], noise.shape[2]), noise.dtype)
        for column in self.order:
            np.maximum(first[column] @ self.inputs, 0, out=self.hidden[column])
            self.inputs[:, column, None] = second[column] @ self.hidden[column] + offset[column]
        return self.inputs[:, : len(first)]

    def backward(self, gradient: np.ndarray) -> list[np.ndarray]:
        """From the loss's gradient by the last sample to its gradient by the weights. Children report to parents."""
        first, second, _ = self.weights
        inner = (self.hidden > 0) * second.mT
        for column in reversed(self.order):
            inner[column] *= gradient[:, column, None]
            gradient = gradient + first[column, ..., : len(first)].mT @ inner[column]
        outer = gradient.swapaxes(0, 1)[:, :, None]
        return [inner @ self.inputs.mT * self.mask, outer @ self.hidden.mT, outer.sum(axis=3, keepdims=True)]


class Trainer:
    """Scores graphs on the same columns with the same random draws, so that luck cancels between them."""

    def __init__(self, data: np.ndarray, steps: int, runs: int, seed: int):
        rng, data, self.seed = np.random.default_rng([seed, 0]), data.astype(np.float32), seed
        self.measures = [Discrepancy(data, runs, WAVES, rng) for _ in range(WAVE_SETS)]
        self.noise = rng.standard_normal((runs, len(data), TEST_ROWS), np.float32)
        self.batches = rng.standard_normal((steps, runs, len(data), BATCH), np.float32)

    def loss(self, parents: Mapping[int, Sequence[int]]) -> float:
        """Train with Adam at a falling rate, then measure the discrepancy on fresh draws."""
        network = Generator(parents, len(self.noise), np.random.default_rng([self.seed, 1]), np.float32)
        means, squares = ([np.zeros_like(part) for part in network.weights] for _ in range(2))
        for step, noise in enumerate(self.batches, 1):
            gradients = network.backward(self.measures[step % WAVE_SETS](network.forward(noise))[1])
            rate = RATE * min(1, 2 - 2 * step / len(self.batches)) * (1 - 0.99**step) ** 0.5 / (1 - 0.9**step)
            for weights, gradient, mean, square in zip(network.weights, gradients, means, squares):
                mean += 0.1 * (gradient - mean)
                square += 0.01 * (gradient**2 - square)
                weights -= rate * mean / (np.sqrt(square) + 1e-8)
        sample = network.forward(self.noise)
        return float(np.mean([measure(sample)[0] for measure in self.measures]))
