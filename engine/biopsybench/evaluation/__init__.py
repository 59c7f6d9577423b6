"""Statistics for a binary outcome. Every table and sentence comes from a `Comparison`."""
