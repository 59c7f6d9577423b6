"""Background work: a supervisor takes units from the store's queue and hands them to an executor."""
