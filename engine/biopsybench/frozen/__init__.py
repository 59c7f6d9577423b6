"""A fitted model made fit to travel: its file, its use on one patient or a table, and its validation."""
