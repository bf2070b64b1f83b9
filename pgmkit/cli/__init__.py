"""The `pgmkit` command. Each subcommand is a module with `add_arguments` and `run`."""

import argparse
import importlib
import os
import sys
import warnings
from contextlib import suppress

from pgmkit._messages import PgmkitWarning
from pgmkit._version import __version__

COMMANDS = {
    "lab": "open the course in JupyterLab",
    "discover": "learn a network from a table",
    "simulate": "simulate data, learn its graph back, and print how much was recovered",
    "check": "execute students' notebooks, and tabulate which exercises pass",
}


def main(argv: list[str] | None = None) -> int:
    """Run a command. Returns 0, 1 for bad input, or 130 after Ctrl-C."""
    argv = sys.argv[1:] if argv is None else argv
    parser = argparse.ArgumentParser(
        prog="pgmkit", description="Graphical models: learn, then use."
    )
    parser.add_argument("--version", action="version", version=f"pgmkit {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    try:
        for name, summary in COMMANDS.items():
            command = commands.add_parser(name, help=summary)
            if argv[:1] == [name]:  # The others' imports would only slow this one down.
                module = importlib.import_module(f"pgmkit.cli.{name}")
                command.description = module.__doc__
                command.set_defaults(run=module.run)
                module.add_arguments(command)
        args, others = parser.parse_known_args(argv)
        if others and "passed_on" not in args:
            parser.error(f"unrecognized arguments: {' '.join(others)}")
        args.passed_on = others
        with warnings.catch_warnings():
            warnings.simplefilter("always", PgmkitWarning)
            warnings.showwarning = lambda text, *_, **__: print(f"Note: {text}", file=sys.stderr)
            args.run(args)
        sys.stdout.flush()
    except BrokenPipeError:  # As with `| head`: the reader has all it wants.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        with suppress(BrokenPipeError):
            print("pgmkit: the pipe closed before all was written.", file=sys.stderr)
    except (ValueError, OSError, MemoryError) as error:
        print(
            f"pgmkit: {str(error) or 'Out of memory. Keep fewer columns (--top).'}", file=sys.stderr
        )
        return 1
    except KeyboardInterrupt:
        print("pgmkit: interrupted.", file=sys.stderr)
        return 130
    return 0
