"""Fitting members, calibrating them and compiling them into a bundle."""
