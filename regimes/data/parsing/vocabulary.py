"""What column names mean, in many languages.

A name is searched for these terms, longest first, whatever its case, accents and punctuation.
Terms are separated by commas; one of several words also matches when they are run together.
"""

import re
import unicodedata
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache, lru_cache

from regimes.data.parsing.numbers import CURRENCY_CODES


class Role(Enum):
    """Of several terms in one name, the role listed first here decides."""

    OTHER = auto()  # derived from a price or a volume, or about something else
    DATE = auto()
    TIME = auto()
    OPEN = auto()
    HIGH = auto()
    LOW = auto()
    VOLUME = auto()
    TURNOVER = auto()
    ADJUSTED = auto()
    CLOSE = auto()
    LAST = auto()
    SETTLEMENT = auto()
    PRICE = auto()
    SYMBOL = auto()
    NAME = auto()
    YEAR = auto()
    MONTH = auto()
    DAY = auto()
    FILLER = auto()  # units, and words that change nothing


_TERMS = {
    Role.OTHER: """
        prev, previous, prior, pre, pre close, prev close, yest, yesterday, next, lag, lagged,
        ma, sma, ema, wma, moving, avg, average, mean, vwap, wap, change, chg, chng, diff, pct,
        percent, %, return, returns, ret, log, ratio, factor, var, std, volatility, rsi, macd,
        signal, cap, market cap, open interest, open int, oi, spread, dividend, dividends,
        split, splits, taker, deliverable, outstanding, trades, count, turnover rate, strike,
        expiry, expiration, maturity, ex, updated, realtime, 52, predicted, forecast, target,
        scaled, normalized, flag, vortag, veranderung, veille, precedent, variation, anterior,
        variacion, variacao, precedente, variazione, zmiana, poprzedni, изм, изменение, пред,
        fark, 前收, 昨收, 昨结, 前结, 前日, 涨跌, 漲跌, 涨幅, 振幅, 换手, 均价, 均價, 平均,
        因子, 市值, 收益, 持仓, 笔数, 筆數, 增长, 騰落, 変化, 전일, 대비, 등락, 변동, 시가총액""",
    Role.DATE: """
        date, dates, date time, trade date, trading day, data date, as of, period, time period, dt,
        caldt, dlycaldt, trddt, dtyyyymmdd, datum, handelstag, stichtag, fecha, data, dato, seance,
        tarih, paivamaara, tanggal, ngay, дата, ημερομηνια, 日期, 交易日, 日付, 日付け, 年月日,
        日時, 일자, 날짜, 일시""",
    Role.TIME: """
        time, time stamp, unix, epoch, ts, snapped at, hour, zeit, uhrzeit, heure, hora, ora,
        czas, godzina, tijd, tid, saat, время, 时间, 時間, 时刻, 時刻, 시간, 시각""",
    Role.OPEN: """
        open, opnprc, opening, first, eroffnung, eroffn, eroffnungskurs, erster, ouverture, ouv,
        premier, apertura, abertura, otwarcie, acilis, oppning, откр, открытие, открытия, 开盘,
        開盤, 开市, 開市, 今开, 始値, 시가""",
    Role.HIGH: """
        high, hiprc, highest, max, hoch, tageshoch, hochst, haut, maximo, maxima, massimo,
        najwyzszy, maks, hoog, hogsta, yuksek, макс, максимум, 高, 最高, 高値, 고가""",
    Role.LOW: """
        low, loprc, lowest, min, tief, tagestief, tiefst, bas, minimo, minima, najnizszy, laag,
        lagsta, dusuk, мин, минимум, 低, 最低, 安値, 저가""",
    Role.VOLUME: """
        volume, volumes, vol, tick vol, tick volume, real volume, total volume, volume from,
        volume to, quantity, qty, shares traded, number of shares, no of shares, cshtrd, dlyvol,
        dnshrtrd, volumen, stuck, stucke, stuecke, stuckzahl, quantite, titres, titulos,
        quantidade, volumi, quantita, wolumen, wol, volym, volum, objem, hacim, hac, объем,
        обьем, 成交量, 交易量, 成交数量, 成交股数, 成交股數, 总手, 出来高, 売買高, 거래량""",
    Role.TURNOVER: """
        turnover, amount, amt, money, value traded, traded value, quote volume, quote asset volume,
        dnvaltrd, umsatz, capitaux, efectivo, controvalore, obrot, obroty, omzet, omsattning,
        оборот, 成交额, 成交額, 成交金额, 成交金額, 売買代金, 거래대금""",
    Role.ADJUSTED: """
        adj, adjusted, adjustment, adj close, adjusted close, close adj, split adjusted, adjprcwd,
        bereinigt, bereinigter, angepasst, ajuste, ajustee, ajustado, ajustada, aggiustato,
        aggiustata, rettificato, rettificata, skorygowany, скорр, qfq, hfq, 复权, 前复权, 后复权,
        復權, 调整, 調整, 調整後, 経調整, 調整値, 經調整, 修正, 还原, 還原, 수정""",
    Role.CLOSE: """
        close, closing, clsprc, prccd, schluss, schlusskurs, schlusspreis, cloture, fermeture,
        clot, cierre, fechamento, fecho, chiusura, zamkniecie, zamkniecia, slot, slotkoers,
        stangning, stangningskurs, slutkurs, sluttkurs, lukkekurs, zaver, kapanis, закрытие,
        закрытия, закр, 收盘, 收盤, 收市, 終値, 引値, 종가""",
    Role.LAST: """
        last, latest, ltp, zuletzt, letzter, dernier, ultimo, ultima, ostatnio, ostatni,
        laatste, senaste, siste, seneste, simdi, son, terakhir, посл, последняя, 最新, 现价,
        現在値, 현재가""",
    Role.SETTLEMENT: "settle, settlement, 结算, 結算, 清算値",
    Role.PRICE: """
        last close, price, prices, prc, dlyprc, px, value, obs value, level, index value,
        index level, total return, nav, net asset value, rate, kurs, preis, wert, cours, prix,
        valeur, precio, valor, preco, cotacao, cotizacion, prezzo, valore, cena, koers, pris, fiyat,
        цена, курс, значение, 价格, 價格, 股价, 股價, 成交价, 单位净值, 净值, 淨值, 価格, 株価,
        基準価額, 가격, 기준가""",
    Role.SYMBOL: """
        symbol, symbols, sym, ticker, tickers, tic, code, ts code, sec code, secid, stkcd, isin,
        wkn, cusip, sedol, ric, permno, gvkey, instrument, security, pair, simbolo, symbole,
        codigo, codice, kod, тикер, код, 代码, 代碼, 代號, コード, 코드, 티커""",
    Role.NAME: """
        name, names, company, stock, asset, coin, index, id, nom, nombre, nome, nazwa, название,
        名称, 名稱, 简称, 銘柄, 종목명""",
    Role.YEAR: "year, yr, jahr, annee, ano, anno, rok, год, 年, 年份",
    Role.MONTH: "month, monat, mois, mes, mese, miesiac, месяц, 月, 月份, 年月",
    Role.DAY: "day, tag, jour, dia, giorno, dzien, день, 日",
    Role.FILLER: CURRENCY_CODES.replace(" ", ",")
    + """, bid, ask, mid, in, of, de, di, du, en, per, plus, total, daily, official, trade, trading,
        traded, exchange, share, shares, lots, unadjusted, unadj, raw, local, gmt, utc, euro, s, m,
        价, 價, 元, 円, 股, 手, 万, 亿, 点, 交易, 股票, 证券, 指数, 指數, 不复权,
        未复权""",
}


@dataclass(frozen=True)
class Meaning:
    role: Role | None
    qualifier: str = ""  # what is left of the name, such as a ticker
    plain: bool = False  # no qualifier and no unit
    roles: frozenset[Role] = frozenset()  # of every term in the name


@lru_cache(maxsize=2**15)
def meaning(name: str) -> Meaning:
    roles, pattern = _dictionary()
    # A leading number only counts the columns, as in "4. close".
    name = re.sub(r"^\d+[a-z]?\. ", "", name[:200])
    words = fold(re.sub("(?<=[a-z])(?=[A-Z])", " ", name))
    found = {roles[term.replace(" ", "")] for term in pattern.findall(words)}
    qualifier = " ".join(pattern.sub(" ", words).split())
    role = min(found - {Role.FILLER}, key=lambda role: role.value, default=None)
    return Meaning(role, qualifier, not qualifier and Role.FILLER not in found, frozenset(found))


def fold(text: str) -> str:
    """Lower-case words without accents or punctuation, one space apart."""
    text = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text.casefold()))
    text = unicodedata.normalize("NFC", text).replace("ı", "i").replace("ł", "l")
    return " ".join(re.findall(r"[a-z]+|\d+|%|[^\W\d_a-z]+", text))


@cache
def _dictionary() -> tuple[dict[str, Role], re.Pattern[str]]:
    terms = {fold(term): role for role, listed in _TERMS.items() for term in listed.split(",")}
    longest_first = sorted(terms, key=len, reverse=True)
    # Chinese, Japanese and Korean put no space between the words of a name.
    unspaced = "|".join(term for term in longest_first if term[0] >= "\u3000")
    spaced = "|".join(term.replace(" ", " ?") for term in longest_first if term[0] < "\u3000")
    roles = {term.replace(" ", ""): role for term, role in terms.items()}
    return roles, re.compile(rf"(?<!\S)(?:{spaced})(?!\S)|{unspaced}")
