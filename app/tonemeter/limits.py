"""The limits of one HTTP request, which the service enforces and the client stays within."""

MAX_BODY_BYTES = 8 * 1024 * 1024
MAX_TEXT_CHARACTERS = 1_000_000
MAX_BATCH_TEXTS = 10_000
