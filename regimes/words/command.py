"""Options as the command line spells them."""

import shlex
from collections.abc import Iterator
from typing import Any

from regimes.errors import ChoiceNeeded, InputError


def flag(option: str) -> str:
    """The flag for a keyword of the Python interface."""
    return "--" + option.replace("_", "-")


def explain(error: InputError) -> str:
    """The message, naming a flag where one would settle it."""
    return error.remedy(flag(error.option)) if isinstance(error, ChoiceNeeded) else str(error)


def command_line(command: str, options: dict[str, Any]) -> str:
    """A command that can be pasted into a shell. The option "source" holds its files."""
    words = [word for name, value in options.items() for word in _words(name, value)]
    return shlex.join(["regimes", command, *words])


def _words(option: str, value: Any) -> Iterator[str]:
    if value is None:
        return
    values = [str(one) for one in value] if isinstance(value, list | tuple) else [str(value)]
    if option == "source":
        yield from (f"./{path}" if path.startswith("-") else path for path in values)
    elif isinstance(value, bool):
        yield flag(option if value else f"no_{option}")
    elif len(values) == 1 and values[0].startswith("-"):
        yield f"{flag(option)}={values[0]}"
    elif values:
        yield flag(option)
        yield ",".join(values)
