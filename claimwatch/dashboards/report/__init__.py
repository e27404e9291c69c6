"""A bulletin for a period: one HTML file that loads nothing and runs no script."""

from claimwatch.dashboards.report.render import bulletin

__all__ = ["bulletin"]
