"""Routes, and all that a request passes through."""
