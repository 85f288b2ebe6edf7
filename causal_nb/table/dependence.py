"""From a series or a panel to a table whose rows every method may take as independent."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from causal_nb.errors import DataError
from causal_nb.table.keys import Key, Keys, in_order
from causal_nb.table.limits import MIN_ROWS
from causal_nb.table.model import Column, Table
from causal_nb.table.notes import set_aside_notes
from causal_nb.table.ordering import fingerprints
from causal_nb.table.panels import within_groups
from causal_nb.table.row_order import autocorrelated, wanders
from causal_nb.table.series import every_lag, find_clocks, has_trend, useful_lags, with_lags

SHORT = 15  # steps; in a shorter group, its mean ties each lag to the noise that follows (Nickell, 1981)
TURN_OFF = " If the rows are independent, pass independent_rows=True (--independent-rows)."


def allow_for_dependence(
    table: Table,
    frame: pd.DataFrame,
    time: list[str],
    lags: int | None,
    groups: list[str],
    detect: bool,
    declared: Collection[str],
) -> Table:
    """`frame` holds the table's raw cells. With `detect`, what the user has not named is looked for."""
    if not (time or lags or groups or detect):
        return table
    when, who = Keys(table, frame, declared).settle(time, groups, detect)
    times, ids, ordered = [*when.names] if when else [], [*who.names] if who else [], in_order(table, when, who)
    serial = bool(time or lags) or (detect and lags is None and _is_series(ordered, when, times + ids))
    if not (serial or who):
        return table
    keys = dict.fromkeys(times if serial else (), "it gives each row's time")
    keys |= dict.fromkeys(ids, "it gives each row's group")
    if not serial:  # in an order that depends only on the rows' values
        clocks = find_clocks(ordered) if when else []
        by_value = Key((), fingerprints(table.cells).argsort().argsort())
        ordered = in_order(table, by_value, who).changed(times=None, clocks=clocks)
    ordered = _without(ordered.changed(notes=()), keys)
    if lost := table.rows - ordered.rows:
        ordered.add_notes([f"Left out {lost} rows whose time or group is missing, or whose time is repeated."])
    try:
        found = _as_series(ordered, when, lags, who) if serial else _as_panel(ordered, who)
    except DataError:
        if time or lags or groups:
            raise
        return table
    found.notes[-1] += "" if time or lags or (groups and not serial) else TURN_OFF
    outdated = set(set_aside_notes(table.set_aside))
    asides = set_aside_notes({name: why for name, why in found.set_aside.items() if name not in keys})
    return found.changed(notes=[*(note for note in table.notes if note not in outdated), *asides, *found.notes])


def _is_series(table: Table, when: Key | None, keys: list[str]) -> bool:
    """Uneven dates may be birthdays, which order the rows as any other column would."""
    return not _is_short(table) and (autocorrelated(table, keys) if when and when.even else wanders(table))


def _is_short(table: Table) -> bool:
    return table.groups is not None and table.rows < SHORT * len(np.unique(table.groups))


def _as_series(table: Table, when: Key | None, lags: int | None, who: Key | None) -> Table:
    """Add the lags and, if there is a trend, the time itself."""
    assert table.times is not None
    clock, reasons = when.names[0] if when else "time", table.set_aside
    while not when and clock in table.order:
        clock += "_"
    table = table.changed(
        columns=table.columns | {clock: Column(table.times.astype(float), note="counted in steps")},
        set_aside={name: why for name, why in reasons.items() if name != clock},
        order=dict.fromkeys([*table.order, clock]),
        clocks=[clock, *find_clocks(table)],
    )
    short = _is_short(table)
    lags = 1 if lags is None and short else lags
    series = with_lags(table, useful_lags(table) if lags is None else every_lag(table, lags))
    lags = max((lag for _, lag in series.lagged.values()), default=0)
    if (rows := series.rows) < MIN_ROWS:
        raise DataError(f"Only {rows} rows have {lags} unbroken steps before them.", "Pass fewer lags, or more rows.")
    if len(series.names) < 3:
        raise DataError("Only one column is left beside the time.", "Pass more columns, or some lags.")
    series = _as_panel(series, who)
    if clock in series.columns and has_trend(series, clock):
        series.add_notes([f"Some columns follow a trend, so {clock!r} is a node that may cause them."])
    else:
        series = _without(series, {clock: reasons.get(clock, "")})
    note = f"The rows are read as a series, {f'in the order of {when}' if when else 'from the first to the last'}."
    if series.lagged:
        note += (
            f" Values from up to {lags} step{'s' * (lags > 1)} earlier are nodes too, such as {min(series.lagged)!r}, "
            f"and nothing later can cause them. {rows} of the {table.rows} rows have so long a past."
        )
    if series.lagged and short:
        note += " The groups are short, so taking out their means can make weak false edges from the past."
    series.add_notes([note])
    return series


def _as_panel(table: Table, who: Key | None) -> Table:
    if who is None or table.groups is None:
        return table
    first = np.append(True, np.diff(table.groups) != 0)
    note = f"The rows fall into {first.sum()} groups by {who}. "
    within, reasons = within_groups(table, str(who))
    if len(within.columns.keys() - reasons - {*table.clocks}) > 1 and within.rows >= MIN_ROWS:
        table = _without(within, reasons)
        note += "Each is compared only with itself, so nothing that is constant within a group can make an edge."
    elif first.sum() >= MIN_ROWS:
        table = table.take(first)
        note += "Hardly anything varies within them, so one row stands for each."
    else:
        raise DataError(f"Too little varies within the groups of {who}.", "Pass more rows or columns, or no groups.")
    table.add_notes([note])
    return table


def _without(table: Table, reasons: dict[str, str]) -> Table:
    """Set these columns aside. Lagged ones, and those with no reason, were never the user's, so they just go."""
    columns = {name: column for name, column in table.columns.items() if name not in reasons}
    shown = {name: why for name, why in reasons.items() if why and name in table.order and name not in table.lagged}
    set_aside = {name: why for name, why in table.set_aside.items() if name not in reasons} | shown
    return table.changed(
        columns=columns,
        set_aside=set_aside,
        order=[name for name in table.order if name in columns or name in set_aside],
        lagged={node: origin for node, origin in table.lagged.items() if node in columns},
        clocks=[name for name in table.clocks if name in columns],
    )
