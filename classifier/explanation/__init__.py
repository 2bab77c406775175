"""Which parts of a distribution drove a prediction."""
