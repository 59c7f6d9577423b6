"""Genetic programming: the search for a formula, and the formula that it finds."""
