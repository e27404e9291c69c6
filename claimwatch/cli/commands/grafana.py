from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from claimwatch.cli import options, output
from claimwatch.errors import UserError, needs_extra

app = typer.Typer()
grafana = typer.Typer(no_args_is_help=True, help="Set up Grafana's dashboards and alert rule.")
app.add_typer(grafana, name="grafana", rich_help_panel="Cluster")


@grafana.command()
def push(
    url: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", help="Grafana's address, or set CLAIMWATCH_GRAFANA_URL."),
    ] = None,
    json: options.Json = False,
) -> None:
    """Install the data source, dashboards and alert rule in a running Grafana.

    It needs CLAIMWATCH_GRAFANA_TOKEN, of a service account with the Admin role;
    CLAIMWATCH_GRAFANA_CLICKHOUSE_URL, as Grafana reaches it; and
    CLAIMWATCH_GRAFANA_CLICKHOUSE_PASSWORD, of a read-only user.
    """
    with needs_extra("grafana", "Pushing to Grafana"):
        from claimwatch.dashboards.grafana.push import push
    from claimwatch.dashboards.grafana.datasource import datasource
    from claimwatch.dashboards.grafana.settings import GrafanaSettings
    from claimwatch.settings import Settings

    settings = GrafanaSettings(url=url) if url else GrafanaSettings()
    if not (settings.url and settings.token and settings.clickhouse_password):
        unset = [name for name, value in settings if not value]
        raise UserError(f"Set {', '.join(f'CLAIMWATCH_GRAFANA_{n.upper()}' for n in unset)}.")
    for part in push(
        str(settings.url),
        settings.token.get_secret_value(),
        datasource(settings, Settings().clickhouse_database),
        settings.clickhouse_password.get_secret_value(),
    ):
        if json:
            output.print_json([asdict(part)])
        else:
            print(f"{part.outcome:<9}  {part.kind:<11}  {part.uid}")


@grafana.command()
def write(
    folder: Annotated[Path, typer.Argument(help="Grafana's provisioning folder.")],
) -> None:
    """Write the same as provisioning files, which Grafana reads when it starts.

    It needs CLAIMWATCH_GRAFANA_CLICKHOUSE_URL, as Grafana reaches it. Grafana takes the password
    from CLAIMWATCH_GRAFANA_CLICKHOUSE_PASSWORD in its own environment.
    """
    from claimwatch.dashboards.grafana import provisioning
    from claimwatch.dashboards.grafana.datasource import datasource
    from claimwatch.dashboards.grafana.settings import GrafanaSettings
    from claimwatch.settings import Settings

    source = datasource(GrafanaSettings(), Settings().clickhouse_database)
    for path in provisioning.write(folder, source):
        print(path)
