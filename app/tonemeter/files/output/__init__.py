"""Scoring files, here or on a cluster, and writing the results."""
