"""Running a model over data files."""
