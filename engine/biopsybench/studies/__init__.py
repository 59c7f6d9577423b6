"""A study: models, a split plan and a seed, expanded into independent units."""
