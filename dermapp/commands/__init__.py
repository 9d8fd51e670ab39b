"""One file a subcommand. Each has `configure(parser)` and `run(arguments) -> exit code`, and imports its work in `run`."""
