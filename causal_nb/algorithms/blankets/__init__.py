"""Methods that find one node's Markov blanket at a time."""
