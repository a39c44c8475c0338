"""The limits of one HTTP request, which the service enforces and the client stays within."""

MAX_BODY_BYTES = 8 * 1024 * 1024
MAX_TEXT_CHARACTERS = 1_000_000
MAX_BATCH_TEXTS = 10_000
MAX_TARGETS, MAX_TARGET_CHARACTERS = 100, 50

# In a whole request to a model with a transformer, so that none takes more than a few seconds.
MAX_SLOW_CHARACTERS = 100_000
MAX_SLOW_SENTENCES_CHARACTERS = 20_000
MAX_SLOW_EXPLAIN_CHARACTERS = 5_000

MAX_UPLOAD_BYTES = 50 * 1024 * 1024
MAX_UNPACKED_BYTES = 250 * 1024 * 1024
MAX_UPLOAD_ROWS, MAX_SLOW_UPLOAD_ROWS = 1_000_000, 50_000
