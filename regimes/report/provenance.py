"""The end of every brief: what made it, and the command that makes it again."""

from collections import defaultdict
from dataclasses import replace
from typing import Any

from regimes import __version__
from regimes.market.settings import Settings
from regimes.report.document import element
from regimes.words.command import command_lines

BRIEF_NAME = "brief.html"


def provenance(command: str, options: dict[str, Any], settings: Settings, digest: str) -> list[str]:
    """`options` are the command line's, beyond the settings."""
    chosen = ", ".join(
        f"{name.replace('_', ' ')} {_spelled(value)}"
        for name, value in settings.record.items()
        if value is not None
    )
    # In one order, whichever interface gathered them. Files must come before any list.
    options = dict(sorted(options.items(), key=lambda pair: (pair[0] != "source", pair[0])))
    lines = command_lines(command, options | settings.changes | {"report": BRIEF_NAME})
    shells = defaultdict(list)
    for shell, line in lines.items():
        shells[line].append(shell)
    return [
        element("h2", "To reproduce"),
        element("p", f"Regimes {__version__}; {chosen}. SHA-256 of the data: {digest}", "quiet"),
        *(
            f"<p>{' and '.join(names) + ': ' if len(shells) > 1 else ''}{element('code', line)}</p>"
            for line, names in shells.items()
        ),
    ]


def _spelled(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return " and ".join(map(str, value)) if isinstance(value, list | tuple) else str(value)


def pinned(settings: Settings, source: dict[str, Any], last_date: str) -> Settings:
    """Files and tickers grow, so their command names the last date. A sample needs none."""
    grows = source.get("source") or source.get("ticker")
    return replace(settings, end=last_date[:10]) if grows else settings
