"""A project: one SQLite file with everything that a person has made, and its history."""
