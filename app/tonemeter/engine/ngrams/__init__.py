"""From tokens to counts of n-grams, and the sums of their rows."""
