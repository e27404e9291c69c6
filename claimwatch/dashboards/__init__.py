"""The web page and its HTTP API, and Grafana as code."""
