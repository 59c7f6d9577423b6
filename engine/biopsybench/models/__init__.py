"""One file per classifier, and the registry."""
