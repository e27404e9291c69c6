"""How to reach Kafka. Each setting is read from a CLAIMWATCH_KAFKA_* variable."""

import ssl
from typing import Any, Literal, Self

from pydantic import Field, FilePath, SecretStr, model_validator
from pydantic_settings import SettingsConfigDict

from claimwatch.errors import UserError
from claimwatch.settings import Variables

_ADDRESS = r"(\[[0-9A-Fa-f:]+\]|[\w.-]+):\d{1,5}"
_NAME = r"^[A-Za-z0-9][A-Za-z0-9._-]{0,199}$"


class KafkaSettings(Variables):
    model_config = SettingsConfigDict(env_prefix="CLAIMWATCH_KAFKA_")

    brokers: str = Field("localhost:9092", pattern=rf"^{_ADDRESS}(,{_ADDRESS})*$")
    topic: str = Field("claimwatch", pattern=_NAME)
    group: str = Field("claimwatch", pattern=_NAME)

    # These three apply when a topic is created.
    partitions: int = Field(12, ge=1)  # the most workers that can share the work
    replicas: int | None = Field(None, ge=1)  # None is the broker's default
    retention_hours: int = Field(168, ge=1, le=10**6)

    security_protocol: Literal["PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL"] = "PLAINTEXT"
    sasl_mechanism: Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"] = "PLAIN"
    sasl_username: str | None = None
    sasl_password: SecretStr | None = None
    tls_ca_file: FilePath | None = None  # None trusts the system's authorities
    tls_cert_file: FilePath | None = None
    tls_key_file: FilePath | None = None

    # A worker that is silent for this long loses its partitions to the others.
    session_seconds: float = Field(15, ge=1)
    batch_size: int = Field(2048, ge=1, le=50_000)
    batch_seconds: float = Field(0.5, gt=0, le=60)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.uses_sasl != bool(self.sasl_username) or self.uses_sasl != bool(self.sasl_password):
            raise UserError(
                "CLAIMWATCH_KAFKA_SASL_USERNAME and _SASL_PASSWORD go together with "
                "CLAIMWATCH_KAFKA_SECURITY_PROTOCOL=SASL_SSL or SASL_PLAINTEXT."
            )
        if (self.tls_ca_file or self.tls_cert_file or self.tls_key_file) and not self.uses_tls:
            raise UserError(
                "CLAIMWATCH_KAFKA_TLS_* needs CLAIMWATCH_KAFKA_SECURITY_PROTOCOL=SSL or SASL_SSL."
            )
        return self

    @property
    def uses_sasl(self) -> bool:
        return self.security_protocol.startswith("SASL")

    @property
    def uses_tls(self) -> bool:
        return self.security_protocol.endswith("SSL")

    @property
    def dead_letter_topic(self) -> str:
        return f"{self.topic}-dead-letters"

    def tls_context(self) -> ssl.SSLContext | None:
        if not self.uses_tls:
            return None
        try:
            context = ssl.create_default_context(cafile=self.tls_ca_file)
            if self.tls_cert_file:
                context.load_cert_chain(self.tls_cert_file, self.tls_key_file)
        except ssl.SSLError as error:
            raise UserError(f"A CLAIMWATCH_KAFKA_TLS_* file is not usable PEM: {error}") from None
        return context

    def client_options(self) -> dict[str, Any]:
        """What every kafka-python client takes."""
        return {
            "bootstrap_servers": self.brokers.split(","),
            "client_id": "claimwatch",
            "security_protocol": self.security_protocol,
            "ssl_context": self.tls_context(),
            "sasl_mechanism": self.sasl_mechanism if self.uses_sasl else None,
            "sasl_plain_username": self.sasl_username,
            "sasl_plain_password": self.sasl_password and self.sasl_password.get_secret_value(),
        }
