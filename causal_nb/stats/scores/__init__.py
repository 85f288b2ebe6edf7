"""How well a set of parents explains a column. The scores from plain counts are in `stats.categorical_score`."""
