"""Mammogram regions and FNA images, turned into an ordinary Dataset."""
