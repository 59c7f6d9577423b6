"""Hamilton's belief network: networks, evidence, case scores and the analyses of a series."""
