"""One file a subcommand: each has `configure(parser)` and `run(arguments)`, and imports its work in `run`."""

from dermapp.errors import DermappError


def chosen(asked: list[str], known: tuple[str, ...], noun: str) -> list[str]:
    """The names that were asked for, in the order of `known`; all of them if none was."""
    if unknown := sorted(set(asked) - set(known)):
        raise DermappError(f"Unknown {noun} {', '.join(unknown)}: choose from {', '.join(known)}.")
    return [name for name in known if name in (asked or known)]
