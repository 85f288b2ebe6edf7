"""Homework: a table for each student from a graph of their own, and a key that only the teacher has."""

import json
import re
import secrets
from collections.abc import Iterable
from dataclasses import dataclass
from hashlib import sha256
from os import PathLike
from pathlib import Path

import pandas as pd

from causal_nb import api, datasets
from causal_nb.errors import DataError, known
from causal_nb.files import full_path, replacing
from causal_nb.graph import Graph, equivalence_class
from causal_nb.graph.io import FORMATS
from causal_nb.metrics import graph_of
from causal_nb.table.reading import name_list

Place = str | PathLike[str]
IDENTIFIABLE = ("non-gaussian", "additive")  # in the other models, the data show no more than the CPDAG


@dataclass(frozen=True)
class Mark:
    """`score` is a mean over the pairs that either graph links: 1 for a right edge, and ½ for a misdirected one."""

    score: float
    right: int
    misdirected: list[str]  # as the key has them
    missing: list[str]
    extra: list[str]


class Homework:
    """The key to a homework that `Homework.create` has set. It holds the graphs, so no upgrade can change an answer."""

    def __init__(self, key: Place):
        try:
            students = json.loads(full_path(key).read_text(encoding="utf-8"))["students"]
            self.answers = {name: Graph(each["nodes"], marked=each["answer"]) for name, each in students.items()}
            self.par = {name: each["par"] for name, each in students.items()}
        except OSError as error:
            raise DataError(f"Cannot read the key {key}: {error.strerror}. `Homework.create` makes one.") from None
        except (ValueError, KeyError, TypeError, AttributeError):
            raise DataError(f"{key} is not a key that `Homework.create` wrote.") from None

    @classmethod
    def create(
        cls,
        key: Place,
        students: Iterable[str],
        folder: Place,
        *,
        nodes: int = 8,
        rows: int = 2000,
        model: str = "linear",
        seed: int | str | None = None,
    ) -> "Homework":
        """Write NAME.csv into `folder` for each student, and the answers to the file `key`. Nothing is overwritten.

        Whoever knows `seed` can work the answers out. By default it is drawn at random, and kept in the key.
        """
        tables = {name: full_path(folder) / f"{name}.csv" for name in _file_names(students)}
        if full_path(key).is_relative_to(full_path(folder)):
            raise DataError(f"The key would be handed out with the tables. Keep it outside {folder}.")
        for path in filter(Path.exists, [full_path(key), *tables.values()]):
            raise DataError(f"{path} exists, and may belong to a homework that is already set. Choose another name.")
        seed = secrets.token_hex(16) if seed is None else str(seed)
        drawn = {name: _draw(f"{seed}/{name}", nodes, rows, model) for name in tables}
        entries = {
            name: {"nodes": answer.nodes, "answer": answer.marked, "par": _mark(api.discover(table), answer).score}
            for name, (table, answer) in drawn.items()
        }
        with replacing(key) as draft:
            draft.write_text(json.dumps({"seed": seed, "students": entries}), encoding="utf-8")
            full_path(folder).mkdir(parents=True, exist_ok=True)
            for name, (table, _) in drawn.items():
                table.to_csv(tables[name], index=False)
        return cls(key)

    def mark(self, student: str, graph: object) -> Mark:
        """Mark a graph file, a graph, a result, or (cause, effect) pairs."""
        answer = self.answers[known(student, self.answers, "student")]
        return _mark(Graph.read(graph) if isinstance(graph, str | PathLike) else graph, answer)

    def mark_all(self, folder: Place) -> pd.DataFrame:
        """A row for each student, from the graph file in `folder` with their name. `par` is `discover`'s score."""
        if not full_path(folder).is_dir():
            raise DataError(f"There is no folder {folder}.")
        files, rows = [path for path in sorted(full_path(folder).iterdir()) if path.suffix.lower() in FORMATS], {}
        for student in self.answers:
            own = [path for path in files if path.stem.casefold() == student.casefold()]
            try:
                if len(own) != 1:
                    raise DataError(f"There should be one graph file with this name, and there are {len(own)}.")
                rows[student] = vars(self.mark(student, own[0])) | {"par": self.par[student], "problem": ""}
            except DataError as error:
                rows[student] = {"par": self.par[student], "problem": str(error)}
        columns = ["score", "par", "right", "misdirected", "missing", "extra", "problem"]
        return pd.DataFrame(rows.values(), pd.Index(rows, name="student"), columns)


def _file_names(students: Iterable[str]) -> list[str]:
    names = name_list(students)
    for name in names:
        if not re.fullmatch(r"\w[\w .'@-]*", name):
            raise DataError(f"{name!r} cannot name a file. Use letters, digits, spaces and hyphens.")
    if not names or len({name.casefold() for name in names}) < len(names):
        raise DataError("List the students, each with a name that differs from the others by more than its capitals.")
    return names


def _draw(secret: str, nodes: int, rows: int, model: str) -> tuple[pd.DataFrame, Graph]:
    """A table, and as much of its graph as data can show."""
    if nodes not in range(3, 101):
        raise DataError(f"nodes must be a whole number from 3 to 100, not {nodes!r}.")
    seeds = [int.from_bytes(sha256(f"{secret}/{part}".encode()).digest()) for part in ("graph", "model", "rows")]
    dag = datasets.random_dag(nodes, seed=seeds[0])
    table = datasets.simulate(dag, model, seed=seeds[1]).sample(rows, seeds[2]).sort_index(axis=1)
    if model != "categorical":  # variances grow along the arrows, and would give the order away
        table = ((table - table.mean()) / table.std()).round(5)
    return table, dag if model in IDENTIFIABLE else equivalence_class(dag)


def _mark(submitted: object, answer: Graph) -> Mark:
    graph = graph_of(submitted)
    for node in graph.nodes:
        known(node, answer.nodes, "column")
    ours, theirs = ({frozenset(edge[::2]): " ".join(edge) for edge in each.marked} for each in (answer, graph))
    misdirected = [edge for pair, edge in ours.items() if theirs.get(pair, edge) != edge]
    right = len(ours.keys() & theirs.keys()) - len(misdirected)
    missing, extra = (
        [one[pair] for pair in one if pair not in other] for one, other in ((ours, theirs), (theirs, ours))
    )
    return Mark((right + len(misdirected) / 2) / len(ours | theirs), right, misdirected, missing, extra)
