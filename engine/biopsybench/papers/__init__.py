"""The papers' experiments, run again and laid beside what they published."""
