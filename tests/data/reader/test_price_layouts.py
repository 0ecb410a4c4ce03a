"""One history, written in the manner of many vendors and locales, always reads the same."""

import numpy as np
import pandas as pd
import pytest

from regimes.data.files.typed_table import Upload
from regimes.data.reader.reading import read_all_prices, read_prices
from regimes.errors import ChoiceNeeded

DAYS = pd.bdate_range("2021-11-01", periods=90)
_random = np.random.default_rng(0)
CLOSE = np.round(1500 * np.exp(np.cumsum(_random.normal(0, 0.01, len(DAYS)))), 2)
OPEN = np.round(np.append(1500, CLOSE[:-1]) + _random.normal(0, 2, len(DAYS)), 2)
VOLUME = _random.integers(100, 900, len(DAYS)) * 10_000
FRENCH_MONTHS = "janv. févr. mars avr. mai juin juil. août sept. oct. nov. déc."
MARKS = {"de": ".,", "fr": "\u202f,", "nbsp": "\xa0,", "ch": "'.", "plain": ("", ",")}


class Figure(float):
    """A number that can be formatted with one of the local pairs of marks."""

    def __format__(self, style):
        marks = MARKS.get(style)
        if marks is None:
            return float.__format__(self, style or ".2f")
        return f"{self:,.2f}".translate({ord(","): marks[0], ord("."): marks[1]})


def lines(template):
    for row, day in enumerate(DAYS):
        o, c, v = OPEN[row], CLOSE[row], VOLUME[row]
        figures = {"o": o, "c": c, "h": max(o, c) + 3, "l": min(o, c) - 3, "x": 2 * c + row}
        yield template.format(
            **{key: Figure(value) for key, value in figures.items()},
            d=day,
            v=v,
            m=Figure(v / 1e6),
            wan=v // 10_000,
            row=row,
            s=int(day.timestamp()),
            eve=int(day.timestamp()) - 2 * 3600,
            serial=(day - pd.Timestamp("1899-12-30")).days,
            roc=day.year - 1911,
            thai=day.year + 543,
            mois=FRENCH_MONTHS.split()[day.month - 1],
        )


# Header (with any title rows), a record, and optionally the encoding.
WITH_VOLUME = {
    "japanese": (
        "日付,始値,高値,安値,終値,出来高,前日比",
        "{d:%Y/%m/%d},{o},{h},{l},{c},{v},1",
        "cp932",
    ),
    "japanese adjusted": ("日付,終値,出来高,調整後終値*", "{d:%Y年%m月%d日}(月),{x},{v},{c}"),
    "korean": ("날짜,종가,시가,거래량,변동 %", '{d:%Y- %m- %d},"{c:,.2f}",{o},{m}M,1%', "cp949"),
    "korean sheet": ("Date,Close,Volume", "{d:%Y. %m. %d} 오후 3:30:00,{c},{v}"),
    "taiwan": (
        '"111年 各日成交資訊"\n日期,成交股數,成交金額,開盤價,收盤價,漲跌價差,成交筆數,',
        '{roc}/{d:%m/%d},"{v:,}",{x},{o},{c},+1.0,7,',
        "big5",
    ),
    "thai year": ("Date,Close,Volume", "{d:%d/%m}/{thai},{c},{v}"),
    "chinese units": (
        "交易日期,前收盘价(元),收盘价(元),成交量(股)",
        "{d:%F},{x},{c},{wan}万",
        "gbk",
    ),
    "french": (
        "Date;Dernier;Ouv.; Plus Haut;Plus Bas;Vol.",
        "{d.day} {mois} {d.year};{c:fr};{o:fr};{h:fr};{l:fr};{m:plain}M",
    ),
    "italian": (
        "Data;Apertura;Chiusura precedente;Chiusura;Volumi",
        "{d:%d/%m/%Y};{o:de};{x:de};{c:de} €;{v}",
        "cp1252",
    ),
    "polish": ("Data,Otwarcie,Zamknięcie,Wolumen", "{d:%F},{o},{c},{v}", "cp1250"),
    "russian": (
        "Дата;Цена;Откр.;Объём;Изм. %",
        "{d:%d.%m.%Y};{c:de};{o:de};{m:plain} млн;1%",
        "cp1251",
    ),
    "brazilian": (
        "Data;Abertura;Fechamento;Variação;Volume",
        "{d:%d/%m/%Y};{o:de};R$ {c:de};1;{v}",
    ),
    "german": (
        "Datum;Erster;Schluss Vortag;Schlusskurs;Umsatz in EUR;Umsatz in Stück",
        "{d:%d.%m.%y};{o:de};{x:de};{c:de};{x:de};{v}",
        "cp1252",
    ),
    "no-break spaces": ("Date;Cours;Volume", "{d:%d/%m/%Y};{c:nbsp};{v}", "cp1252"),
    "pounds": ("Date,Close,Volume", "{d:%d/%m/%Y},£{c},{v}", "cp1252"),
    "spanish": ("Fecha,Último,Apertura,Máximo,Vol.", "{d:%F},{c},{o},{h},{v}", "cp1252"),
    "Spanish from Excel": ("Fecha;Último;Máximo;Mínimo;Volumen", "{d:%F};{c};1;1;{v}", "cp1252"),
    "swiss": ("sep=;\nDatum;Schlusskurs;Volumen", "{d:%d.%m.%Y};CHF {c:ch};{v}"),
    "turkish": ("Tarih,Şimdi,Açılış,Hac.,Fark %", '{d:%d.%m.%Y},"{c:de}","{o:de}","{m:de}M",1%'),
    "unknown language": (
        "Päev,Avamine,Kõrgeim,Madalaim,Sulgemine,Kogus",
        "{d:%F},{o},{h},{l},{c},{v}",
    ),
    "compact day first": (
        "<TICKER>;<PER>;<DATE>;<TIME>;<OPEN>;<CLOSE>;<VOL>",
        "SBER;D;{d:%d%m%y};000000;{o};{c};{v}",
    ),
    "compact year first": (
        "ts_code,trade_date,close,pre_close,pct_chg,vol,amount",
        "000001.SZ,{d:%Y%m%d},{c},{x},0.1,{v},{x}",
    ),
    "compact month first": ("Date,Close,Volume", "{d:%m%d%Y},{c},{v}"),
    "utc suffix": ("snapped_at,price,market_cap,total_volume", "{d:%F} 00:00:00 UTC,{c},{x},{v}"),
    "camel case": (
        "timeOpen;timeClose;name;open;close;volume;marketCap;timestamp",
        (
            '"{d:%F}T00:00:00.000Z";"{d:%F}T23:59:59.999Z";"2781";{o};{c};{v};{x};'
            '"{d:%F}T23:59:59.999Z"'
        ),
    ),
    "adjusted camel case": (
        "date,close,volume,adjClose,adjHigh,divCash,splitFactor",
        "{d:%F},{x},{v},{c},{h},0.0,1.0",
    ),
    "last and close": (
        (
            '"Historical Data"\n"From 2021-11-01 to 2022-03-04"\nFR0000000000\n'
            'Date;Open;Last;Close;"Number of Shares";"Number of Trades";Turnover;vwap'
        ),
        "{d:%d/%m/%Y};{o};{x};{c};{v};9;{x};{x}",
    ),
    "research database": (
        "PERMNO,date,TICKER,PRC,VOL,RET,SHROUT",
        "14593,{d:%Y%m%d},ABC,{c},{v},-0.01,9",
    ),
    "statistics package": ("date,price,volume", "{d:%d%b%Y},{c},{v}"),
    "long disclaimer": (
        "Data, as is, for your own use; no warranty\n\n\n" * 5 + "date,close,volume",
        "{d:%F},{c},{v}",
    ),
    "local time": (
        "Local time,Open,Close,Volume",
        "{d:%d.%m.%Y} 00:00:00.000 GMT+0900,{o},{c},{v}",
    ),
    "evening in utc": ("time,open,close,Volume", "{eve},{o},{c},{v}"),
    "twelve hours": ("Date,Close,Volume", "{d.month}/{d.day}/{d.year} 4:00:00 PM,{c},{v}"),
    "weekday": ("Date,Close,Volume", '"{d:%A, %B %d, %Y}",{c},{v}'),
    "script date": ("Date,Close,Volume", "{d:%a %b %d %Y} 00:00:00 GMT+0100 (CET),{c},{v}"),
    "unix date": ("Date,Close,Volume", "{d:%a %b %d} 16:00:00 EST {d.year},{c},{v}"),
    "serial dates": ("Date,Close,Volume", "{serial},{c},{v}"),
    "date in parts": ("Year,Month,Day,Close,Volume", "{d.year},{d.month},{d.day},{c},{v}"),
    "single letters": ("v,vw,o,c,h,l,t,n", "{v},{x},{o},{c},{h},{l},{s}000,7"),
    "row numbers": (",Date,Close,Volume", "{row},{d:%F},{c},{v}"),
    "row labels": (
        '"ABC.Open" "ABC.Close" "ABC.Volume" "ABC.Adjusted"',
        '"{d:%F}" {o} {x} {v} {c}',
    ),
    "aligned": ("Date         Adj Close    Volume", "{d:%F}   {c:>10.2f}  {v:>9}"),
    "spaces": ("Date Close Volume", "{d:%F} {c:plain} {v}"),
    "pipes": ("Date|Close|Volume|", "{d:%F}|{c}|{v}|"),
    "trailing separator": ("Date,Close,Volume", "{d:%F},{c},{v},"),
    "space before quote": ("Date, Close, Volume", '{d:%F}, "{c:,.2f}", "{v:,}"'),
    "whole line quoted": ('"Date,""Close"",""Volume"""', '"{d:%F},""{c:,.2f}"",""{v}"""'),
    "formula cells": ("Date,Code,Close,Volume", '{d:%F},="0050",{c},{v}'),
    "unit row": ("Date,Close,Volume\n,USD,shares", "{d:%F},{c},{v}"),
    "constant dates first": (
        "Download date,Expiry,Date,Settle,Volume",
        "2023-01-05,2022-06-17,{d:%F},{c},{v}",
    ),
    "tuples": ("Date,\"('Close', 'ABC')\",\"('Volume', 'ABC')\"", "{d:%F},{c},{v}"),
    "named by its symbol": ("Date,ABC,Volume", "{d:%F},{c},{v}"),
    "decoys first": (
        "Date,Prev Close,Close MA,Volume MA,Avg Volume,Close,Volume",
        "{d:%F},{x},{x},{x},{x},{c},{v}",
    ),
    "empty adjusted close": ("Date,Adj Close,Close,Volume", "{d:%F},,{c},{v}"),
    "empty first volume": ("Date,Close,Real volume,Tick volume", "{d:%F},{c},0,{v}"),
    "headerless": ("", "{d:%Y%m%d};{o};{h};{l};{c};{v}"),
    "headerless with clock": ("", "{d:%Y%m%d} 170000;{o};{h};{l};{c};{v}"),
    "headerless with symbol": ("", "ABC,{d:%Y%m%d},{o},{h},{l},{c},{v}"),
    "headerless, low first": ("", "{s},{l},{h},{o},{c},{v}"),
    "headerless, close first": ("", "{d:%F},{c},{h},{l},{o},{v}"),
    "headerless with trades": ("", "{s},{o},{h},{l},{c},{v},{row}"),
    "headerless with mean": ("", "{s},{o},{h},{l},{c},{o},{v},{row}"),
    "headerless, two columns": ("", "{d:%F},{c},{v}"),
}
# Their few letters beyond ASCII do not prove their code page.
MISJUDGED = ("korean", "italian", "polish", "german", "pounds", "spanish", "Spanish from Excel")
WITHOUT_VOLUME = {
    "central bank": (
        '"DATE","TIME PERIOD","US dollar/Euro (EXR.D.USD.EUR.SP00.A)"',
        '"{d:%F}","{d:%d %b %Y}","{c}"',
    ),
    "statistical": ("KEY,FREQ,TIME_PERIOD,OBS_VALUE,DECIMALS", "EXR.D,D,{d:%F},{c},4"),
    "metadata under header": (
        (
            ",BBK.D.USD,BBK.D.USD_FLAGS\n,Reference rate,\nDecimals,4,\nunit,USD,\n"
            "last update,2022-03-04 15:59:01,"
        ),
        "{d:%F},{c},",
    ),
    "metadata above header": (
        "Security,ABC Index\nStart Date,2021-11-01\nPeriod,D\n\nDate,PX_LAST",
        "{d:%F},{c}",
    ),
    "fund": ("净值日期,单位净值,累计净值,日增长率", "{d:%F},{c},{x},0.1%"),
    "an average by name": ("Date,Dow Jones Industrial Average", "{d:%F},{c}"),
    "adjustment": ("Date,Close,AdjustmentFactor,AdjustmentClose", "{d:%F},{x},1,{c}"),
    "numeric ticker": ("Date,7203", "{d:%F},{c}"),
    "unnamed dates": (",0", "{d:%F},{c}"),
    "decimal comma": ("Datum;Kurs", "{d:%d.%m.%Y};{c:plain}"),
    "headerless decimal comma": ("", "{d:%d.%m.%Y};{c:plain}"),
    "price beside returns": ("Date,ABC,Return", "{d:%F},{c},-0.01"),
}


@pytest.mark.parametrize("newest_first", [False, True])
@pytest.mark.parametrize("style", [*WITH_VOLUME, *WITHOUT_VOLUME])
def test_layout_reads_the_same_history(style, newest_first):
    header, record, *encoding = (WITH_VOLUME | WITHOUT_VOLUME)[style]
    records = list(lines(record))[:: -1 if newest_first else 1]
    text = "\r\n".join([header, *records] if header else records)
    named = {"encoding": encoding[0]} if style in MISJUDGED else {}
    frame = read_prices(Upload("prices.csv", text.encode(*encoding)), **named).frame
    assert frame.index.equals(DAYS)
    np.testing.assert_array_equal(frame["price"], CLOSE)
    np.testing.assert_array_equal(frame["volume"], VOLUME if style in WITH_VOLUME else np.nan)


@pytest.mark.parametrize("style", MISJUDGED)
def test_a_misjudged_code_page_gives_the_right_prices_or_is_asked_for(style):
    header, record, encoding = WITH_VOLUME[style]
    [(_, read)] = read_all_prices(Upload("x", "\n".join([header, *lines(record)]).encode(encoding)))
    if isinstance(read, ChoiceNeeded):
        assert read.option == "encoding"
        assert encoding in read.choices
    else:
        np.testing.assert_array_equal(read.frame["price"], CLOSE)


def test_utf_16_with_a_chinese_header_is_decoded():
    text = "\n".join(["日期,收盘价", *lines("{d:%F},{c}")])
    assert read_prices(Upload("x", text.encode("utf-16"))).origin.price_column == "收盘价"


@pytest.mark.parametrize("seed", range(60))
def test_resavings_read_the_same(seed):
    pick = np.random.default_rng(seed).choice
    separator = str(pick(list(",;\t|")))
    number = pick(["", ",.2f", "de", "fr", "ch", "plain"])
    date = pick(["%F", "%d/%m/%Y", "%m/%d/%y", "%y.%m.%d", "%d-%b-%y", "%b %d, %Y", "%Y%m%d"])
    cells = [f"{{d:{date}}}", f"{{o:{number}}}", f"{{c:{number}}}", pick(["{v}", "{v:_}"])]
    quote = '"' if separator == "," or pick(2) else ""
    group = "." if number in ("de", "fr", "plain") else ","
    tail = separator * pick(2)
    record = separator.join(quote + cell + quote for cell in cells) + tail
    records = [line.replace("_", group) for line in lines(record)][:: pick([1, -1])]
    case = pick([str.upper, str.lower, str.title])
    header = case(separator.join(["Date", "Open", "Close", "Volume"])) + tail
    title = ["Prices, daily – exported 2022-03-04", ""] * pick(2)
    footer = ["", "Source: the exchange"] * pick(2)
    text = str(pick(["\n", "\r\n", "\r"])).join([*title, header, *records, *footer])
    encoding = pick(["utf-8", "utf-8-sig", "utf-16", "cp1252"])
    data = (text.replace("\u202f", "\xa0") if encoding == "cp1252" else text).encode(encoding)

    frame = read_prices(Upload("prices.txt", data)).frame
    assert frame.index.equals(DAYS)
    np.testing.assert_array_equal(frame.to_numpy(), np.column_stack([CLOSE, VOLUME]))
