"""Run by each lesson's kernel while the site is built: a widget is shown as players that need no kernel."""

from base64 import b64encode
from typing import Any

from IPython.core.getipython import get_ipython
from IPython.display import display

from causal_nb.explore import Explorer
from causal_nb.views.player import Player

NOTICE = '<p class="needs-python">To get the controls of this picture, choose <b>Run in your browser</b>.</p>'


def show_player(player: Player) -> None:
    if player.mode in ("click", "edit"):  # these send each click to Python
        display(player.still())
    else:
        run = b64encode(player.packed(standalone=True)).decode()
        display({"text/html": f'<div class="standalone-player" data-run="{run}"></div>'}, raw=True)


def show_explorer(explorer: Explorer) -> None:
    display({"text/html": NOTICE}, raw=True)
    for player in explorer.players:
        show_player(player)


shell: Any = get_ipython()
shell.display_formatter.ipython_display_formatter.for_type(Player, show_player)
shell.display_formatter.ipython_display_formatter.for_type(Explorer, show_explorer)
