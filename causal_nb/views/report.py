"""A result as HTML: a summary for a notebook, and a report in one file."""

from base64 import b64encode
from html import escape
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from causal_nb.result import Result


def summary_html(result: "Result", drawn: bool) -> str:
    return escape(result.summary)
