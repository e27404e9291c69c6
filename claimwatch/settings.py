"""Settings that every command shares. Each is read from a CLAIMWATCH_* variable."""

import re
from pathlib import Path
from typing import Annotated, Any

from platformdirs import user_data_path
from pydantic import AfterValidator, Field, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from claimwatch.errors import UserError


def _fits_a_header(token: SecretStr) -> SecretStr:
    # An HTTP library that refuses a header quotes it in the error.
    if not re.fullmatch(r"[!-~]+", bare := token.get_secret_value().strip()):
        raise ValueError("give the token alone, with no spaces and no 'Bearer'")
    return SecretStr(bare)


Token = Annotated[SecretStr, AfterValidator(_fits_a_header)]


class Variables(BaseSettings):
    """The base of every group of settings. A bad value is reported by its variable's name."""

    model_config = SettingsConfigDict(env_prefix="CLAIMWATCH_", env_ignore_empty=True)

    def __init__(self, **values: Any) -> None:
        try:
            super().__init__(**values)
        except ValidationError as error:
            fault = error.errors()[0]  # its input is left out, as it may be a secret
            name = f"{self.model_config['env_prefix']}{fault['loc'][0]}: " if fault["loc"] else ""
            raise UserError(name.upper() + fault["msg"]) from None


class Settings(Variables):
    home: Path = Field(default_factory=lambda: user_data_path("claimwatch", appauthor=False))
    # With a URL, such as http://localhost:8123, posts go to that server and not into `home`.
    clickhouse_url: str | None = Field(None, pattern=r"^https?://[^/]")
    clickhouse_database: str = Field("claimwatch", pattern=r"^[A-Za-z_][A-Za-z0-9_]*$")
    clickhouse_user: str = "default"
    clickhouse_password: SecretStr = SecretStr("")

    @field_validator("home")
    @classmethod
    def _absolute(cls, home: Path) -> Path:
        return home.expanduser().resolve()
