"""The whole-graph methods, by name. A file in this package joins in with `@method(...)`."""

from collections.abc import Callable
from functools import cache
from importlib import import_module
from pathlib import Path
from pkgutil import walk_packages
from typing import NamedTuple, TypeVar

from causal_nb.table import Table
from causal_nb.table.limits import require_kinds

Algorithm = TypeVar("Algorithm", bound=Callable[..., None])
KINDS = ("categorical", "continuous", "mixed")


class Method(NamedTuple):
    """An algorithm, `function(run, **options)`, and what someone choosing one needs to know."""

    name: str
    function: Callable[..., None]
    returns: str = "graph"  # "skeleton", "equivalence class", "DAG" or "blankets"
    summary: str = ""
    assumes: str = ""
    source: str = ""
    caveat: str = ""  # says so if ours is a reconstruction or a simplified form
    tables: tuple[str, ...] = KINDS
    blanket: Callable[..., None] | None = None  # `blanket(run, target, **options)`, if it can find just one

    def check(self, table: Table) -> None:
        """Refuse a kind of table that this method cannot take."""
        require_kinds(table, self.tables, f"The method {self.name!r}", "Use the default method or 'pc'")


_METHODS: dict[str, Method] = {}


def method(name: str, **facts: object) -> Callable[[Algorithm], Algorithm]:
    def register(function: Algorithm) -> Algorithm:
        _METHODS[name] = Method(name, function, **facts)  # type: ignore[arg-type]
        return function

    return register


@cache
def catalogue() -> dict[str, Method]:
    for module in walk_packages([str(Path(__file__).parent)], f"{__package__}."):
        import_module(module.name)
    return dict(sorted(_METHODS.items()))
