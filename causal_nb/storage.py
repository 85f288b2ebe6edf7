"""Saved runs: a zip of JSON and arrays, with no pickle. docs/saving.md describes the format."""

import json
import zlib
from dataclasses import fields
from inspect import signature
from io import BytesIO
from os import PathLike
from typing import Any, Protocol
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

import numpy as np

from causal_nb.errors import DataError
from causal_nb.events import Form, Kind, Role
from causal_nb.files import full_path, replacing
from causal_nb.graph import Graph
from causal_nb.knowledge import Knowledge
from causal_nb.table import Column, Table
from causal_nb.trace import WIDTH, Trace

FORMAT, VERSION = "causal-nb run", 2
COLUMN_FACTS = [field.name for field in fields(Column) if field.name != "values"]
TABLE_FACTS = [name for name in signature(Table).parameters if name != "columns"]
# In version 1 a form had no role, and the views went by its key.
ROLES_OF_VERSION_1 = {
    **{key: Role(key) for key in ("radius", "blanket", "direction", "given", "ambiguous", "undirected", "frequency")},
    **dict.fromkeys(["screen", "screened-in", "screened-out"], Role.SCREEN),
    **dict.fromkeys(["repair", "restore"], Role.SCAFFOLD),
    **dict.fromkeys(["gain", "cost"], Role.WEIGHT),
    "round": Role.ROUND,
}
EXCEPTIONS_OF_VERSION_1 = {  # the methods that meant something else by a key
    "discover": {"neighbourhoods": Role.DRAFT},
    "rec": {"round": Role.NONE},
    "direct-lingam": {"cost": Role.NONE},
    "resit": {"cost": Role.NONE},
}


class Saved(Protocol):
    """The parts of a result that a file holds."""

    method: str
    graph: Graph
    trace: Trace
    table: Table
    settings: dict[str, Any]
    knowledge: Knowledge


def save(result: Saved, path: str | PathLike) -> None:
    table, trace, graph = result.table, result.trace, result.graph
    about = {fact: getattr(table, fact) for fact in TABLE_FACTS}
    by_row = {fact: values for fact, values in about.items() if isinstance(values, np.ndarray)}
    facts = {
        "format": FORMAT,
        "version": VERSION,
        "method": result.method,
        "settings": result.settings,
        "knowledge": result.knowledge.to_dict(),
        "graph": {"nodes": graph.nodes, "marked": graph.marked},
        "columns": {name: {fact: getattr(table[name], fact) for fact in COLUMN_FACTS} for name in table.names},
        "table": {fact: value for fact, value in about.items() if fact not in by_row},
        "forms": [form._asdict() for form in trace.forms],
        "work": trace.work,
    }
    arrays = {"events": trace.columns, "links": np.array(trace.links), "numbers": np.array(trace.numbers)}
    arrays |= {f"columns/{place}": table[name].values for place, name in enumerate(table.names)}
    arrays |= {f"table/{fact}": values for fact, values in by_row.items()}
    with replacing(path) as draft, ZipFile(draft, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("run.json", json.dumps(facts, indent=1))
        for name, values in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.save(member, values, allow_pickle=False)


def read(path: str | PathLike) -> dict[str, Any]:
    """The parts of a saved run, under the names that a result gives them."""
    try:
        with ZipFile(full_path(path)) as archive:
            facts = json.loads(archive.read("run.json"))
            if facts["format"] != FORMAT:
                raise ValueError("it is in another format")
            if facts["version"] <= VERSION:
                return _parts(_from_version_1(facts) if facts["version"] == 1 else facts, archive)
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise DataError(f"Cannot open {path}: {error.strerror}.") from None
    except (BadZipFile, zlib.error, OSError, EOFError, RuntimeError, LookupError, TypeError, ValueError) as error:
        raise DataError(f"{path} is damaged, or is not a saved run ({error}). Save the run again.") from None
    raise DataError(
        f"{path} was saved by a newer causal-nb (format {facts['version']}; this one reads up to {VERSION}). "
        "Upgrade causal-nb to open it."
    )


def _from_version_1(facts: dict[str, Any]) -> dict[str, Any]:
    """Version 1 listed arrows and undirected edges in place of marks, and had no roles or ordered levels."""
    old = facts["graph"]
    marked = [(a, "->", b) for a, b in old["directed"]] + [(a, "--", b) for a, b in old["undirected"]]
    roles = ROLES_OF_VERSION_1 | EXCEPTIONS_OF_VERSION_1.get(facts["method"], {})
    forms = [form | {"role": roles.get(form["key"], Role.NONE)} for form in facts["forms"]]
    columns = {
        name: {fact: value for fact, value in about.items() if fact in COLUMN_FACTS}
        | {"ordered": about["note"].startswith("whole numbers with at most")}
        for name, about in facts["columns"].items()
    }
    return facts | {"graph": {"nodes": old["nodes"], "marked": marked}, "forms": forms, "columns": columns}


def _parts(facts: dict[str, Any], archive: ZipFile) -> dict[str, Any]:
    def array(name: str) -> np.ndarray:
        return np.load(BytesIO(archive.read(f"{name}.npy")), allow_pickle=False)  # read whole, so its checksum counts

    columns = {
        name: Column(array(f"columns/{place}"), **_with_tuples(about))
        for place, (name, about) in enumerate(sorted(facts["columns"].items()))
    }
    by_row = {fact: array(f"table/{fact}") for fact in TABLE_FACTS if f"table/{fact}.npy" in archive.namelist()}
    table = Table(columns, **facts["table"] | by_row)
    trace = Trace(table.names)
    for form in facts["forms"]:
        trace.form_id(Form(**_with_tuples(form | {"kind": Kind(form["kind"]), "role": Role(form["role"])})))
    trace.extend(array("events").astype(np.int32).reshape(-1, WIDTH))
    trace.links.frombytes(array("links").astype(np.int32).tobytes())
    trace.numbers.frombytes(array("numbers").astype(float).tobytes())
    trace.work.update(facts["work"])
    graph = trace.replay()
    if graph != Graph(**facts["graph"]) or any(len(column.values) != table.rows for column in columns.values()):
        raise ValueError("its parts do not agree")
    parts = {"graph": graph, "trace": trace, "table": table, "knowledge": Knowledge(**facts["knowledge"])}
    return parts | {"method": facts["method"], "settings": facts["settings"]}


def _with_tuples(facts: dict[str, Any]) -> dict[str, Any]:
    """JSON turns a tuple into a list, and this turns it back."""
    return {name: tuple(value) if isinstance(value, list) else value for name, value in facts.items()}
