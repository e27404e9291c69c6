"""One module a command or pair. Each has a Typer `app`, which `cli.main` finds."""
