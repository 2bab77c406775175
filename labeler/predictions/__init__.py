"""A model's output on samples, and the proposals that follow from it."""
