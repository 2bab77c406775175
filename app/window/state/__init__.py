"""What the parts of a window share: the project, the data, the view and the jobs."""
