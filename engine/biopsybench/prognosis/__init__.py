"""Censored outcomes: the models, and how they are judged. Times are in years throughout."""
