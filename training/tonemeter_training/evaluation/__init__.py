"""Measuring models, and comparing methods."""
