"""Choosing, running, training and scoring models."""
