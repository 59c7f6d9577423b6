"""Everything that users keep: one SQLite file, with owners, sharing and migrations."""
