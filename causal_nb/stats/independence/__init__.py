"""The tests that see more than straight lines. The default ones, `g2` and `gaussian`, are one folder up."""
