"""`--for`: what the user says about one file or symbol among several."""

from pathlib import Path
from typing import Any

from regimes.cli.options import parse_answer
from regimes.data.listings import names_of
from regimes.errors import InputError


def own_answers(
    answers: list[list[str]], files: list[Any]
) -> tuple[list[dict[str, Any]], dict[str, str]]:
    """From `--for`: each file's reading options, and `splits` by name."""
    names = names_of(files)
    readings: list[dict[str, Any]] = [{} for _ in files]
    splits = {}
    for name, answer in answers:
        keyword, value = parse_answer(answer)
        own = [n for n, file in enumerate(files) if Path(name) in (Path(names[n]), Path(file))]
        if keyword == "splits":
            splits[names[own[0]] if own else name.removeprefix("./")] = value
        elif not own:
            raise InputError(f"--for names {name}, which is none of the files. Give its file name.")
        else:
            for position in own:
                readings[position][keyword] = value
    return readings, splits
