"""The commands: each passes its options to one public function."""

from pathlib import Path
from typing import Any

import click

import causal_nb as cnb
from causal_nb.cli import options as shared
from causal_nb.cli.lessons import lab
from causal_nb.cli.options import PATH, chosen
from causal_nb.cli.output import PICTURES, Delivery, check_outputs, say, say_table, write_picture
from causal_nb.errors import known
from causal_nb.options import take_table


class Commands(click.Group):
    """Bad input ends in one message and exit status 2, and Ctrl+C in status 130."""

    def invoke(self, ctx: click.Context) -> None:
        try:
            super().invoke(ctx)
        except cnb.DataError as error:
            say(f"Error: {error}", err=True)
            ctx.exit(2)
        except KeyboardInterrupt:
            ctx.exit(130)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(cnb.__version__, prog_name="causal-nb")
def main() -> None:
    """Causal discovery that explains itself.

    \b
    causal-nb sample penguins > penguins.csv
    causal-nb discover penguins.csv -o report.html -o run.cnb
    causal-nb why run.cnb species island
    """


def read_graph(path: Path) -> cnb.Graph:
    return cnb.load(path).graph if path.suffix.lower() == ".cnb" else cnb.Graph.read(path)


def with_skeleton(given: dict[str, Any]) -> dict[str, Any]:
    return given | ({"skeleton": read_graph(Path(str(given["skeleton"])))} if "skeleton" in given else {})


@main.command(short_help="Learn a causal graph from a table.")
@click.argument("file", type=PATH)
@shared.OUTPUT
@click.option("--bootstrap", "runs", type=int, metavar="RUNS", help="Rerun on halves of the rows, for frequencies.")
@shared.METHOD
@shared.TABLE
def discover(file: Path, runs: int | None, n_jobs: int | None, **options: Any) -> None:
    """Learn a causal graph from FILE (CSV or other delimited text, .gz, .xlsx, .parquet or .dta).

    Prints an edge a line: `a -> b` where it is firm that a causes b, and `a -- b` where the data cannot tell which
    way it points, or only lean.
    """
    delivery, given = Delivery.taken_from(options), chosen(options)
    check_outputs(delivery.outputs, [file, str(given.get("skeleton", file))])
    given = with_skeleton(given)
    result = cnb.discover(file, **given) if runs is None else cnb.bootstrap(file, runs, n_jobs, **given)
    delivery.deliver(result, file)
    if runs is not None and "frequency" in result.edges:
        say_table(result.edges[["source", "target", "frequency", "arrow_frequency"]], err=True)


@main.command(short_help="Explain an edge, an arrow or a missing edge.")
@click.argument("run", type=PATH)
@click.argument("a")
@click.argument("b")
def why(run: Path, a: str, b: str) -> None:
    """Explain what RUN, saved by `discover -o run.cnb`, found between the columns A and B."""
    say(cnb.load(run).why(a, b))


@main.command(short_help="Print or export a saved run.")
@click.argument("run", type=PATH)
@click.option("--edges", is_flag=True, help="Print each edge's strength, sign and evidence instead.")
@shared.OUTPUT
def show(run: Path, edges: bool, **options: Any) -> None:
    """Print the edges of a saved RUN, and write its report or graph files."""
    delivery = Delivery.taken_from(options)
    check_outputs(delivery.outputs, [run])
    result = cnb.load(run)
    if delivery.outputs or not edges:
        delivery.deliver(result, run)
    if edges:
        say_table(result.edges.dropna(axis=1, how="all"))


@main.command(short_help="Test a graph against a table.")
@click.argument("file", type=PATH)
@click.argument("graph", type=PATH, required=False)
@shared.TEST
@click.option("--alpha", type=float, help="The chance of any false alarm. 0.05 by default.")
@shared.TABLE
def check(file: Path, graph: Path | None, **options: Any) -> None:
    """List the independences implied by GRAPH that the table in FILE contradicts.

    GRAPH is a saved run, a graph file, or text with lines like `a -> b`. Given only a saved run, this checks its
    graph against its own table.
    """
    saved = cnb.load(file) if graph is None or file.suffix.lower() == ".cnb" else None
    found = read_graph(graph) if graph else saved
    say(cnb.check(saved.table if saved else file, found, **chosen(options)))


@main.command(short_help="Estimate the effect of one column on another.")
@click.argument("file", type=PATH)
@click.argument("x")
@click.argument("y")
@click.option("--graph", type=PATH, help="A graph file or saved run to go by, in place of a learnt graph.")
@click.option("--levels", nargs=2, metavar="FROM TO", help="The two values of X to compare.")
@click.option("--chance-of", metavar="LEVEL", help="The level of Y whose chance is wanted.")
@click.option("--alpha", type=float, help="The chance that the interval misses. 0.05 by default.")
@click.option("-o", "--output", type=PATH, help="Also draw it, in a .png, .svg or .pdf file.")
@shared.KNOWLEDGE
@shared.TABLE
def effect(file: Path, x: str, y: str, graph: Path | None, output: Path | None, **options: Any) -> None:
    """Estimate the total effect of X on Y, and say what was adjusted for and why.

    FILE is a saved run, or a table from which to learn the graph first.
    """
    given = chosen(options)
    check_outputs([output] if output else [], [file, graph or file], PICTURES)
    learning = {name: given.pop(name) for name in ["hidden"] if name in given}
    saved = cnb.load(file) if file.suffix.lower() == ".cnb" else None
    if not (saved or graph):
        saved = cnb.discover(take_table(file, given, [x, y]), knowledge=given.get("knowledge"), **learning)
        say("\n".join(f"Note: {note}" for note in saved.notes), err=True)
        if saved.interrupted:
            raise KeyboardInterrupt
    elif learning:
        raise cnb.DataError("--hidden applies only where the graph is learnt from a table. Leave it out.")
    found = cnb.effect(saved.table if saved else file, read_graph(graph) if graph else saved, x, y, **given)
    say(found)
    if output:
        write_picture(found, output)


@main.command(short_help="Run one table under many settings.")
@click.argument("file", type=PATH)
@click.option(
    "--vary",
    multiple=True,
    required=True,
    metavar="NAME=A,B,…",
    callback=shared.assignments,
    help="Values to try, such as alpha=0.01,0.05 or method=pc,ges. Repeatable.",
)
@click.option("--truth", type=PATH, help="A graph file to score each result against.")
@shared.METHOD
@shared.TABLE
def sweep(file: Path, vary: dict[str, str], truth: Path | None, **options: Any) -> None:
    """Run every combination of some settings on FILE, and print a row for each."""
    grid = {name: [shared.value(text) for text in listed.split(",")] for name, listed in vary.items()}
    rows = cnb.sweep(file, grid, truth=read_graph(truth) if truth else None, **with_skeleton(chosen(options)))
    say_table(rows.drop(columns="graph"))


@main.command()
def methods() -> None:
    """List the methods."""
    for name, about in cnb.methods().iterrows():
        say(f"{name:<14}{about['summary']} {about['caveat']}".rstrip())


@main.command(short_help="Print an example table.")
@click.argument("name")
@click.option("--rows", default=5000, show_default=True, help="How many rows to draw from a network.")
@click.option("--seed", type=click.IntRange(0), default=0, show_default=True)
def sample(name: str, rows: int, seed: int) -> None:
    """Print an example as CSV: a real table (penguins, sachs, light-tunnel), or rows from a network (alarm, …)."""
    real = {"penguins": cnb.datasets.penguins, "sachs": cnb.datasets.sachs, "light-tunnel": cnb.datasets.light_tunnel}
    name = known(name.lower().replace("_", "-"), dict.fromkeys([*real, *cnb.datasets.NETWORKS]), "example")
    table = real[name]() if name in real else cnb.datasets.network(name).sample(rows, seed)
    click.echo(table.to_csv(index=False, lineterminator="\n"), nl=False)


main.add_command(lab)
