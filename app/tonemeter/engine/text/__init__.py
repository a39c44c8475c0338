"""From bytes to tokens, their pauses and their scopes."""
