"""One file a subcommand: each has `configure(parser)` and `run(arguments)`, and imports its work in `run`."""
