"""What every model shares: the estimator contract, input encoding and the registry entry."""
