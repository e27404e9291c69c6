import typer

from claimwatch.cli import options
from claimwatch.errors import UserError

app = typer.Typer()


@app.command(rich_help_panel="Cluster")
def worker(model: options.Model = "default") -> None:
    """Label the posts in Kafka and store them."""
    raise UserError("This role is not written yet.")
