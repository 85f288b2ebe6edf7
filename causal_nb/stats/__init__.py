"""Batched numpy kernels: independence tests, scores, regressions and direction methods."""
