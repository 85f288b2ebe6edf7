"""How sure a graph is: the bootstrap, parameter sweeps, and checking a graph against the data."""
