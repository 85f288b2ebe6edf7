"""Many runs, through joblib, so that its back ends (Dask among them) can spread the work."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from numbers import Integral
from typing import Any

from causal_nb.errors import DataError
from causal_nb.views.progress import Progress


def each(job: Callable, cases: Sequence[tuple], n_jobs: int | None, progress: bool, title: str) -> Iterator[Any]:
    """`job(*case)` for each case, in order, whatever the number of workers."""
    from joblib import Parallel, delayed

    if n_jobs is not None and (not isinstance(n_jobs, Integral) or n_jobs == 0):
        raise DataError(f"n_jobs must be a number of workers, or -1 for one on every core, not {n_jobs!r}.")
    results = Parallel(n_jobs, return_as="generator")(delayed(job)(*case) for case in cases)
    with closing(Progress(progress)) as line:
        try:
            for done, result in enumerate(results, 1):
                line.show(f"{title}: {done} of {len(cases)} runs")
                yield result
        finally:
            with warnings.catch_warnings(action="ignore"):  # joblib warns of the runs that a time limit leaves unused
                results.close()
