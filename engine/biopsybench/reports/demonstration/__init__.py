"""The study that the home page walks through, worked out beforehand."""
