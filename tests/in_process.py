"""Run a command in the test's own process, which saves a second of imports each time."""

from typer.testing import CliRunner

from claimwatch.cli.main import app


def command(*arguments, input=None):
    """A UserError is raised, not printed."""
    done = CliRunner().invoke(app, list(map(str, arguments)), input=input, catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done
