"""What happened in a run, stored as columns. Objects are built only when someone looks."""

from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from types import MappingProxyType

import numpy as np
import pandas as pd

from causal_nb.events import CHANGES, Event, Form, Kind
from causal_nb.graph import MARKS, Graph

# An event is one row of these. Its nodes and then its evidence start at LINKS in `links`; its numbers at NUMBERS.
FORM, A, B, LINKS, NODE_COUNT, BECAUSE_COUNT, NUMBERS = range(WIDTH := 7)
TEST_FIELDS = ("statistic", "df", "p_value", "alpha", "rows")


class Trace(Sequence[Event]):
    """The events of a run, in order. Replaying them gives its graph."""

    def __init__(self, names: Sequence[str]):
        self.names = list(names)
        self.index_of = {name: place for place, name in enumerate(self.names)}
        self.forms: list[Form] = []
        self.rows, self.links, self.numbers = array("i"), array("i"), array("d")
        self.work: Counter[str] = Counter()  # "computed" and "cached" tests, which leave no event
        self._form_ids: dict[Form, int] = {}
        self._columns = np.empty((0, WIDTH), np.int32)

    def form_id(self, form: Form) -> int:
        if (number := self._form_ids.setdefault(form, len(self.forms))) == len(self.forms):
            self.forms.append(form)
        return number

    def add(
        self, form: int, a: str | None, b: str | None, nodes: Sequence[str], because: Sequence[int], numbers: Iterable
    ) -> int:
        """Append one event and return its step."""
        index = self.index_of
        first, second = -1 if a is None else index[a], -1 if b is None else index[b]
        row = [form, first, second, len(self.links), len(nodes), len(because), len(self.numbers)]
        self.links.fromlist([*map(index.__getitem__, nodes), *because])
        self.numbers.extend(numbers)
        self.rows.fromlist(row)
        return len(self.rows) // WIDTH - 1

    def prepare(
        self, forms: np.ndarray | int, ends: np.ndarray, nodes: np.ndarray, because: np.ndarray, numbers: np.ndarray
    ) -> np.ndarray:
        """The rows for a batch of events, each given as a row of four matrices. `extend` takes them in any order."""
        links, rows = np.concatenate([nodes, because], axis=1, dtype=np.int32), np.empty((WIDTH, len(ends)), np.int32)
        rows[FORM], rows[A : B + 1], rows[NODE_COUNT], rows[BECAUSE_COUNT] = (
            forms,
            ends.T,
            nodes.shape[1],
            because.shape[1],
        )
        for field, used, each in (LINKS, self.links, links.shape[1]), (NUMBERS, self.numbers, numbers.shape[1]):
            rows[field] = np.arange(len(used), len(used) + each * len(ends), each) if each else len(used)
        self.links.frombytes(_bytes(links))
        self.numbers.frombytes(_bytes(numbers.astype(float, copy=False)))
        return rows.T

    def extend(self, rows: np.ndarray) -> None:
        self.rows.frombytes(_bytes(rows))

    def truncate(self, steps: int) -> None:
        del self.rows[steps * WIDTH :]
        self._columns = self._columns[:steps]

    def __len__(self) -> int:
        return len(self.rows) // WIDTH

    def __getitem__(self, step: int | slice) -> Event | list[Event]:  # type: ignore[override]
        if isinstance(step, slice):
            return [self.event(at) for at in range(len(self))[step]]
        return self.event(step)

    def __iter__(self) -> Iterator[Event]:
        return map(self.event, range(len(self)))

    def event(self, step: int) -> Event:
        step = range(len(self))[step]
        form_id, a, b, links, node_count, because_count, numbers = self.rows[step * WIDTH : (step + 1) * WIDTH]
        form, names, middle = self.forms[form_id], self.names, links + node_count
        return Event(
            step,
            form,
            names[a] if a >= 0 else None,
            names[b] if b >= 0 else None,
            tuple(names[node] for node in self.links[links:middle]),
            tuple(self.links[middle : middle + because_count]),
            MappingProxyType(dict(zip(form.fields, self.numbers[numbers : numbers + len(form.fields)]))),
        )

    @property
    def columns(self) -> np.ndarray:
        """The rows as a matrix, to search."""
        if len(self._columns) != len(self):
            self._columns = np.array(self.rows).reshape(-1, WIDTH)
        return self._columns

    def steps(self, *kinds: str, key: str | None = None, about: Sequence[str] = ()) -> np.ndarray:
        """The steps of these kinds (or all), with this key, that have each node of `about` as `a` or `b`."""
        rows = self.columns
        chosen = np.array([(not kinds or f.kind in kinds) and key in (None, f.key) for f in self.forms], bool)
        found = np.flatnonzero(chosen[rows[:, FORM]])
        for node in map(self.index_of.__getitem__, about):
            found = found[(rows[found, A] == node) | (rows[found, B] == node)]
        return found

    def find(self, *kinds: str, key: str | None = None, about: Sequence[str] = ()) -> list[Event]:
        """As `steps`, but the events themselves."""
        return [self.event(step) for step in self.steps(*kinds, key=key, about=about).tolist()]

    def values(self, steps: np.ndarray, field: str) -> np.ndarray:
        """One named number of many events; NaN where an event has none."""
        rows = self.columns[steps]
        places = np.array([f.fields.index(field) if field in f.fields else -1 for f in self.forms], int)[rows[:, FORM]]
        found = np.full(len(rows), np.nan)
        found[places >= 0] = np.frombuffer(self.numbers)[(rows[:, NUMBERS] + places)[places >= 0]]
        return found

    def stage_of(self, steps: np.ndarray) -> np.ndarray:
        """For each step, the step at which its innermost stage began, or -1."""
        marks = self.steps(Kind.BEGIN, Kind.END)
        open_stages, current = [-1], [-1]
        for mark, form_id in zip(marks.tolist(), self.columns[marks, FORM].tolist()):
            open_stages = [*open_stages, mark] if self.forms[form_id].kind == Kind.BEGIN else open_stages[:-1]
            current.append(open_stages[-1])
        return np.array(current)[np.searchsorted(marks, steps, side="right")]

    def replay(self, step: int | None = None, best_guess: bool = False) -> Graph:
        """The graph just after `step` (by default the last), rebuilt from the events alone.

        With `best_guess`, the marks that only lean stay as the search drew them.
        """
        graph = Graph(self.names)
        steps = self.steps(*(kind for kind in CHANGES if not (best_guess and kind == Kind.LEAN)))
        steps = steps if step is None else steps[steps <= step]
        change = {Kind.ADD: graph.add, Kind.UNORIENT: graph.add, Kind.ORIENT: graph.orient}
        rows, names, done = self.columns[steps], np.array(self.names, object), 0
        removes = np.array([form.kind == Kind.REMOVE for form in self.forms], bool)[rows[:, FORM]]
        for place in [*np.flatnonzero(~removes).tolist(), len(steps)]:
            if done < place:  # removals may come by the million, so they are made together
                graph.remove_each(*names[rows[done:place, A : B + 1].T].tolist())
            if (done := place + 1) > len(steps):
                break
            form_id, a, b = rows[place, : B + 1].tolist()
            if (kind := self.forms[form_id].kind) == Kind.CONNECT:
                graph.connect(self.event(steps.item(place)).nodes)
            elif kind in (Kind.MARK, Kind.LEAN):
                put = graph.lean if kind == Kind.LEAN else graph.set_mark
                put(self.names[a], self.names[b], MARKS[int(self.event(steps.item(place)).numbers["mark"])])
            else:
                change[kind](self.names[a], self.names[b])
        return graph

    @property
    def tests(self) -> pd.DataFrame:
        """Each test that the algorithm consulted, once, in its order, indexed by step."""
        steps = self.steps(Kind.TEST)
        rows, names = self.columns[steps], np.array(self.names, object)
        given, links = np.empty(len(steps), object), np.array(self.links)
        for size in np.unique(rows[:, NODE_COUNT]):
            at = np.flatnonzero(rows[:, NODE_COUNT] == size)
            members = names[links[rows[at, LINKS, None] + np.arange(size)]]
            given[at] = np.fromiter(map(tuple, members.tolist()), object, len(at))
        verdicts = [{"dependent": False, "undecided": None}.get(form.key, True) for form in self.forms]
        stages, stage_at = np.unique(self.stage_of(steps), return_inverse=True)
        titles = np.array([self.event(stage).title if stage >= 0 else "" for stage in stages.tolist()], object)
        return pd.DataFrame(
            {
                "x": names[rows[:, A]],
                "y": names[rows[:, B]],
                "given": given,
                **{field: self.values(steps, field) for field in ("statistic", "df", "p_value")},
                "independent": pd.array(verdicts, dtype="boolean").take(rows[:, FORM]),
                "rows": self.values(steps, "rows").astype(int),
                "stage": titles[stage_at],
            },
            index=pd.Index(steps, name="step"),
        )

    @property
    def counts(self) -> dict[str, int]:
        """Tests consulted (the CLN-MB paper's SNCC), those with a conditioning set, and the sum of the sets' sizes
        (its SCO); then tests computed, which includes those a batch worked out ahead, and repeats served from cache.
        """
        orders = self.columns[self.steps(Kind.TEST), NODE_COUNT]
        consulted = {"consulted": len(orders), "conditional": int((orders > 0).sum()), "orders": int(orders.sum())}
        return consulted | {name: self.work[name] for name in ("computed", "cached")}

    def __repr__(self) -> str:
        return f"Trace({len(self)} events, {len(self.steps(Kind.TEST))} tests)"


def _bytes(values: np.ndarray) -> memoryview:
    """As `tobytes`, without the copy."""
    return values.ravel().view(np.uint8).data
