"""From dates or numbers to steps in time."""

import warnings
from collections.abc import Sequence

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format


def time_steps(parts: Sequence[pd.Series]) -> tuple[np.ndarray, float]:
    """Each row's step in time (-1 if it has none), and the share of gaps that are one step long.

    Several parts, such as a year and a month, go from the coarsest to the finest.

    >>> time_steps([pd.Series(["2024-03-01", "2024-01-01", "2024-02-01", "2024-06-01"])])[0].tolist()
    [2, 0, 1, 5]
    """
    steps, evenness = np.zeros(len(parts[0]), np.int64), 1.0
    for part in parts:
        codes, distinct = pd.factorize(part)
        readings = map(_on_a_grid, _readings(distinct))
        own, even = max(readings, key=lambda found: (np.count_nonzero(found[0] >= 0), -found[0].max(initial=0)))
        own = np.append(own, -1)[codes]
        steps, evenness = np.where((steps < 0) | (own < 0), -1, steps * (own.max() + 1) + own), min(evenness, even)
    return steps, evenness


def _readings(cells: pd.Index) -> list[np.ndarray]:
    """The ways to read these distinct cells as numbers. 01/02/2024 has two, and the more compact is right."""
    if isinstance(cells, pd.PeriodIndex):
        cells = cells.to_timestamp()
    if isinstance(cells, pd.TimedeltaIndex):
        return [cells.total_seconds().to_numpy()]
    if isinstance(cells, pd.DatetimeIndex):
        return [_days(cells)]
    text = cells.astype(str).str.strip()
    found = [pd.to_numeric(text, errors="coerce").to_numpy(float)]
    if not len(text) or np.isfinite(found[0]).all() and found[0].min() < 1e5:  # 20240131 may be a date
        return found
    with warnings.catch_warnings(action="ignore"):  # pandas warns when a date shows the day to come first, or not
        forms = {
            guess_datetime_format(cell, dayfirst=first) for cell in (text.min(), text.max()) for first in (False, True)
        }
        tried = sorted(filter(None, forms), key=lambda form: (form.find("%m"), form)) or ["mixed"]
        return found + [_days(pd.to_datetime(text, format=form, errors="coerce", utc=True)) for form in tried]


def _days(dates: pd.DatetimeIndex) -> np.ndarray:
    """Where nothing falls on a weekend, Monday comes straight after Friday."""
    if dates.tz is not None:  # a day is counted by the local calendar, and an hour by the clock that never jumps
        dates = dates.tz_localize(None) if dates.is_normalized else dates.tz_convert(None)
    days = ((dates - pd.Timestamp("1970-01-05")) / pd.Timedelta(days=1)).to_numpy()  # a Monday
    return days if (days % 7 >= 5).any() else days - 2 * (days // 7)


def _on_a_grid(times: np.ndarray) -> tuple[np.ndarray, float]:
    """The typical gap is one step, so months of 28 and 31 days are a step each, and a longer gap is several."""
    known, steps = np.isfinite(times), np.full(len(times), -1, np.int64)
    distinct, place = np.unique(times[known], return_inverse=True)
    if len(distinct) < 2:
        steps[known] = 0
        return steps, 1.0
    gaps = np.diff(distinct)
    step = np.quantile(gaps, 0.3, method="lower")
    evenness = float(np.mean(np.abs(gaps / step - 1) < 0.15))
    step = step if evenness > 0.25 else 2 * np.median(gaps)  # off any grid, only a long gap breaks the series
    steps[known] = np.append(0, (gaps / step).round().clip(1, 10_000).cumsum())[place]
    return steps, evenness
