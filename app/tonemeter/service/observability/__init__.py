"""Logs and metrics. Neither holds a text."""
