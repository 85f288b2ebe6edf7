"""The workbench: a whole analysis of one table, with no code."""

from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import anywidget
import ipywidgets as widgets
import traitlets

from causal_nb import api, datasets
from causal_nb.algorithms.catalogue import catalogue
from causal_nb.errors import DataError
from causal_nb.events import listing
from causal_nb.explore.explorer import Explorer, menu
from causal_nb.knowledge import Knowledge
from causal_nb.result import Result
from causal_nb.table.reading import name_list
from causal_nb.views.payload import script
from causal_nb.views.player import Player
from causal_nb.views.report import report_html
from causal_nb.views.wording import without_options

PATIENCE = 600  # seconds, after which a run shows what it has
KINDS = {  # the options that take a list of columns, and their words on the screen
    "continuous": "numbers",
    "ordinal": "levels in order",
    "categorical": "labels",
    "ignore": "leave it out",
    "time": "the date or time",
}
DUTIES = {"groups": "a group's ID", "counts": "a count of cases"}  # one column each
EXOGENOUS = 0  # in place of a tier
ROWS: dict[str, dict[str, Any]] = {"as found": {}, "independent": {"independent_rows": True}}
ROWS |= {f"a series, looking back {lags} step{'s' * (lags > 1)}": {"lags": lags} for lags in (1, 2, 3, 4, 7, 12)}
PENALTIES = {"more": 0.5, "as usual": None, "fewer": 2, "far fewer": 4}


@dataclass(frozen=True, eq=False)
class Choices:
    """All that the user has said about one table. Each change makes a new one."""

    source: object
    title: str
    name: str  # by which a script refers to the table
    reading: dict[str, Any] = field(default_factory=dict)  # answers to the reader's questions
    kinds: dict[str, str] = field(default_factory=dict)
    tiers: dict[str, int] = field(default_factory=dict)
    edges: tuple[tuple[str, str, str], ...] = ()  # (a, b, "required" or "absent")
    effects: tuple[tuple[str, str], ...] = ()

    def options(self) -> dict[str, Any]:
        """The arguments of `discover`, with the knowledge as those of `Knowledge`."""
        options = {kind: [name for name, chosen in self.kinds.items() if chosen == kind] for kind in KINDS}
        options |= {duty: name for name, duty in self.kinds.items() if duty in DUTIES}  # type: ignore[misc]
        left_out = {name for name, kind in self.kinds.items() if kind in ("ignore", "time", *DUTIES)}
        tiers = {name: tier for name, tier in self.tiers.items() if name not in left_out}
        edges = [edge for edge in self.edges if not left_out.intersection(edge[:2])]
        known = {
            "exogenous": [name for name, tier in tiers.items() if tier == EXOGENOUS],
            "tiers": [[name for name in tiers if tiers[name] == tier] for tier in sorted({*tiers.values()} - {0})],
            "required": [(a, b) for a, b, said in edges if said == "required"],
            "forbidden": [arrow for a, b, said in edges if said == "absent" for arrow in ((a, b), (b, a))],
        }
        return self.reading | _filled(options | {"knowledge": _filled(known)})

    def answered(self, answer: dict[str, Any]) -> "Choices":
        """With one of the answers that a refusal offered."""
        kinds = {name: key for key, names in answer.items() if key in KINDS | DUTIES for name in name_list(names)}
        reading = {key: value for key, value in answer.items() if key not in KINDS | DUTIES}
        return replace(self, kinds=self.kinds | kinds, reading=self.reading | reading)

    def python(self, method: str, more: dict[str, Any]) -> str:
        """A script that repeats the analysis."""
        options = self.options() | more
        known = ", ".join(f"{name}={value!r}" for name, value in options.pop("knowledge", {}).items())
        arguments = [self.name, repr(method), *(f"{name}={value!r}" for name, value in options.items())]
        arguments += [f"knowledge=cnb.Knowledge({known})"] * bool(known)
        lines = ["import causal_nb as cnb", "", "result = cnb.discover(", *(f"    {each}," for each in arguments), ")"]
        lines += ["print(result)", *(f"print(result.effect({x!r}, {y!r}))" for x, y in self.effects)]
        return "\n".join([*lines, 'result.to_html("report.html")', ""])


def _filled(options: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value}


class Form(anywidget.AnyWidget):
    """The workbench's own controls. `value` holds the choices; nothing of them or of the file is widget state."""

    _esm = script("workbench.js")
    value = traitlets.Any()

    def __init__(self, choices: Choices):
        super().__init__(value=choices, layout={"width": "100%"})
        self.result: Result | None = None
        self._script, self._columns, self._answers, self._effects = "", list[dict](), dict[str, Any](), list[tuple]()
        self.on_msg(self._act)

    def run(self, method: str, more: dict[str, Any]) -> Result:
        """Run the choices, and show how the table was read, or else what must be answered first."""
        choices, kept, self.result, self._answers = self.value, self.result, None, {}
        script, options = replace(choices, effects=()).python(method, more), choices.options() | more
        try:
            options["knowledge"] = Knowledge(**options.get("knowledge", {}))
            if not kept or script != self._script:  # an effect alone needs no new search
                kept = api.discover(choices.source, method, progress=False, time_limit=PATIENCE, **options)
            kept.effects.clear()
            self._effects = [(x, y, _effect(kept, x, y)) for x, y in choices.effects]
            self.result, self._script, self._columns, self._call = kept, script, _columns(kept), (method, more)
            return kept
        except DataError as error:
            self._question, self._answers = error.problem, error.answers
            if error.answers:
                raise DataError("Choose an answer above to go on.", answers=error.answers) from None
            raise
        finally:
            self._show()

    def _show(self) -> None:
        choices, read = self.value, {column["name"] for column in self._columns}
        unread = [{"name": name, "read": "", "note": ""} for name in choices.kinds if name not in read]
        state = {
            "title": choices.title,
            "columns": self._columns + unread,
            "nodes": self.result and self.result.table.names,
            "kindWords": KINDS | DUTIES,
            "question": self._question if self._answers else "",
            "answers": list(self._answers),
            "effects": self._effects,
            **{name: getattr(choices, name) for name in ("reading", "edges")},
            **{name: list(getattr(choices, name).items()) for name in ("kinds", "tiers")},
        }
        self.send({"id": "state", "state": state})

    def change(self, **changes: Any) -> None:
        self.value = replace(self.value, **changes)

    def say(self, a: str, b: str, said: str | None) -> None:
        """Settle one pair, or with None take that back."""
        others = [edge for edge in self.value.edges if {a, b} != {*edge[:2]}]
        self.change(edges=(*others, (a, b, said)) if said else tuple(others))

    def _act(self, _: object, message: dict, buffers: list) -> None:
        choices = self.value
        match message["want"], *message.get("about", ()):
            case ("state",):
                self._show()
            case "piece", name, first, last:
                self._receive(Path(name).name, buffers[0], first, last)
            case "kinds" | "tiers" as field, name, value:
                kept = {k: v for k, v in getattr(choices, field).items() if k != name and not (v == value in DUTIES)}
                self.change(**{field: kept if value is None else kept | {name: value}})
            case "answer", words:
                self.value = choices.answered(self._answers.get(words, {}))
            case "unanswer", option:
                self.change(reading={key: value for key, value in choices.reading.items() if key != option})
            case "edge", a, b, said:
                self.say(a, b, said)
            case "effect", x, y, wanted:
                self.change(effects=(*(pair for pair in choices.effects if pair != (x, y)), *[(x, y)] * wanted))
            case "download", name if self.result:
                self.send({"id": "download", "name": name}, [self._file(self.result, name)])

    def _receive(self, name: str, piece: bytes, first: bool, last: bool) -> None:
        """Jupyter refuses a message of over 10 MB, so a file comes in pieces, and each is acknowledged."""
        if first:
            self._arriving = TemporaryDirectory()
        with (path := Path(self._arriving.name, name)).open("ab") as file:
            file.write(piece)
        self.send({"id": "piece"})
        if last:
            self._folder, self.result, self._columns = self._arriving, None, []  # a folder goes once it is let go
            self.value = Choices(path, name, repr(name))

    def _file(self, result: Result, name: str) -> bytes:
        if name == "run.cnb":
            with TemporaryDirectory() as folder:
                result.save(Path(folder, name))
                return Path(folder, name).read_bytes()
        text = self.value.python(*self._call) if name == "analysis.py" else report_html(result, False, None, "")
        return text.encode(errors="replace")


def _columns(result: Result) -> list[dict]:
    """How each column was read. One that the reader made from others cannot be read another way."""
    table, rows, words = result.table, [], KINDS | {"set aside": "left out"}
    described = result.columns.drop(list(table.lagged), errors="ignore").fillna({"missing": 0})
    for name, kind, levels, missing, note in described[["kind", "levels", "missing", "note"]].itertuples():
        facts = [listing(levels, 6) * bool(levels), f"{missing} missing" * bool(missing), without_options(note)]
        made = name in table.merged.values()
        rows.append({"name": name, "read": words.get(kind, kind), "note": "; ".join(filter(None, facts)), "made": made})
    return rows


def _effect(result: Result, x: str, y: str) -> str:
    try:
        return "\n".join(map(without_options, str(result.effect(x, y)).splitlines()))
    except DataError as error:
        return f"The effect of {x} on {y} cannot be given.\n{without_options(str(error))}"


def upload(table: object = None, method: str = "discover") -> Explorer:
    """A workbench: load a file, say what you know, ask why, ask for effects and download the results, with no code.

    It starts with `table`, or the penguins. A file goes to a temporary folder of the kernel, and never into the
    notebook. `.result` is the latest run.

    >>> upload().result.table.rows
    344
    """
    example = Choices(datasets.penguins(), "The penguins, as an example", "cnb.datasets.penguins()")
    if table is None:
        return _workbench(example, method)
    path = Path(table) if isinstance(table, str | PathLike) else None
    choices = Choices(path, path.name, repr(str(path))) if path else Choices(table, "Your table", "table")
    try:
        return _workbench(choices, method)
    except DataError as error:
        if not error.answers:
            raise
    bench = _workbench(example, method)  # so that there is a screen on which to ask
    bench.controls["file"].value = choices
    return bench


def _workbench(choices: Choices, method: str) -> Explorer:
    form, player = Form(choices), Player("edit")
    player.observe(lambda change: form.say(*change["new"]) if change["new"] else None, "said")
    hidden = widgets.Checkbox(description="allow for hidden causes", indent=False, layout={"width": "auto"})

    def rerun(file: Choices, rows: str, method: str, edges: str, hidden: bool) -> str:
        controls["hidden"].disabled = controls["edges"].disabled = method != "discover"
        own = _filled({"hidden": hidden, "penalty": PENALTIES[edges]}) if method == "discover" else {}
        player.show(form.run(method, ROWS[rows] | own), -1)
        return ""

    controls = {
        "file": form,
        "rows": menu("rows are", ROWS, "as found"),
        "method": menu("method", catalogue(), method),
        "edges": menu("edges", PENALTIES, "as usual"),
        "hidden": hidden,
    }
    return Explorer("workbench", controls, [player], rerun)
