"""Options as the command line spells them."""

import os
import re
import shlex
from collections.abc import Callable, Iterator
from subprocess import list2cmdline
from typing import Any

from regimes.errors import ChoiceNeeded, InputError

_BARE = re.compile(r"--[a-z-]+|[\w./][\w./:=+-]*", re.ASCII)
# Between double quotes, some shell still acts on each of these.
_ACTIVE = re.compile(r"""["$`%!\\“”„\x00-\x1f]""")


def flag(option: str) -> str:
    """The flag for a keyword of the Python interface."""
    return "--" + option.replace("_", "-")


def explain(error: InputError) -> str:
    """The message, naming a flag where one would settle it."""
    return error.remedy(flag(error.option)) if isinstance(error, ChoiceNeeded) else str(error)


def command_lines(command: str, options: dict[str, Any]) -> dict[str, str]:
    """By shell; usually there is one for all. The option "source" holds the command's files."""
    words = [word for name, value in options.items() for word in _words(name, value)]
    quotings: dict[str, Callable[[str], str]] = {"Any shell": '"{}"'.format}
    if any(map(_ACTIVE.search, words)):
        quotings = {"Command Prompt": _for_cmd, "PowerShell": _for_powershell, "POSIX": shlex.quote}
    return {
        shell: " ".join(
            ["regimes", command, *(w if _BARE.fullmatch(w) else quote(w) for w in words)]
        )
        for shell, quote in quotings.items()
    }


def _for_powershell(word: str) -> str:
    return "'" + re.sub("(['‘’‚‛])", r"\1\1", word) + "'"


def _for_cmd(word: str) -> str:
    """Quoted for the program, then with a caret before all that the shell would act on."""
    return re.sub(r'([()%!^"<>&|])', r"^\1", list2cmdline([word]))


def series_option(options: dict[str, Any]) -> str:
    """The text of --extra or --regimes-from. The option "file" comes first, and bare."""
    given = ((name, value) for name, value in options.items() if value is not None)
    return ",".join(str(value) if name == "file" else f"{name}={value}" for name, value in given)


def _words(option: str, value: Any) -> Iterator[str]:
    if value is None:
        return
    values = [str(one) for one in value] if isinstance(value, list | tuple) else [str(value)]
    if option in ("source", "since", "load"):  # Windows takes forward slashes too
        values = [path.replace(os.sep, "/") for path in values]
    if option == "source":
        yield from map(_never_a_flag, values)
    elif option == "for":
        for name, own, answer in value:
            yield from ("--for", _never_a_flag(name), f"{own.replace('_', '-')}={answer}")
    elif option == "extra":
        yield from (f"--extra={text}" for text in values)
    elif isinstance(value, bool):
        yield flag(option if value else f"no_{option}")
    elif len(values) == 1 and values[0].startswith("-"):
        yield f"{flag(option)}={values[0]}"
    elif values:
        yield flag(option)
        yield ",".join(values)


def _never_a_flag(path: str) -> str:
    return f"./{path}" if path.startswith("-") else path
