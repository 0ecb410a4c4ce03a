"""One written date or time of day, taken apart. Which part is the day is decided elsewhere."""

import re
from enum import IntEnum
from functools import lru_cache

from regimes.data.parsing.vocabulary import fold

_MONTH_NAMES = """
    january januar janner janvier enero janeiro gennaio januari styczen stycznia ocak январь января,
    february februar fevrier febrero fevereiro febbraio februari luty lutego subat февраль февраля,
    march marz maerz mrz mars marzo marco maart mrt marts marzec marca mart март марта,
    april avril abril aprile kwiecien kwietnia nisan апрель апреля,
    may mai mayo maio maggio mei maj maja mayis май мая,
    june juni juin junio junho giugno czerwiec czerwca haziran июнь июня,
    july juli juillet julio julho luglio lipiec lipca temmuz июль июля,
    august aout agosto augustus augusti sierpien sierpnia agustos август августа,
    september septembre septiembre setembro settembre wrzesien wrzesnia eylul сентябрь сентября,
    october oktober octobre octubre outubro ottobre pazdziernik pazdziernika ekim октябрь октября,
    november novembre noviembre novembro listopad listopada kasim ноябрь ноября,
    december dezember decembre diciembre dezembro dicembre desember grudzien grudnia aralik
    декабрь декабря"""
_WEEKDAY_NAMES = (
    "monday tuesday wednesday thursday friday saturday sunday montag dienstag mittwoch donnerstag "
    "freitag samstag sonntag lundi mardi mercredi jeudi vendredi samedi dimanche lunes martes "
    "miercoles jueves viernes sabado domingo lunedi martedi mercoledi giovedi venerdi sabato "
    "domenica segunda terca quarta quinta sexta feira maandag dinsdag woensdag donderdag vrijdag"
)
_MONTHS = {
    name[:length]: month
    for month, names in enumerate(_MONTH_NAMES.split(","), 1)
    for name in fold(names).split()
    for length in range(3, len(name) + 1)
    if name[:length] != "jui"  # juin or juillet
}
_FILLERS = {name[:length] for name in _WEEKDAY_NAMES.split() for length in range(2, 12)} | {
    "st", "nd", "rd", "th", "er", "of", "de", "del", "at", "t", "z", "m", "r", "г", "года", "utc",
}  # fmt: skip
_EAST_ASIAN_MARKS = re.compile("(?:星期|周|週).|[年月日火水木金土曜년월일화수목금토요]")
_ERAS = {"s": 1925, "昭和": 1925, "h": 1988, "平成": 1988, "r": 2018, "令和": 2018}  # Japan's
_ERA = re.compile(rf"^({'|'.join(_ERAS)}) ?([0-9]{{1,2}}(?= )|元)(?=\D+[0-9]{{1,2}}\b)")
_HALVES = {"上午": "am", "午前": "am", "오전": "am", "下午": "pm", "午後": "pm", "오후": "pm"}
HALF_DAY = "|".join(_HALVES)
_CLOCK = re.compile(
    r"(?P<hour>\d\d?):(?P<minute>[0-5]\d)"
    r"(?::(?P<second>[0-5]\d(?:[.,]\d{1,9})?))? ?"
    rf"(?:(?P<half>[ap])\.? ?m\b\.?|(?P<word>{HALF_DAY}))? ?"
    r"(?P<zone>[a-z]{0,4} ?(?:[+-]\d\d?(?::?\d\d)?)?)(?: ?[(\[].*[)\]]| [a-z/_]+)?",
    re.ASCII,
)
_UTC = re.compile(r"z|(?:utc|gmt)? ?\+00?:?(?:00)?|utc|gmt")


class Form(IntEnum):
    """What a spelling reveals about its three parts."""

    UNREADABLE = 0
    YEAR_FIRST = 1  # year, month, day
    YEAR_LAST = 2  # day and month in either order, then the full year
    MONTH_INSIDE = 3  # a named month between the day and a two-digit year, in either order
    SHORT = 4  # two digits each, in any order


Parts = tuple[Form, int, int, int]
_UNREADABLE = (Form.UNREADABLE, 0, 0, 0)


@lru_cache(maxsize=2**15)  # The files of one scan mostly share their dates.
def split_date(text: str) -> Parts:
    """The form and three parts of a date. A month or a quarter stands for its first day."""
    if len(text) > 60:
        return _UNREADABLE
    text = _ERA.sub(lambda era: f"{_ERAS[era[1]] + int(era[2].replace('元', '1'))} ", fold(text))
    words = _EAST_ASIAN_MARKS.sub(" ", text).split()
    figures = [word for word in words if word.isascii() and word.isdigit()]
    names = [word for word in words if word not in figures]
    months = [_MONTHS[word] for word in names if word in _MONTHS]
    if names == ["q"] and sorted(map(len, figures)) == [1, 4]:
        quarter, year = sorted(map(int, figures))
        return Form.YEAR_FIRST, year, 3 * quarter - 2, 1
    if not all(word in _MONTHS or word in _FILLERS for word in names):
        return _UNREADABLE
    if months and len(figures) < 3:
        # The last one, because the "mar" of martes or mardi would come before it.
        return _with_month(figures, months[-1], month_leads=words[0] in names)
    return _from_figures(figures)


def split_clock(text: str) -> tuple[int, bool] | None:
    """Microseconds after midnight as written, and whether the time is marked as UTC."""
    match = _CLOCK.fullmatch(" ".join(text.lower().split()))
    if not match or int(match["hour"]) > 24:
        return None
    hour = int(match["hour"])
    if half := match["half"] or _HALVES.get(match["word"]):
        hour = hour % 12 + (12 if half.startswith("p") else 0)
    seconds = 3600 * hour + 60 * int(match["minute"])
    fraction = float((match["second"] or "0").replace(",", "."))
    return seconds * 10**6 + round(fraction * 10**9) // 1000, bool(_UTC.fullmatch(match["zone"]))


def is_date(text: str) -> bool:
    """Whether the text is a date with separators or a month's name, and perhaps a time of day."""
    form, *parts = split_date(re.split(r"\d?\d:\d\d", text[:80])[0])
    smallest, middle, _ = sorted(parts)
    return form != Form.UNREADABLE and smallest <= 12 and middle <= 99


def _with_month(figures: list[str], month: int, *, month_leads: bool) -> Parts:
    lengths = [len(figure) for figure in figures]
    values = [int(figure) for figure in figures]
    if lengths in ([4], [2]):
        return Form.YEAR_FIRST, values[0], month, 1
    if lengths in ([4, 1], [4, 2]):
        return Form.YEAR_FIRST, values[0], month, values[1]
    if lengths in ([1, 4], [2, 4]) or (month_leads and lengths in ([1, 2], [2, 2])):
        return Form.YEAR_FIRST, values[1], month, values[0]
    if lengths in ([1, 2], [2, 2]):
        return Form.MONTH_INSIDE, values[0], month, values[1]
    return _UNREADABLE


def _from_figures(figures: list[str]) -> Parts:
    if len(figures) == 1:
        figures = _cut(figures[0])
    lengths = [len(figure) for figure in figures]
    if len(figures) == 2 and max(lengths) == 4 and min(lengths) <= 2:
        month, year = map(int, sorted(figures, key=len))
        plausible = 1 <= month <= 12 and 1600 < year < 2200
        return (Form.YEAR_FIRST, year, month, 1) if plausible else _UNREADABLE
    if len(figures) != 3 or lengths[1] > 2:
        return _UNREADABLE
    first, second, third = map(int, figures)
    if lengths[0] in (3, 4) and lengths[2] <= 2:
        # Three digits count the years of the Republic of China, as Taiwan's exchange does.
        return Form.YEAR_FIRST, first + (1911 if lengths[0] == 3 else 0), second, third
    if lengths[0] <= 2 and lengths[2] in (2, 4):
        return Form.YEAR_LAST if lengths[2] == 4 else Form.SHORT, first, second, third
    return _UNREADABLE


def _cut(digits: str) -> list[str]:
    """The parts of a date written without separators."""
    if len(digits) in (5, 7):  # A spreadsheet has dropped the leading zero.
        digits = "0" + digits
    if len(digits) == 8 and "17" <= digits[:2] <= "21" and digits[4:6] <= "12":
        return [digits[:4], digits[4:6], digits[6:]]
    return [digits[:2], digits[2:4], digits[4:]] if len(digits) in (6, 8) else []
