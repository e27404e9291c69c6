"""One module a command. Each has a Typer `app`, which `cli.main` finds."""
