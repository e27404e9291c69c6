"""The /health and /metrics endpoints of the cluster's roles."""

from pydantic import Field

from claimwatch.settings import Variables


class HealthSettings(Variables):
    health_host: str = "127.0.0.1"
    # 0 takes any free port, so that several roles can start on one machine.
    health_port: int = Field(0, ge=0, le=65535)
