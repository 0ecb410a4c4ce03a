"""Fitting every history of a list."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import groupby

from regimes.data.history.answers import Answers, Splits
from regimes.data.history.prices import Prices
from regimes.data.listings import Listing, symbol_of_file
from regimes.errors import InputError
from regimes.executors import stream
from regimes.market.settings import Settings
from regimes.market.watchlist.board import LOOKBACK, Watchlist
from regimes.market.watchlist.differences import was_revised
from regimes.market.watchlist.snapshot import Published, Snapshot
from regimes.market.watchlist.symbols import Failure, Scanned, scan_symbol
from regimes.threads import Progress

Fitter = Callable[[Listing, Prices, Settings], Scanned]
_Job = tuple[Listing, Splits, Published | None]


@dataclass(frozen=True)
class OwnSplits:
    """Answers about single histories, by `Prices.digest`, and by symbol or the name of a file."""

    by_digest: Mapping[str, Splits] = field(default_factory=dict)
    by_name: Mapping[str, Splits] = field(default_factory=dict)

    def of(self, listing: Listing) -> Splits:
        """None if the list's answers apply."""
        named = self.by_name.get(listing.symbol) or self.by_name.get(listing.file or "")
        if named or not self.by_digest or isinstance(listing.prices, InputError):
            return named
        return self.by_digest.get(listing.prices.digest)


def scan_histories(
    histories: Iterable[Listing],
    settings: Settings,
    own_splits: OwnSplits,
    *,
    lookback: int = LOOKBACK,
    since: Snapshot | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
    fit: Fitter = scan_symbol,
) -> Watchlist:
    """`fit` may be one that remembers its results."""
    Watchlist(settings, (), (), lookback)  # fail before the work
    published = since.readings if since else {}
    jobs = ((one, own_splits.of(one), published.get(one.symbol)) for one in histories)
    outcomes = []
    attempt, size = partial(_attempt, fit, settings), partial(_size, settings)
    for outcome, done in stream(attempt, jobs, size, scheduler):
        outcomes.append(outcome)
        if progress:
            progress(done)
    names = {name for one in outcomes for name in (one.symbol, one.file)}
    if unknown := own_splits.by_name.keys() - names:
        raise InputError(f"An answer is about {min(unknown)}, which is no symbol or file here.")
    results = tuple(one for one in outcomes if isinstance(one, Scanned))
    return Watchlist(settings, results, tuple(_failures(outcomes)), lookback, since)


def _size(settings: Settings, job: _Job) -> int:
    prices = job[0].prices
    return 0 if isinstance(prices, InputError) else len(prices.frame) * settings.states


def _attempt(fit: Fitter, settings: Settings, job: _Job) -> tuple[Scanned | Failure, float]:
    listing, splits, published = job
    if isinstance(listing.prices, InputError):
        return _failure(listing, listing.prices), listing.done
    try:
        if splits:
            settings = replace(settings, splits=Answers.parse(splits).text)
        scanned = fit(listing, listing.prices, settings)
        revised = was_revised(listing.prices, published, settings) if published else None
        return replace(scanned, revised=revised), listing.done
    except InputError as error:
        return _failure(listing, error), listing.done
    except Exception as error:  # noqa: BLE001  One symbol must never stop the rest.
        return _failure(listing, InputError(f"The fit failed: {error!r}.")), listing.done


def _failure(listing: Listing, error: InputError) -> Failure:
    bare = error.with_traceback(None)
    return Failure(listing.symbol, bare, listing.position, listing.file, listing.symbol_in_file)


def _failures(outcomes: list[Scanned | Failure]) -> Iterator[Failure]:
    """A file in which every symbol fails is one failure: it may hold no symbols at all."""
    for _, group in groupby(outcomes, lambda one: one.position):
        of_file = list(group)
        failed = [one for one in of_file if isinstance(one, Failure)]
        if len(failed) == len(of_file) > 1:
            yield replace(failed[0], symbol=symbol_of_file(failed[0].file or ""))
        else:
            yield from failed
