"""Uploaded files. Each is read by a process of its own, and is gone with its answer."""
