"""The methods by which results show themselves."""


class ShowsRun:
    """For a result."""


class ShowsStep:
    """For a single test or direction: it has `trace`, `table` and `step`."""
