"""Training a model on labelled samples."""
