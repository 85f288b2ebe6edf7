"""Saved runs: a zip of JSON and arrays, with no pickle. docs/saving.md describes the format."""

import json
import zlib
from dataclasses import fields
from os import PathLike
from typing import Any
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

import numpy as np

from causal_nb.errors import DataError
from causal_nb.events import Form, Kind
from causal_nb.files import replacing
from causal_nb.graph import Graph
from causal_nb.knowledge import Knowledge
from causal_nb.result import BlanketResult, Result
from causal_nb.table import Column, Table
from causal_nb.trace import WIDTH, Trace

FORMAT, VERSION = "causal-nb run", 1
COLUMN_FACTS = [field.name for field in fields(Column) if field.name != "values"]


def save(result: Result, path: str | PathLike) -> None:
    table, trace, graph = result.table, result.trace, result.graph
    facts = {
        "format": FORMAT,
        "version": VERSION,
        "method": result.method,
        "settings": result.settings,
        "knowledge": result.knowledge.to_dict(),
        "graph": {"nodes": graph.nodes, "directed": sorted(graph.directed), "undirected": sorted(graph.undirected)},
        "columns": {name: {fact: getattr(table[name], fact) for fact in COLUMN_FACTS} for name in table.names},
        "table": {"notes": table.notes, "set_aside": table.set_aside, "order": table.order},
        "forms": [form._asdict() for form in trace.forms],
        "work": trace.work,
    }
    arrays = {"events": trace.columns, "links": np.array(trace.links), "numbers": np.array(trace.numbers)}
    arrays |= {f"columns/{place}": table[name].values for place, name in enumerate(table.names)}
    with replacing(path) as draft, ZipFile(draft, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("run.json", json.dumps(facts, indent=1))
        for name, values in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.save(member, values, allow_pickle=False)


def load(path: str | PathLike) -> Result:
    """Open a run that `result.save` wrote."""
    try:
        with ZipFile(path) as archive:
            facts = json.loads(archive.read("run.json"))
            if facts["format"] != FORMAT:
                raise ValueError("it is in another format")
            if facts["version"] > VERSION:
                raise DataError(
                    f"{path} was saved by a newer causal-nb (format {facts['version']}; this one reads up to "
                    f"{VERSION}). Upgrade causal-nb to open it."
                )
            return _result(facts, archive)
    except DataError:
        raise
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise DataError(f"Cannot open {path}: {error.strerror}.") from None
    except (BadZipFile, zlib.error, OSError, EOFError, RuntimeError, LookupError, TypeError, ValueError) as error:
        raise DataError(f"{path} is damaged, or is not a saved run ({error}). Save the run again.") from None


def _result(facts: dict[str, Any], archive: ZipFile) -> Result:
    def array(name: str) -> np.ndarray:
        with archive.open(f"{name}.npy") as member:
            return np.load(member, allow_pickle=False)

    columns = {
        name: Column(array(f"columns/{place}"), **about | {"levels": tuple(about["levels"])})
        for place, (name, about) in enumerate(sorted(facts["columns"].items()))
    }
    table = Table(columns, **facts["table"])
    trace = Trace(table.names)
    for form in facts["forms"]:
        trace.form_id(Form(**form | {"kind": Kind(form["kind"]), "fields": tuple(form["fields"])}))
    trace.extend(array("events").astype(np.int32).reshape(-1, WIDTH))
    trace.links.frombytes(array("links").astype(np.int32).tobytes())
    trace.numbers.frombytes(array("numbers").astype(float).tobytes())
    trace.work.update(facts["work"])
    graph = Graph(**facts["graph"])
    if trace.replay() != graph or any(len(column.values) != table.rows for column in columns.values()):
        raise ValueError("its parts do not agree")
    kind = BlanketResult if "target" in facts["settings"] else Result
    return kind(facts["method"], graph, trace, table, facts["settings"], Knowledge(**facts["knowledge"]))
