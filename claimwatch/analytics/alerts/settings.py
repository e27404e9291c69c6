"""The settings of alerts."""

from pydantic import Field, SecretStr

from claimwatch.settings import Variables

ONE_A_QUARTER = 1 / 3
FEWEST_FALSE_ALERTS, MOST_FALSE_ALERTS = 0.001, 30


class AlertSettings(Variables):
    false_alerts_a_month: float = Field(ONE_A_QUARTER, ge=FEWEST_FALSE_ALERTS, le=MOST_FALSE_ALERTS)
    alert_urls: SecretStr = SecretStr("")  # Apprise URLs, with white space between them
    # Where the people who get the messages can reach the built-in page.
    base_url: str = Field("http://localhost:8765", pattern=r"^https?://[^/\s?#][^\s?#]*$")
