"""The `scan` command."""

from argparse import Namespace
from dataclasses import fields
from pathlib import Path
from typing import Any

from regimes.api.results import paragraphs
from regimes.api.scanning import ScanResult, scan
from regimes.cli.answers import own_answers
from regimes.cli.options import READING, given
from regimes.cli.output import check_targets, progress_line, show, show_json, tell, write_whole
from regimes.data.listings import files_in
from regimes.data.output.export import to_csv_bytes
from regimes.data.output.stored import as_json
from regimes.errors import InputError
from regimes.market.settings import Settings
from regimes.market.watchlist.snapshot import Snapshot, read_snapshot
from regimes.words.command import explain
from regimes.words.watchlist import failure_lines, printed_scan

_CHANGED = 3


def run_scan(options: Namespace) -> int:
    """Returns the exit status."""
    targets = list(given(options, "out", "report", "snapshot").values())
    renewed = bool(options.since and options.snapshot) and (
        Path(options.since).resolve() == options.snapshot.resolve()
    )
    inputs = [*options.source, *([options.since] if options.since and not renewed else [])]
    check_targets(targets, [*map(Path, inputs)])
    since = _earlier(options.since, renewed)
    files = files_in(options.source, outputs=targets)
    shared = given(options, "symbol", *READING)
    readings, splits = own_answers(options.answers or [], files)
    with progress_line("Scanning") as progress:
        watchlist = scan(
            files or None,
            options.ticker,
            reading=[shared | own for own in readings] if files else shared,
            since=since,
            splits_by_name=splits,
            progress=progress,
            **given(options, "lookback", "scheduler", *(one.name for one in fields(Settings))),
        )
    failures = failure_lines(watchlist, explain)
    if not watchlist.results:
        if options.json:
            show_json(watchlist.to_dict())
        raise InputError("\n".join(["No symbol could be read.", *failures]))
    if options.out:
        write_whole(options.out, to_csv_bytes(watchlist.table))
    if options.report:
        source = given(options, "source", "ticker") | shared
        _write_brief(
            options.report, watchlist, source, readings, None if renewed else options.since
        )
    for line in failures:
        tell(f"Failed: {line}")
    if options.json:
        show_json(watchlist.to_dict())
    else:
        show(paragraphs(*printed_scan(watchlist)))
    if options.snapshot:  # last, so that a run which fails to report a change leaves it to the next
        write_whole(options.snapshot, as_json(watchlist.to_dict()))
    return _CHANGED if options.exit_on_change and watchlist.changes else 0


def _earlier(path: str | None, renewed: bool) -> Snapshot | None:
    if path is None:
        return None
    if renewed and not Path(path).exists():
        tell(f"Notice: {path} does not exist yet, so this scan is the first.")
        return Snapshot()
    return read_snapshot(path)


def _write_brief(
    target: Path,
    watchlist: ScanResult,
    source: dict[str, Any],
    readings: list[dict[str, Any]],
    since: str | None,
) -> None:
    from regimes.report.watchlist import watchlist_brief

    write_whole(target, watchlist_brief(watchlist, source, readings, since))
