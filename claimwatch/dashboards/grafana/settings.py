"""Where Grafana is, and how it reaches ClickHouse. Each is a CLAIMWATCH_GRAFANA_* variable."""

from typing import Annotated

from pydantic import AfterValidator, AnyUrl, SecretStr, UrlConstraints
from pydantic_settings import SettingsConfigDict

from claimwatch.settings import Token, Variables


def _bare(url: AnyUrl) -> AnyUrl:
    if url.username or url.password or url.query or url.fragment:
        raise ValueError("give only the address, with no user, password or query")
    return url


def _one_of(*schemes: str) -> UrlConstraints:
    return UrlConstraints(allowed_schemes=list(schemes), host_required=True)


class GrafanaSettings(Variables):
    model_config = SettingsConfigDict(env_prefix="CLAIMWATCH_GRAFANA_")

    url: Annotated[AnyUrl, _one_of("http", "https"), AfterValidator(_bare)] | None = None
    token: Token | None = None
    # As Grafana's server sees it, which is seldom the address that the roles use.
    # The scheme `clickhouse` is the native protocol.
    clickhouse_url: Annotated[AnyUrl, _one_of("http", "https", "clickhouse"), AfterValidator(_bare)]
    clickhouse_user: str = "grafana"
    clickhouse_password: SecretStr | None = None
