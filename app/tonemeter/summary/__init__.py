"""What people praise and complain of: aspects merged and counted, and their page."""

from tonemeter.summary.shapes import Summary
from tonemeter.summary.summarizer import Summarizer

__all__ = ["Summarizer", "Summary"]
