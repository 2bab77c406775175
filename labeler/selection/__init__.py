"""From the paths and times that a person names to a project and its files."""
