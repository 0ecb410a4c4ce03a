"""Names and counts inside messages."""

from collections import defaultdict
from collections.abc import Iterable
from os.path import commonprefix

_LONGEST_NAME = 60


def listed(names: Iterable[object], most: int = 8) -> str:
    """The first few names, and how many more there are."""
    given = list(names)
    texts = shortened_apart(given[:most])
    if len(given) > most:
        texts.append(f"{len(given) - most:,} more")
    return " and ".join(filter(None, [", ".join(texts[:-1]), *texts[-1:]]))


def shortened(text: str, longest: int = _LONGEST_NAME) -> str:
    return text if len(text) <= longest else text[: longest - 1] + "…"


def shortened_apart(names: Iterable[object], longest: int = _LONGEST_NAME) -> list[str]:
    """Names that start alike lose their middle instead, so that no two are cut to one text."""
    texts = [str(name) for name in names]
    alike = defaultdict(set)
    for text in texts:
        alike[shortened(text, longest)].add(text)
    head, short = longest // 3, {}
    for cut, group in alike.items():
        shared = commonprefix(list(group))  # noqa: RUF071, since these are not paths
        # From the word in which they differ, unless that is too long to show the difference.
        start = max(shared.rfind(" ") + 1, len(shared) - head)
        for text in group:
            middle_cut = shortened(f"{text[:head]}…{text[start:]}", longest)
            short[text] = middle_cut if len(group) > 1 else cut
    if len(set(short.values())) < len(short):
        return shortened_apart(texts, longest + head)
    return [short[text] for text in texts]


def counted(count: int, noun: str = "row") -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def p_text(p_value: float) -> str:
    return "p < 0.001" if p_value < 0.001 else f"p = {p_value:.3f}"
