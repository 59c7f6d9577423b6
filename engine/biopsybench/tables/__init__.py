"""From files to a Dataset: reading, column roles, vocabulary and findings."""
