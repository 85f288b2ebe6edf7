"""Causal discovery that explains every edge and replays its reasoning."""
