"""Where Grafana is, and how it reaches ClickHouse. Each is a CLAIMWATCH_GRAFANA_* variable."""

import re
from typing import Annotated

from pydantic import AfterValidator, AnyUrl, SecretStr, UrlConstraints, field_validator
from pydantic_settings import SettingsConfigDict

from claimwatch.settings import Variables


def _bare(url: AnyUrl) -> AnyUrl:
    if url.username or url.password or url.query or url.fragment:
        raise ValueError("give only the address, with no user, password or query")
    return url


def _one_of(*schemes: str) -> UrlConstraints:
    return UrlConstraints(allowed_schemes=list(schemes), host_required=True)


class GrafanaSettings(Variables):
    model_config = SettingsConfigDict(env_prefix="CLAIMWATCH_GRAFANA_")

    url: Annotated[AnyUrl, _one_of("http", "https"), AfterValidator(_bare)] | None = None
    token: SecretStr | None = None
    # As Grafana's server sees it, which is seldom the address that the roles use.
    # The scheme `clickhouse` is the native protocol.
    clickhouse_url: Annotated[AnyUrl, _one_of("http", "https", "clickhouse"), AfterValidator(_bare)]
    clickhouse_user: str = "grafana"
    clickhouse_password: SecretStr | None = None

    @field_validator("token")
    @classmethod
    def _fits_a_header(cls, token: SecretStr | None) -> SecretStr | None:
        # The HTTP library's own complaint would print the token.
        if token and not re.fullmatch(r"[!-~]+", token.get_secret_value()):
            raise ValueError("a token has no spaces, line breaks or letters outside ASCII")
        return token
