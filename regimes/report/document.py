"""The parts of an HTML document. Each escapes its text, and returns markup."""

from base64 import b64encode
from collections.abc import Iterable
from html import escape
from pathlib import Path

import pandas as pd
import plotly.io
from plotly.offline import get_plotlyjs

from regimes.charts.style import Figure

_WIDTH = 716  # pixels: A4 and Letter both hold it


def element(tag: str, text: str, style: str = "") -> str:
    """`style` is a class in brief.css."""
    return f'<{tag} class="{style}">{escape(text)}</{tag}>'


def bullets(lines: Iterable[str]) -> str:
    """A list."""
    return f"<ul>{''.join(element('li', line) for line in lines)}</ul>"


def attachment(label: str, name: str, data: bytes) -> str:
    """A link that saves a file held in the document."""
    address = f"data:application/octet-stream;base64,{b64encode(data).decode()}"
    return f'<p><a download="{escape(Path(name).name)}" href="{address}">{escape(label)}</a></p>'


def table(rows: pd.DataFrame) -> str:
    """A table of text."""
    return str(rows.to_html(index=False, border=0))


def side_by_side(left: str, right: str) -> str:
    """Two parts in one row."""
    return f'<div class="pair"><div>{left}</div><div>{right}</div></div>'


def chart(figure: Figure, share: float = 1.0) -> str:
    """`share` is of the page's width."""
    grid = {"automargin": True, "gridcolor": "#E6EAF0", "zeroline": False}
    look = {"font": {"size": 11, "family": "system-ui, sans-serif"}, "xaxis": grid, "yaxis": grid}
    layout = figure["layout"] | {"width": round(share * _WIDTH), "template": {"layout": look}}
    # Plotly's JSON escapes "<", so no text can close the script.
    spec = plotly.io.to_json({"data": figure["data"], "layout": layout})
    settings = f"Object.assign({spec}, {{config: {{displayModeBar: false}}}})"
    draw = f"Plotly.newPlot(document.currentScript.previousElementSibling, {settings})"
    return f"<figure></figure><script>{draw}</script>"


def document(title: str, parts: Iterable[str]) -> bytes:
    """The whole file."""
    body = "\n".join(parts)
    style = Path(__file__).with_name("brief.css").read_text(encoding="utf-8")
    return (
        f'<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        f"<title>{escape(title)}</title><style>{style}</style>"
        f"<script>{get_plotlyjs()}</script></head>\n<body>{body}</body></html>\n"
    ).encode(errors="replace")
