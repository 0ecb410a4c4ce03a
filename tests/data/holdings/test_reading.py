"""Holdings as people type them, and as brokers export them."""

import io

import pandas as pd
import pytest

from regimes.data.files.sources import Upload
from regimes.data.holdings.reading import read_holdings, read_pasted
from regimes.errors import InputError


def sizes(source):
    holdings = read_holdings(Upload("mine.csv", source) if isinstance(source, bytes) else source)
    return holdings.unit, [(line.symbol, round(line.size, 9)) for line in holdings.lines]


def said(source):
    return " ".join(notice.message for notice in read_holdings(source).notices)


@pytest.mark.parametrize(
    "source",
    [
        {"SPY": 0.6, "IEF": 0.4},
        {"SPY": 60, "IEF": 40},
        {"SPY": "60%", "IEF": "40 %"},
        pd.Series({"SPY": 0.6, "IEF": 0.4}),
        pd.DataFrame({"Ticker": ["SPY", "IEF"], "Weight": [0.6, 0.4]}),
        pd.DataFrame({"weight": [60, 40]}, ["SPY", "IEF"]),
        "SPY=0.6,IEF=0.4",
        "SPY = 60%, IEF = 40%",
        "SPY=0,6;IEF=0,4",
        "SPY=.6 IEF=.4",
        "SPY: 60, IEF: 40",
        "SPY 60%\r\n\r\nIEF 40%\r\n",
        "SPY 60% IEF 40%",
        "60% SPY, 40% IEF",
        "SPY,0.6\nIEF,0.4",
        "SPY, 0.6\nIEF, 0.4",
        "SPY\t0,6\nIEF\t0,4",
        "ＳＰＹ＝０.６，ＩＥＦ＝０.４",
        "Symbol\tName\tWeight\nSPY\tShares\t60%\nIEF\tBonds\t40%\nTotal\t\t100%",
        "Symbol Weight\nSPY 0.6\nIEF 0.4",
        b"SPY=0.6\nIEF=0.4\n",
        b"Details,Values\nSymbol,Weight\nSPY,0.6\nIEF,0.4\n",
        b"SPY,60\nIEF,40\n",
        "Wertpapier;Gewicht in %\nSPY;60,0\nIEF;40,0\n".encode("cp1252"),
    ],
    ids=str,
)
def test_every_way_of_writing_sixty_forty(source):
    assert sizes(source) == ("weight", [("SPY", 0.6), ("IEF", 0.4)])


def test_symbols_stay_as_written():
    assert sizes("600519=0.5,000001=0.3,GC=F=0.1,^N225=0.1")[1] == [
        ("600519", 0.5),
        ("000001", 0.3),
        ("GC=F", 0.1),
        ("^N225", 0.1),
    ]
    assert sizes("Fund 1=0.5, World Bonds=0.5")[1] == [("Fund 1", 0.5), ("World Bonds", 0.5)]
    assert sizes("GC=F 50%\nCASH.TO 50%")[1] == [("GC=F", 0.5), ("CASH.TO", 0.5)]
    assert sizes(b"code,weight\n000001,0.5\n600519,0.5\n")[1][0] == ("000001", 0.5)
    assert sizes(b"Symbol,Weight\nNA,0.5\nTRUE,0.5\n")[1] == [("NA", 0.5), ("TRUE", 0.5)]


def test_amounts_shorts_and_cash():
    assert sizes("SPY=$60,000,IEF=($10,000),cash=$500") == (
        "amount",
        [("SPY", 60000), ("IEF", -10000), ("Cash", 500)],
    )
    assert sizes("SPY=130%,IEF=-30%")[1] == [("SPY", 1.3), ("IEF", -0.3)]
    assert "amounts of money" in said({"SPY": 6000, "IEF": 4000})
    sided = b"Symbol,Side,Shares\nSPY,Long,10\nIEF,Short,5\n"
    assert sizes(sided) == ("quantity", [("SPY", 10), ("IEF", -5)])


def test_an_export_with_a_title_cash_and_a_total():
    export = (
        '"Positions for account Individual ...123 as of 04:00 PM ET, 2025/09/26"\n\n'
        '"Symbol","Description","Qty (Quantity)","Price","Price Chng % (Price Change %)",'
        '"Mkt Val (Market Value)","Day Chng $ (Day Change $)","Cost Basis",'
        '"% of Acct (% of Account)",\n'
        '"SPY","S&P 500 ETF","100","$661.82","0.5%","$66,182.00","$377.00","$40,000.00","62%",\n'
        '"BRK/B","BERKSHIRE","80","$500.00","-1%","$40,000.00","-$400.00","$9,000.00","37%",\n'
        '"Cash & Cash Investments","--","--","--","--","$1,200.50","$0.00","--","1%",\n'
        '"Account Total","--","--","--","--","$107,382.50","-$23.00","$49,000.00","--",\n'
    )
    assert sizes(export.encode()) == (
        "amount",
        [("SPY", 66182), ("BRK/B", 40000), ("Cash", 1200.5)],
    )


def test_an_export_with_accounts_a_money_fund_and_small_print():
    export = (
        "Account Number,Account Name,Symbol,Description,Quantity,Last Price,Current Value,"
        "Today's Gain/Loss Dollar,Percent Of Account,Type\n"
        "X1,Joint,SPAXX**,HELD IN MONEY MARKET,,,$500.00,,5.00%,Cash,\n"
        "X1,Joint,SPY,SPDR,10,$600.00,$6000.00,+$5.00,60.00%,Cash,\n"
        "X1,Joint,VTI,VANGUARD TOTAL STOCK,10,$350.00,$3500.00,-$2.00,35.00%,Cash,\n"
        "X2,Pension,SPY,SPDR,5,$600.00,$3000.00,+$2.50,100.00%,Cash,\n"
        "X2,Pension,Pending Activity,,,,-$20.00,,,,\n\n"
        '"The data in this spreadsheet is provided for information, and is no advice."\n\n'
        '"Date downloaded 09/26/2025 4:00 PM ET"\n'
    )
    lines = [("Cash", 500), ("SPY", 6000), ("VTI", 3500), ("SPY", 3000), ("Cash", -20)]
    assert sizes(export.encode()) == ("amount", lines)
    assert "SPAXX**" in said(export)
    assert "lines of SPY are added" in said(export)


def test_only_a_sum_is_a_total():
    export = "Name,Value\nShares,700\nTotal Bond,200\nTotal funds,900\nCash,50\n,950"
    assert sizes(export)[1] == [("Shares", 700), ("Total Bond", 200), ("Cash", 50)]
    assert "as a total: Total funds and 950" in said(export)


def test_a_workbook_whose_holdings_follow_a_cover():
    book = io.BytesIO()
    with pd.ExcelWriter(book) as writer:
        pd.DataFrame({"Report": ["Private"]}).to_excel(writer, sheet_name="Cover", index=False)
        table = pd.DataFrame({"Ticker": ["SPY", 7203], "Weight %": [0.6, 0.4]})
        table.to_excel(writer, sheet_name="Positions", index=False)
    assert sizes(book.getvalue())[1] == [("SPY", 0.6), ("7203", 0.4)]


def test_rounding_is_rescaled_and_said():
    thirds = {"A": 33.3, "B": 33.3, "C": 33.3}
    assert sizes(thirds)[1][0] == ("A", round(1 / 3, 9))
    assert "99.9%, and are rescaled" in said(thirds)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ({"SPY": 0.6, "IEF": 0.3}, r"add up to 90%.*cash=0\.1"),
        ("SPY=70,IEF=50", r"add up to 120%.*borrow.*cash=-20%"),
        ("SPY=0.6%,IEF=0.4%", "add up to 1%"),
        ("SPY=60%,IEF=$400", "mix percentages with amounts"),
        ("SPY=lots,IEF=0.4", "no size for SPY"),
        ({"SPY": float("nan"), "IEF": 1}, "no size for SPY"),
        ({"SPY": float("inf")}, "no size for SPY"),
        ({}, "no holding"),
        ("SPY, IEF", "not a list of holdings"),
        (b"Symbol,Value\nSPY,~600\nIEF,400\nGLD,900\n", "no size for SPY"),
        (b"SPY,lots\nIEF,400\nGLD,900\n", "no size for SPY"),
        (b"Symbol,Value\nSPY,600\nIEF,400\nGLD\n", "no size for GLD"),
        (b"Symbol,Weight\nSPY,1\nIEF,\n", "no size for IEF"),
        (b"Symbol,Value\nSPY,700\n,200\nIEF,900\n", "size with no symbol"),
        (b"Symbol,A,B\nSPY,1,2\nIEF,3,4\n", "which column holds the sizes"),
        (b"Symbol,Price\nSPY,600\nIEF,95\n", "which column holds the sizes"),
        (b"Symbol;Value\nSPY;1.500\nIEF;800\n", "decimals or thousands"),
        ("absent.csv", "Cannot open absent.csv"),
        ({f"S{k}": 1000 for k in range(1001)}, "at most 1,000"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_what_is_unclear_is_refused_with_its_cause(source, message):
    with pytest.raises(InputError, match=message):
        sizes(source)


def test_pasted_text_is_never_a_path(tmp_path):
    (tmp_path / "mine.csv").write_text("Symbol,Weight\nSPY,1\n")
    assert sizes(str(tmp_path / "mine.csv"))[1] == [("SPY", 1)]
    with pytest.raises(InputError, match="not a list"):
        read_pasted(str(tmp_path / "mine.csv"))


@pytest.mark.parametrize("header", ["", "Symbol,Current Value\n"])
def test_pending_activity_is_cash_and_that_is_said(header):
    holdings = read_holdings(f"{header}SPY,$950\nPending Activity,$50\n")
    assert [(line.symbol, line.size) for line in holdings.lines] == [("SPY", 950), ("Cash", 50)]
    assert "Counted as cash: Pending Activity." in [one.message for one in holdings.notices]
