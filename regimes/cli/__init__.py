"""The `regimes` command."""

import atexit
import gc
import sys

from regimes.errors import OUT_OF_MEMORY, InputError

_OWN_FLAGS = ("-h", "--help", "--version")


def main(arguments: list[str] | None = None) -> int:
    """Run a command, or with none open the dashboard. Returns the exit status."""
    gc.set_threshold(100_000)  # loading libraries makes many objects and little garbage
    atexit.register(gc.freeze)  # nor is there any worth searching them for on the way out
    arguments = sys.argv[1:] if arguments is None else arguments
    if not arguments or (arguments[0].startswith("-") and arguments[0] not in _OWN_FLAGS):
        from regimes.launch import launch

        launch(arguments)
        return 0

    from regimes.cli.options import parse
    from regimes.cli.output import on_stdout, stand_in_for_closed_streams, tell
    from regimes.words.command import explain

    stand_in_for_closed_streams()
    try:
        with on_stdout():  # for --help
            options = parse(arguments)
        from regimes.cli import commands  # only now, since it loads pandas

        return getattr(commands, options.command)(options) or 0
    except InputError as error:
        tell(f"regimes: {explain(error)}")
        return 2
    except MemoryError:
        tell(f"regimes: {OUT_OF_MEMORY}")
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        return 141
