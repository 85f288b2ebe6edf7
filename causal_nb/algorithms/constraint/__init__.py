"""Methods that read the graph from conditional independence tests."""
