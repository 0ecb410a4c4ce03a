"""The currency that a cell or a column's name states."""

import re

from regimes.data.parsing.numbers import CURRENCY_CODES

CURRENCY_COLUMN = r"(?:local |trading )?(?:currency|ccy|curr)(?: primary)?|wahrung|devise|币种"
_CODE = re.compile(rf"(?<![A-Za-z])(?:{CURRENCY_CODES.upper().replace(' ', '|')}|GBp)(?![A-Za-z])")
_SIGNS = {"€": "EUR", "£": "GBP", "₹": "INR", "₩": "KRW", "円": "JPY", "US$": "USD", "HK$": "HKD"}
_SIGNS |= {"R$": "BRL", "CA$": "CAD", "C$": "CAD", "AU$": "AUD", "A$": "AUD"}
_SUBUNITS = {"GBp": "GBP", "GBX": "GBP", "ZAc": "ZAR", "ILA": "ILS"}


def currency_in(text: str, dollar: str | None = "USD") -> str | None:
    """Its code, if the text has exactly one. `dollar` is what a bare "$" stands for."""
    if codes := set(_CODE.findall(text)):
        return str(codes.pop()).replace("RMB", "CNY") if len(codes) == 1 else None
    signed = (code for sign, code in _SIGNS.items() if sign in text)
    return next(signed, dollar if "$" in text else None)


def main_unit(code: str) -> tuple[str, float]:
    """The currency, and how much of it one of `code` is: pence are a hundredth of a pound."""
    return (_SUBUNITS[code], 0.01) if code in _SUBUNITS else (code.upper(), 1.0)
