"""Fits of one column to others, which the tests, the scores and the direction methods build on."""
