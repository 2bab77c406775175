"""What `classifier` exports for scripts and notebooks: all that involves a model."""
