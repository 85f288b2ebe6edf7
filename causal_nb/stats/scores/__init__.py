"""How well a set of parents explains a column."""
