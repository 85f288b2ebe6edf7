"""networkx graphs, and the GML files that networkx and igraph write."""

from typing import TYPE_CHECKING, Any

from causal_nb.errors import DataError
from causal_nb.graph.marks import LINKS, REVERSED, Edge, Listing

if TYPE_CHECKING:
    import networkx as nx


def to_networkx(graph: Listing) -> "nx.DiGraph":
    import networkx as nx

    made = nx.DiGraph()
    made.add_nodes_from(graph.nodes)
    made.add_nodes_from(graph.hidden, observed="no")  # as DoWhy marks them
    for a, link, b in graph.marked:
        if link == "->":
            made.add_edge(a, b, directed=True)
        else:
            made.add_edge(a, b, directed=False, link=link)
            made.add_edge(b, a, directed=False, link=REVERSED[link])
    return made


def from_networkx(source: "nx.Graph", names: dict[Any, str] | None = None) -> Listing:
    name = names or {node: str(node) for node in source}
    if len(set(name.values())) < len(name):
        raise DataError("Two nodes have the same name once written as text, such as 1 and '1'. Rename one.")

    def edge(a: object, b: object, facts: dict[str, Any]) -> Edge:
        plain = "->" if facts.get("directed", True) and source.is_directed() else "--"
        return name[a], facts["link"] if facts.get("link") in list(LINKS) else plain, name[b]

    hidden = {name[node] for node, observed in source.nodes(data="observed") if observed == "no"}
    return Listing(list(name.values()), hidden=hidden).join(edge(*arc) for arc in source.edges(data=True))


def write_gml(graph: Listing) -> str:
    import networkx as nx

    return "".join(f"{line}\n" for line in nx.generate_gml(to_networkx(graph)))


def read_gml(text: str) -> Listing:
    import networkx as nx

    try:
        source = nx.parse_gml(text, label=None)
    except (nx.NetworkXError, TypeError, AttributeError, IndexError) as error:
        raise DataError(f"The GML is not valid ({error}). Export it again.") from None
    names = {node: str(facts.get("label", facts.get("name", node))) for node, facts in source.nodes(data=True)}
    return from_networkx(source, names)
