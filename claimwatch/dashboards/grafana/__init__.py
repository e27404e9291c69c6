"""Grafana as code: the data source, three dashboards and an alert rule, defined once."""
