"""Who may ask the dashboard for what: the guard, signing in and downloads."""
