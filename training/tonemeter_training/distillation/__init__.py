"""Teaching small models what a transformer knows."""
