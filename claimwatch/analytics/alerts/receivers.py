"""Where messages go. A receiver's URL holds secrets, so it is never stored, shown or logged."""

import hashlib
import logging
from functools import lru_cache

from claimwatch.analytics.alerts.messages import Message
from claimwatch.analytics.alerts.settings import AlertSettings
from claimwatch.errors import UserError


class Receiver:
    def __init__(self, url: str, place: int) -> None:
        import apprise  # slow to load, and most runs send nothing

        # Its warnings can quote a URL, or a server's echo of one.
        logging.getLogger("apprise").disabled = True
        self._apprise = apprise.Apprise(asset=apprise.AppriseAsset(app_id="claimwatch"))
        if not self._apprise.add(url) or len(self._apprise) != 1:
            raise UserError(
                f"CLAIMWATCH_ALERT_URLS: number {place} is not one URL that Apprise knows, such as "
                "slack://, mailto:// or json://. Put spaces between URLs."
            )
        self.name = f"receiver {place} ({self._apprise[0].service_name})"
        self.digest = hashlib.sha256(url.encode()).hexdigest()[:16]

    def send(self, message: Message) -> bool:
        """Whether the receiver took it. Blocks until it answers or times out."""
        return bool(self._apprise.notify(message.body, message.title, body_format="text"))


def receivers(settings: AlertSettings) -> tuple[Receiver, ...]:
    return _receivers(settings.alert_urls.get_secret_value())


@lru_cache(maxsize=1)
def _receivers(urls: str) -> tuple[Receiver, ...]:
    return tuple(Receiver(url, place) for place, url in enumerate(dict.fromkeys(urls.split()), 1))
