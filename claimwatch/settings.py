"""Settings that every command shares. Each is read from a CLAIMWATCH_* variable."""

from pathlib import Path

from platformdirs import user_data_path
from pydantic import Field, SecretStr, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="CLAIMWATCH_", env_ignore_empty=True)

    home: Path = Field(default_factory=lambda: user_data_path("claimwatch", appauthor=False))
    # With a URL, such as http://localhost:8123, posts go to that server and not into `home`.
    clickhouse_url: str | None = None
    clickhouse_user: str = "default"
    clickhouse_password: SecretStr = SecretStr("")

    @field_validator("home")
    @classmethod
    def _absolute(cls, home: Path) -> Path:
        return home.expanduser().resolve()
