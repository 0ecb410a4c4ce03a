"""Small price files, written from a header and a pattern for the records."""

import io

import openpyxl
import pandas as pd
import pytest

from regimes.data.files.typed_table import Upload
from regimes.data.reader.reading import read_prices
from regimes.errors import ChoiceNeeded

DAYS = pd.bdate_range("2023-01-02", periods=40)


def upload(header, record, days=DAYS):
    rows = [record.format(d=day, p=100 + row, q=500 + row) for row, day in enumerate(days)]
    return Upload("prices.csv", "\n".join([header, *rows, ""]).encode())


def extended(file, text):
    return Upload(file.name, file.data + text.encode())


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(saved := io.BytesIO())
    return Upload("book.bin", saved.getvalue())


def question(source, **options):
    with pytest.raises(ChoiceNeeded) as raised:
        read_prices(source, **options)
    return raised.value.option, raised.value.choices


PLAIN = upload("Date,Close,Volume", "{d:%F},{p},{q}000")
