"""`check`: whether the regimes are more than noise."""

from regimes.api.borrowing import borrowed_from
from regimes.api.keywords import PriceSource, from_keywords, public
from regimes.api.outside import ExtraSource, prices_with
from regimes.api.records import Record, of_notices
from regimes.api.results import Presented, Text, paragraphs
from regimes.charts.model import reality_chart
from regimes.charts.style import Figure
from regimes.data.history.answers import Splits
from regimes.market.settings import Settings
from regimes.market.validation.reality import SHUFFLES, RealityCheck, check_borrowed, reality_check
from regimes.options import Day
from regimes.threads import Progress
from regimes.words.data import introduction


class CheckResult(Presented, RealityCheck):
    """`passed` and `p_value` give the answer."""

    def summary(self) -> Text:
        return paragraphs(introduction(self.study.prices), self.verdict, self.beyond_volatility)

    def _chart(self) -> Figure:
        return reality_chart(self)

    def _gist(self) -> str:
        finding = "more than noise" if self.passed else "could be noise"
        return f"{self.study.prices.origin.title}, {finding} (p = {self.p_value:.2g})"

    def _record(self) -> Record:
        return {
            "p_value": self.p_value,
            "verdict": self.verdict,
            "passed": self.passed,
            "explained": self.real,
            "explained_by_shuffles": self.shuffled.tolist(),
            "explained_by_recent_volatility": self.recent_volatility,
            "added_to_recent_volatility": self.added,
            "added_p_value": self.added_p_value,
            "notices": of_notices(self.study.notices),
        }


@public
def check(
    prices: PriceSource,
    *,
    shuffles: int = SHUFFLES,
    states: int = Settings.states,
    features: str = Settings.features,
    model: str = Settings.model,
    windows: tuple[int, int] = Settings.windows,
    tame_volume: bool = Settings.tame_volume,
    jump_penalty: float = Settings.jump_penalty,
    splits: Splits = None,
    start: Day = None,
    end: Day = None,
    seed: int = Settings.seed,
    plain: bool = Settings.plain,
    extra: ExtraSource = None,
    regimes_from: PriceSource | None = None,
    regimes_lag: int | None = None,
    progress: Progress | None = None,
) -> CheckResult:
    """Test whether the regimes say more about risk than those of shuffled histories do."""
    keywords = locals()
    settings = from_keywords(Settings, keywords)
    if borrowed := borrowed_from(keywords):
        return CheckResult.of(check_borrowed(borrowed, shuffles))
    return CheckResult.of(reality_check(prices_with(prices, extra), settings, shuffles, progress))
